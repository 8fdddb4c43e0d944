"""A point gives a value to every name of a claim. These modules draw one."""
