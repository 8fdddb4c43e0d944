"""What a sign is there for: to define, to impose, or to claim. The first rule that answers decides."""

from __future__ import annotations

import enum
from collections.abc import Callable
from dataclasses import dataclass

from symverify.core import expr as x
from symverify.core.expr import Expr
from symverify.core.reasons import Doubt
from symverify.core.reasons.argument import ArgumentDoubt
from symverify.core.traverse import contains, inline, walk
from symverify.read.argument import cues
from symverify.read.argument.names import is_plain, quantities_in, shown
from symverify.read.argument.situation import Situation, is_zero
from symverify.read.grammar import Head
from symverify.read.scan.stream import joined
from symverify.read.syntax.chains import Side
from symverify.read.syntax.signs import Arrow


class Role(enum.Enum):
    CLAIM = 1
    GIVEN = 2
    GIVEN_UNLESS_PROVED = 3


@dataclass(frozen=True)
class Decision:
    role: Role
    note: str = ""
    defines: tuple[Head, Side] | None = None
    follows: bool = False
    """Whether it is checked against the equation before it."""
    doubt: Doubt | None = None
    states_value: bool = False
    """Whether it says what its left side is, so that the right side may stand for it later."""


def decide(s: Situation) -> Decision:
    return next(decision for rule in RULES if (decision := rule(s)))


def clause_definition(s: Situation) -> Decision | None:
    """A "where" clause has defined its name already, for the formula before it."""
    head = s.heads[0]
    return _definition(head, s.right) if head and s.context.is_defined_as(head, s.right) else None


def explicit_definition(s: Situation) -> Decision | None:
    """`:=` and its other spellings define, and so does every step under `given`."""
    if not (s.link.defines or s.statement.marker == "given"):
        return None
    named = list(s.named_sides()) if s.link.sign == "=" else []
    new = [side for side in named if not s.context.is_defined(side[0])]
    if new or (named and s.heads[0]):
        return _definition(*(new or named)[0][:2])
    return Decision(Role.GIVEN, "a premise")


def conclusion(s: Situation) -> Decision | None:
    """What stands after an arrow must follow from what stands before it."""
    if s.arrow in (None, Arrow.HENCE) or not s.before or (s.continues and not _is_set_to_zero(s)):
        return None
    if s.link.sign == "=" and not s.is_last and _ends_in_zero(s) and not s.is_marked:
        return None
    doubt = Doubt(ArgumentDoubt.SLIGHT, (("it may rest on more than the equation before it"),), "claim")
    return Decision(
        Role.CLAIM,
        defines=_solved_name(s),
        follows=True,
        doubt=None if s.is_declared or s.is_marked else doubt,
    )


def premise_of_implication(s: Situation) -> Decision | None:
    """What stands before an arrow is assumed, if it does not follow from earlier steps."""
    arrow = s.statement.next_arrow
    is_worked_out = len(s.statement.chain.links) > 1 or s.continues
    if arrow is None or (is_worked_out and s.link.sign == "=" and not s.is_marked):
        return None
    may_define = not s.is_marked and arrow is Arrow.IMPLIES and not s.statement.is_alternative
    if may_define and (definition := new_name(s)):
        return definition
    return Decision(Role.GIVEN_UNLESS_PROVED, "a premise", follows=not s.is_marked and _rearranges(s))


def imposed(s: Situation) -> Decision | None:
    """An exclamation mark above the sign states a premise."""
    return Decision(Role.GIVEN, "a premise") if s.link.imposed else None


def marked_claim(s: Situation) -> Decision | None:
    return Decision(Role.CLAIM) if s.statement.marker == "claim" or s.link.sign == "approx" else None


def set_to_zero(s: Situation) -> Decision | None:
    """A chain that ends in `= 0` may state a condition rather than a result."""
    if not (s.continues and _is_set_to_zero(s) and s.quantities):
        return None
    is_derivative = any(token.text in (r"\partial", r"\nabla", "d") for token in s.thread.opener)
    if s.is_declared and not is_derivative and not s.thread.is_given and not _is_imposed(s):
        return None
    return Decision(Role.GIVEN_UNLESS_PROVED, "set to zero")


def bound(s: Situation) -> Decision | None:
    """`0 < p < 1` says where a name lies."""
    if s.link.sign in ("=", "propto") or not s.quantities:
        return None
    left, right = s.parse.trees
    is_range = any(_is_variable(a) and not quantities_in(b) for a, b in ((left, right), (right, left)))
    if is_range or (_is_variable(left) and _is_variable(right)):
        return Decision(Role.GIVEN_UNLESS_PROVED, "a premise", follows=_rearranges(s))
    return None


def chain_link(s: Situation) -> Decision | None:
    """A step that continues a chain is a claim, unless it ends the chain by naming the result."""
    if not s.continues:
        return None
    head = s.heads[1]
    is_new = (
        head
        and not s.context.is_defined(head)
        and head.name not in s.thread.names
        and not s.context.is_known(head.name)
    )
    if (
        head
        and is_new
        and s.link.sign == "="
        and s.is_last
        and head.name not in quantities_in(s.parse.trees[0])
    ):
        return _definition(head, s.left)
    return Decision(Role.CLAIM)


