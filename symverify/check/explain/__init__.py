"""What the author is told about a verdict."""
