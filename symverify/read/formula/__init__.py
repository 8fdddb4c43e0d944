"""The grammar of formulas: from tokens to trees, in the light of what each name means.

`typesetting` and `brackets` turn tokens into items, as they look on the page. `parser` and the modules
that it calls read items into trees. `ranks`, `randomness`, `dependence` and `ranges` infer what undeclared
names are, and `passes` reads again with what they found.
"""

from symverify.read.formula.declarations import declare
from symverify.read.formula.heads import Head, define, read_head
from symverify.read.formula.reading import Parse, learn, parse
from symverify.read.formula.scope import Scope

__all__ = ["Head", "Parse", "Scope", "declare", "define", "learn", "parse", "read_head"]
