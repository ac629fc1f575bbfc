"""Measures of misfit between predictions and human data."""
