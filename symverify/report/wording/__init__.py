"""What some steps take for granted, in the English of a paper."""
