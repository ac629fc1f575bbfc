"""Runs a model that is a command, in any language. docs/command-protocol.md specifies what the two say."""
