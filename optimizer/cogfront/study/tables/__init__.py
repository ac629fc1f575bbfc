"""Reads the tables that a study names: text files, workbooks and data frames."""
