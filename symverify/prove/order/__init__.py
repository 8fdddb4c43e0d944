"""The methods for inequalities. Each reduces a goal to others, which `methods.inequalities` then attacks."""
