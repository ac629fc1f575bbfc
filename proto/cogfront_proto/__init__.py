"""The versioned contract and the code generated from it."""
