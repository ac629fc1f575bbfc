"""The optimizer and its methods. Nothing here does I/O."""
