"""Making a point meet a claim's facts."""
