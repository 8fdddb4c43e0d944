"""The grammar of formulas: from tokens to trees, in the light of what each name means.

`typesetting` and `brackets` turn tokens into items, as they look on the page. `parser` and the modules
that it calls read items into trees. `ranks`, `randomness`, `dependence` and `ranges` infer what undeclared
names are, and `passes` reads again with what they found.
"""

from symverify.read.grammar.declarations import declare
from symverify.read.grammar.heads import Head, define, read_head
from symverify.read.grammar.reading import Parse, learn, parse
from symverify.read.names.glossary import Glossary

__all__ = ["Glossary", "Head", "Parse", "declare", "define", "learn", "parse", "read_head"]
