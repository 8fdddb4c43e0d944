"""Whether a step holds: both judges are asked about its readings, and the evidence is weighed."""
