"""The index normal form: polynomials over ℚ in atoms that carry indices.

A form *refines* the expression that it was made from: wherever that is defined and the hypotheses hold,
the form is defined and has the same value. Every atom is real, except the imaginary unit. Outside a
`Guarded`, an atom with a negative exponent is not 0, and one with a fractional exponent is not negative.

The modules call each other through `import`ed module names, since simplifying needs signs and signs need
simplifying.
"""