def restatement(s: Situation) -> Decision | None:
    """An equation with the left side of the one just before it goes on from that one."""
    if not s.restates or s.previous is None:
        return None
    lead = s.statement.lead
    is_together = s.previous.statement.formula is s.statement.formula
    is_derived = is_together or s.arrow is not None or cues.CONCLUDES.search(lead)
    if (
        (s.statement.clauses and not is_together)
        or cues.DEFINES.search(lead)
        or _is_imposed(s)
        or not is_derived
    ):
        return None
    if s.has_zero_side or (is_together and s.previous.statement.chain.row == s.statement.chain.row):
        return None
    return Decision(
        Role.CLAIM,
        doubt=Doubt(ArgumentDoubt.SLIGHT, (("it may be a new equation with the same left side"),), "given"),
    )


def rearrangement(s: Situation) -> Decision | None:
    """An equation in the names of the one before it is checked against that one."""
    if not _rearranges(s):
        return None
    assert s.previous is not None
    words = s.statement.lead
    same_display = s.previous.statement.formula is s.statement.formula
    solved = _solved_name(s)
    is_derived = s.arrow is not None or cues.CONCLUDES.search(words) or same_display
    is_system = cues.SYSTEM.search(words) or (
        same_display and s.previous.statement.chain.row == s.statement.chain.row
    )
    is_stated = (is_system or (s.has_zero_side and cues.ZERO.search(words))) and s.arrow is None
    if is_stated or not is_derived or (solved and s.previous.defines):
        note = f"defines {shown([solved[0].name])}" if solved else "a premise"
        return Decision(Role.GIVEN_UNLESS_PROVED, note, solved, follows=True)
    doubt = Doubt(
        ArgumentDoubt.SLIGHT, (("it may be a new equation rather than the last one rearranged"),), "given"
    )
    return Decision(Role.CLAIM, defines=solved, follows=True, doubt=doubt)


def new_name(s: Situation) -> Decision | None:
    """A side that is only a name, defined nowhere else, is being defined."""
    for head, other, tree in s.named_sides() if s.link.sign == "=" else ():
        if s.context.is_defined(head) or head.name in quantities_in(tree) or _is_law(head, tree):
            continue
        if head is s.heads[0] or not (_is_quantity(s, tree) or s.heads[0]):
            return _definition(head, other)
    return None


def new_formula(s: Situation) -> Decision | None:
    """A name given a formula that disagrees with its old one is redefined, unless it is being derived."""
    head = s.heads[0]
    if head is None or s.link.sign != "=" or not s.context.is_defined(head):
        return None
    name = shown([head.name])
    is_derived = cues.CONCLUDES.search(s.statement.lead) and not cues.DEFINES.search(s.statement.lead)
    if s.previous is not None and joined(s.previous.opener) == joined(s.left) and not s.statement.clauses:
        is_derived = is_derived or s.previous.statement.formula is s.statement.formula
    if is_derived and not s.context.is_known(head.name) and not _is_imposed(s):
        doubt = Doubt(ArgumentDoubt.SLIGHT, ((f"this may give {name} a new meaning"),), "given")
        return Decision(Role.CLAIM, doubt=doubt)
    return Decision(Role.GIVEN_UNLESS_PROVED, f"redefines {name}", (head, s.right))


def stated_quantity(s: Situation) -> Decision | None:
    """A side such as `p(x | y)`, `E[x]` or `∂L/∂w`, of which nothing is known, is being given its value."""
    if _is_quantity(s, s.parse.trees[0]):
        is_value = s.link.sign == "=" and not s.is_declared and not s.has_zero_side
        is_value = is_value and not _can_be_worked_out(s)
        return Decision(Role.GIVEN_UNLESS_PROVED, "a premise", states_value=is_value)
    if s.is_last and _is_quantity(s, s.parse.trees[1]):
        return Decision(Role.GIVEN_UNLESS_PROVED, "a premise")
    return None


def premise(s: Situation) -> Decision | None:
    """A side is 0, the text imposes it, or it constrains an unknown."""
    if not s.quantities and not _is_imposed(s):
        return None
    if s.has_zero_side or _is_imposed(s) or (s.is_last and _constrains_an_unknown(s)):
        return Decision(Role.GIVEN_UNLESS_PROVED, "a premise")
    return None


def claim(s: Situation) -> Decision:
    """Anything else must hold. Amid prose, undeclared names may be bound by what the prose says."""
    lead = s.statement.lead
    if s.is_declared or not lead.strip() or (cues.ASSERTS.search(lead) and not s.one_sided):
        return Decision(Role.CLAIM)
    return Decision(
        Role.CLAIM, doubt=Doubt(ArgumentDoubt.SLIGHT, (("it may be an equation that is assumed"),), "given")
    )


