"""Reading one formula in a test, without a document around it."""

from symverify.core.printing import latex
from symverify.read.grammar import Glossary, declare, learn, parse
from symverify.read.scan.tokens import tokenize
from symverify.read.syntax.chains import chains_of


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


def step(display, *told, statements=()):
    """The last step of a display and its reading, after what the text has `told` in words."""
    glossary, chains = Glossary(), chains_of(tokenize(display))
    learn(glossary, [chain.tokens() for chain in chains])
    for words in told:
        declare(glossary, tokenize(words), "the text")
    chain = next(chain for chain in reversed(chains) if chain.links and not chain.aside)
    link = chain.links[-1]
    return link, parse(glossary, link.sides(*chain.sides[-2:]), list(map(tokenize, statements)))


def guessed(found):
    return [guess.kind.name for guess in found.guesses]


def doubted(found):
    return [doubt.kind.name for doubt in found.doubts]
