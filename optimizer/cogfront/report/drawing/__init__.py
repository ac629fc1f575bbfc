"""Figures as lists of shapes, which one short writer for each format turns into SVG, PDF or PNG."""
