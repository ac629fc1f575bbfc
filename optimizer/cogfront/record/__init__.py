"""Everything asked and answered in a study, on disk."""
