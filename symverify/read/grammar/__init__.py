"""The grammar of formulas: from tokens to trees, in the light of what each name means.

`parser` and the modules that it calls read items into trees. `ranks`, `randomness`, `dependence` and `ranges`
infer what undeclared names are, and `passes` reads again with what they found. `fragments` keeps each tree
for as long as nothing that it depends on changes.
"""

from symverify.read.grammar.declarations import assume, declare
from symverify.read.grammar.heads import Head, define, read_head
from symverify.read.grammar.reading import Parse, learn, parse
from symverify.read.grammar.statements import both_signs
from symverify.read.names.glossary import Glossary

__all__ = [
    "Glossary",
    "Head",
    "Parse",
    "assume",
    "both_signs",
    "declare",
    "define",
    "learn",
    "parse",
    "read_head",
]
