"""Verdicts as text, JSON, LaTeX and HTML. Whatever came from a document stays text in all of them."""
