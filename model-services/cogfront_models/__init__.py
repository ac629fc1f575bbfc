"""The bundled models. Each is written on the public adapter, like any lab's."""

# A bundled name, and either a module of this package or the path of a model file within it.
BUNDLED = {
    "context": "context",
    "prototype": "prototype",
    "perceptron": "perceptron",
    "chrest": "chrest",
    "tower": "tower/model.toml",
    "gcm": "gcm",
    "additive-prototype": "additive_prototype",
    "alcove": "alcove",
    "q-learning": "q_learning",
}
