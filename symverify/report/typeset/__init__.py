"""Formulas and text made safe, measured and broken into lines, for TeX and for a browser."""
