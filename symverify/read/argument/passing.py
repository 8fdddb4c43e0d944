"""What statements that are no steps contribute: inline formulas, and the clauses beside a display."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

from symverify.core.source import InputError
from symverify.read.argument import cues
from symverify.read.argument.context import Context, Equation
from symverify.read.argument.names import is_plain, letters_of, names_in, quantities_in
from symverify.read.argument.sections import Statement
from symverify.read.grammar import Glossary, Head, parse
from symverify.read.scan.tokens import Token
from symverify.read.syntax.chains import Chain, Side

_DECLARING = (r"\in", r"\sim", r"\to", r"\rightarrow", r"\mapsto", r"\perp", r"\succ")
_STATING = (r"\in", r"\ne", r"\neq")


def absorb(context: Context, statement: Statement) -> None:
    """Take from a statement whatever later steps may rest on."""
    chain, lead = statement.chain, statement.lead
    if not chain.links or not chain.sides[0] or chain.enumerates or statement.formula.problem:
        return
    if cues.DENIES.search(lead) or (cues.ASSERTS.search(lead) and not statement.is_clause):
        return
    if _declares(chain) and context.declare_from_prose(chain.tokens()):
        return
    in_passing = not statement.defining and (statement.is_clause or bool(cues.IN_PASSING.search(lead)))
    in_passing = in_passing or statement.next_arrow is not None or statement.is_alternative
    named = definition_in(context, statement)
    if named and (statement.defining or chain.links[0].defines or not in_passing):
        if context.is_defined_as(*named):
            return
        # What the prose says of a declared or defined name is more often a remark than a new meaning.
        is_new = not context.is_defined(named[0]) and not context.is_known(named[0].name)
        if not is_new and not chain.links[0].defines:
            return
        is_index = named[0].name in context.scope.clues.indices
        if _is_formula(named[1]) and not is_index and context.define(*named, firm=False):
            return
    for equation in equations_in(context, context.scope, chain):
        is_weak = in_passing or (equation.is_equality and not _is_stipulated(statement)) or named is not None
        (context.cases if is_weak else context.premises).replace(equation)


def apply_clauses(context: Context, statement: Statement) -> list[Equation]:
    """Define what the clauses after a statement define, and return their conditions on it."""
    provisos: list[Equation] = []
    for clause in statement.clauses:
        chain = clause.chain
        if not chain.links or not chain.sides[0] or chain.enumerates or clause.formula.problem:
            continue
        named = definition_in(context, clause) if clause.defining or chain.links[0].defines else None
        if named and context.is_defined_as(*named):
            continue
        if named and not _is_declared_formula(context, named[0]) and context.define(*named, firm=True):
            continue
        if clause.is_listed or (_declares(chain) and context.declare_from_prose(chain.tokens())):
            continue
        provisos += equations_in(context, context.scope, chain)
    return provisos


def definition_in(context: Context, statement: Statement) -> tuple[Head, Side] | None:
    chain = statement.chain
    head = context.head(chain.sides[0]) if chain.links and chain.links[0].sign == "=" else None
    return (head, chain.sides[1]) if head and chain.sides[1] else None


def equations_in(context: Context, scope: Glossary, chain: Chain) -> Iterator[Equation]:
    """The links that can serve as facts. The letters of the others are set aside."""
    for link, (left, right) in zip(chain.links, pairwise(chain.sides), strict=True):
        tokens = [*left, link.token, *right]
        tree = None
        if (link.sign and link.sign not in ("approx", "propto")) or link.token.text in _STATING:
            try:
                tree = parse(scope, [_zero(link.token)], [tokens]).statements[0]
            except InputError:
                tree = None
        if tree is None or not is_plain(tree, context.is_known):
            context.set_aside(tokens if link.sign else left)
        elif names := frozenset(quantities_in(tree)) or frozenset(names_in(tree)):
            yield Equation(left, link.token, right, names)


def _zero(at: Token) -> Side:
    return [at._replace(text="0")]


def _declares(chain: Chain) -> bool:
    return len(chain.links) == 1 and chain.links[0].token.text in _DECLARING


def _is_formula(body: Side) -> bool:
    """A mere number is one case among several, and a name given it keeps its freedom."""
    return bool(letters_of(body))


def _is_stipulated(statement: Statement) -> bool:
    return statement.defining or not statement.is_inline or bool(cues.IMPOSES.search(statement.lead))


def _is_declared_formula(context: Context, head: Head) -> bool:
    return context.is_defined(head) and head.name not in context.definitions
