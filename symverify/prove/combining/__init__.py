"""An inequality as a sum of hypotheses, standard inequalities and squares, with nonnegative multipliers.

`pool` gathers what may be used, `search` finds multipliers in floating point at one value of the constants,
and `certificate` works them out as formulas and checks the sum exactly. Only that check is trusted.
"""
