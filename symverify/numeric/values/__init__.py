"""Exact numbers, balls and matrices, and their arithmetic."""
