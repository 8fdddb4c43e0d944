import sys

COMMAND = [sys.executable, "-m", "symverify"]


def claiming(*formulas):
    """A document with the first formula on line 3, the second on line 5, and so on."""
    displays = "".join(f"% symverify: claim\n\\[ {formula} \\]\n" for formula in formulas)
    return "% symverify: let a, b \\in \\mathbb{R}\n" + displays


TRUE = claiming("(a + b)^2 = a^2 + 2ab + b^2")
FALSE = claiming("(a - b)^2 = a^2 + 2ab + b^2")
UNDECIDED = claiming(r"a \approx b")
SCRIPT = """\
from sympy import symbols
from symverify import derivation

a, b = symbols("a b", real=True)

@derivation
def square(d):
    d.start((a + b) ** 2)
    d.eq(a**2 + 2 * a * b + b**2, "100% expanded")
"""
