"""Reading one formula in a test, without a document around it."""

from symverify.core.printing import latex
from symverify.read.grammar import Glossary, declare, parse
from symverify.read.scan.tokens import tokenize


def scope_of(*declarations):
    scope = Glossary()
    for declaration in declarations:
        declare(scope, tokenize(declaration))
    return scope


def reading(text, *declarations):
    """`text` is one side, or two with ` == ` between them."""
    return parse(scope_of(*declarations), [tokenize(side) for side in text.split(" == ")])


def tree(text, *declarations):
    found = reading(text, *declarations)
    assert found.mismatch is None
    return found.trees[0]


def facts(text, *declarations):
    return [latex(fact.statement) for fact in reading(text, *declarations).facts]
