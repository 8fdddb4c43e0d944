"""The methods that work on a normal form. Each module opens with what its method cannot decide."""
