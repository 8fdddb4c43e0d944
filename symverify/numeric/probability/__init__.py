"""The values of expectations and densities at a point, exactly or by simulation."""