RULES: tuple[Callable[[Situation], Decision | None], ...] = (
    clause_definition,
    explicit_definition,
    conclusion,
    premise_of_implication,
    imposed,
    marked_claim,
    set_to_zero,
    bound,
    chain_link,
    restatement,
    rearrangement,
    new_name,
    new_formula,
    stated_quantity,
    premise,
    claim,
)


def _definition(head: Head, body: Side) -> Decision:
    return Decision(Role.GIVEN, f"defines {shown([head.name])}", (head, body))


def _is_imposed(s: Situation) -> bool:
    return s.link.imposed or bool(
        cues.IMPOSES.search(s.statement.lead) and not cues.CONCLUDES.search(s.statement.lead)
    )


def _is_set_to_zero(s: Situation) -> bool:
    return s.is_last and s.link.sign == "=" and is_zero(s.parse.trees[1])


def _ends_in_zero(s: Situation) -> bool:
    return joined(s.statement.chain.sides[-1]) == "0" and s.statement.chain.links[-1].sign == "="


def _can_be_worked_out(s: Situation) -> bool:
    """Whether the left side is unknown only in this reading. Its stated value is then not trusted."""
    if not contains(s.parse.trees[0], x.Apply):
        return False
    lefts = (other.trees[0] for other in s.parse.alternatives())
    return any(is_plain(left, s.context.is_known) and not _is_quantity(s, left) for left in lefts)


def _is_law(head: Head, tree: Expr) -> bool:
    """`f(x) = f(-x)` says something about `f`, and does not define it."""
    return any(isinstance(node, x.Apply) and node.name == head.name for node in walk(tree))


def _solved_name(s: Situation) -> tuple[Head, Side] | None:
    head = s.heads[0]
    if (
        head is None
        or s.link.sign != "="
        or s.is_marked
        or s.statement.next_arrow
        or s.context.is_defined(head)
    ):
        return None
    return None if head.name in quantities_in(s.parse.trees[1]) else (head, s.right)


def _rearranges(s: Situation) -> bool:
    """It brings no new name, and keeps most of those of an equation that is given or follows from one."""
    previous = s.previous
    if previous is None or not previous.is_given or not s.quantities:
        return False
    if (
        s.link.defines
        or (s.statement.defining and s.heads[0])
        or (s.link.sign == "=") != previous.states[-1].is_equality
    ):
        return False
    if s.heads[0] and (s.context.is_defined(s.heads[0]) or (previous.defines and not s.arrow)):
        return False
    is_member = isinstance(s.parse.trees[0], x.Entry) or bool(getattr(s.parse.trees[0], "indices", ()))
    if is_member and _subscript(s.left) not in joined(previous.states[-1].tokens):
        return False
    if contains(s.parse.trees[0], x.Derivative) and joined(s.left) != joined(previous.opener):
        return False
    known = previous.states[-1].names
    return known >= s.quantities.keys() and 2 * len(s.quantities) >= len(known)


def _subscript(side: Side) -> str:
    """That of a side which is one name, with the brace that closes it."""
    return joined(side).partition("_")[2].partition("^")[0]


def _constrains_an_unknown(s: Situation) -> bool:
    one_sided = [s.quantities[name] for name in s.one_sided]
    if (
        any(isinstance(node, x.Apply | x.Density) for node in s.quantities.values())
        and s.statement.lead.strip()
    ):
        return True
    # An integral or a sum of known terms is being evaluated, even if its parameters drop out.
    is_evaluated = any(contains(tree, (x.Binder, x.Derivative)) for tree in s.parse.trees)
    if is_evaluated and all(_is_plain_scalar(node) for node in one_sided):
        return False
    if any(not isinstance(node, x.Random) or node.law == "Arbitrary" for node in one_sided):
        return not any(
            contains(tree, (x.Expectation, x.Covariance)) and s.is_declared for tree in s.parse.trees
        )
    return False


def _is_variable(tree: Expr) -> bool:
    return isinstance(tree, x.Symbol | x.Entry)


def _is_plain_scalar(node: Expr) -> bool:
    return isinstance(node, x.Symbol) and not node.indices and node.shape == x.SCALAR


def _is_quantity(s: Situation, tree: Expr) -> bool:
    match tree:
        case x.Density() | x.Apply() | x.Divergence() | x.Symbol():
            return True
        case x.Entry():
            return _is_quantity(s, tree.matrix)
        case x.Expectation() | x.Covariance() | x.Mean():
            return (
                any(not s.context.is_known(name) for name in quantities_in(tree))
                and len(list(walk(tree))) < 16
            )
        case x.Derivative():
            return _is_quantity(s, tree.body)
        case x.Power(base=x.Symbol() as inner, exponent=x.Number()) if inner not in walk(
            inline(s.parse.trees[1])
        ):
            return True
        case x.Power(base=inner, exponent=x.Number()) | x.Trace(operand=inner) | x.Prime(call=inner):
            return (
                _is_quantity(s, inner)
                and not quantities_in(inner).keys() <= quantities_in(s.parse.trees[1]).keys()
            )
        case x.Call(function="log", arguments=(inner,)):
            return _is_quantity(s, inner) and not isinstance(inner, x.Symbol)
    return False
