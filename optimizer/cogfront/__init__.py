"""Fit rival cognitive theories to the same human data and see which survive."""
