"""The whole pipeline on this machine, with no broker."""
