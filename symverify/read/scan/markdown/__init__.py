"""Markdown and its dialects. markdown-it-py finds the blocks, and we find the formulas inside them."""
