"""Turns proposals into tasks, and results into scores and fronts."""
