"""The values of sums, integrals, series and limits at a point."""
