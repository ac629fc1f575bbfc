"""Work that takes many fits or asks a model directly: recovery, cross-validation, participants, verification."""
