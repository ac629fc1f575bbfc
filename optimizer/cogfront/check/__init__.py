"""Tests a model against the contract from the outside, and reruns recorded work."""
