"""Judging many steps: files, workers and the cache."""
