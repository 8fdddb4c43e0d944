"""Why a sign is there: to define, to suppose, to cite or to claim. The first rule that answers decides."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

from symverify.core import expr as x
from symverify.core.expr import Expr
from symverify.core.ledger import Role
from symverify.core.traverse import contains, inline, walk
from symverify.read.argument.names import initial, is_unknown_quantity, quantities_in, shown, undecorated
from symverify.read.argument.situation import Situation, is_number, is_zero
from symverify.read.grammar import Head
from symverify.read.grammar.trees import name_of
from symverify.read.prose.cues import DISOWNING, Cue
from symverify.read.scan.stream import joined
from symverify.read.syntax.chains import Side
from symverify.read.syntax.signs import Arrow

_ASSERTING = (Cue.ASSERTS, Cue.ANNOUNCES, Cue.CONCLUDES, Cue.REWRITES)


@dataclass(frozen=True)
class Decision:
    role: Role
    note: str = ""
    formula: tuple[Head, Side] | None = None
    """The name that it gives a formula for, and that formula."""
    replaces: bool = False
    """Whether the formula is what the name means from here on."""
    follows: bool = False
    """Whether it is checked against the equations before it."""
    rearranges: bool = False
    """Whether it surely follows from the last of them."""
    may_hold: bool = True
    """Whether it is worth asking if it follows. A definition of a new name cannot."""


def decide(s: Situation) -> Decision:
    decision = next(decision for rule in RULES if (decision := rule(s)))
    before = s.previous.states if s.previous and decision.role is Role.SUPPOSES else ()
    if any(one.is_premise and one.tree == s.relation(s.parse) for one in before):
        return replace(decision, may_hold=False)  # It writes down what the words supposed.
    return replace(decision, rearranges=decision.follows and (s.arrow is not None or _rearranges(s)))


def marked_given(s: Situation) -> Decision | None:
    """`:=` and its other spellings define, and so does every step under `given`."""
    if not (s.link.defines or s.statement.marker == "given"):
        return None
    if (found := recurrence(s)) and found.role is Role.DEFINES:
        return found
    named = list(s.named_sides())
    new = [side for side in named if not s.scope.is_defined(side[0])]
    if new or (named and s.heads[0]):
        return _definition(*(new or named)[0][:2])
    return Decision(Role.DEFINES if s.link.defines else Role.SUPPOSES, "a premise", may_hold=False)


def imposed_by_its_sign(s: Situation) -> Decision | None:
    """An exclamation mark above the sign states a premise, unless an arrow derives it."""
    return Decision(Role.SUPPOSES, "a premise", may_hold=False) if s.link.imposed and not s.arrow else None


def after_an_arrow(s: Situation) -> Decision | None:
    """What stands after an arrow must follow from what stands before it."""
    if s.arrow in (None, Arrow.HENCE) or not s.before or (s.continues and not _ends_in_zero(s)):
        return None
    is_worked_out = not s.is_last and s.is_equation and joined(s.statement.chain.sides[-1]) == "0"
    if is_worked_out and not s.is_marked:
        return None
    head = s.heads[0]
    is_new = head and not s.scope.is_defined(head) and not _is_bound(s, head) and not s.is_marked
    if is_new and not s.is_last:
        return None
    return Decision(Role.CLAIMS, formula=_solved(s), follows=True)


def before_an_arrow(s: Situation) -> Decision | None:
    """What stands before an arrow is assumed, unless it is derived or can be worked out."""
    arrow = s.statement.next_arrow
    is_chain = len(s.statement.chain.links) > 1 or s.continues
    if arrow is None or (not s.is_marked and is_chain and s.is_equation):
        return None
    if not s.is_marked:
        is_known = s.can_be_worked_out and not s.is_constraint
        if is_known or (s.is_derived and _rearranges(s)):
            return None
        if arrow is Arrow.IMPLIES and not s.statement.alternatives and (definition := new_name(s)):
            return definition
    return Decision(Role.SUPPOSES, "a premise", follows=not s.is_marked and _rearranges(s))


def one_of_the_cases(s: Situation) -> Decision | None:
    """After "A or B", a line that says just A takes up that case."""
    if s.is_marked or s.continues or s.arrow or s.statement.alternatives:
        return None
    either = (one.tree for one in s.scope.about(s.names) if isinstance(one.tree, x.Or))
    is_taken_up = s.statement.next_arrow is not None or s.heads[0] is None
    is_case = any(s.relation(s.parse) in tree.parts for tree in either)
    return Decision(Role.SUPPOSES, "a case", may_hold=False) if is_case and is_taken_up else None


def marked_claim(s: Situation) -> Decision | None:
    return Decision(Role.CLAIMS) if s.statement.marker == "claim" else None


def disowned(s: Situation) -> Decision | None:
    """What the text denies or asks about defines nothing."""
    return Decision(Role.CLAIMS) if s.stance in DISOWNING or s.link.asks else None


def assignment(s: Situation) -> Decision | None:
    """`w = w - ηg` is no equation. It gives the name a new meaning."""
    head, (left, right) = s.heads[0], s.parse.trees
    if head is None or not s.is_last or (s.is_derived and not s.has(Cue.UPDATES)):
        return None
    is_step = isinstance(right, x.Add) and right.terms[0] == left
    if is_step or (s.has(Cue.UPDATES) and left in walk(right) and s.stance is not Cue.POSES):
        return Decision(Role.DEFINES, f"updates {shown([head.name])}", (head, []), True, may_hold=False)
    return None


def recurrence(s: Situation) -> Decision | None:
    """A member of a family, given by other members, defines the family. It stays an equation."""
    head = s.heads[0]
    if head is None or not head.indices or s.is_conclusion:
        return None
    if s.is_derived and _rearranges(s) and any(letter.isupper() for letter in head.letters):
        return None  # In `b_N = b_0 + ...` the index is a label.
    members = [node for node in walk(inline(s.parse.trees[1])) if name_of(node) == head.name]
    if not members or s.parse.trees[0] in members:
        return None
    is_second = any(one.head and one.head.name == head.name and one.head.indices for one in s.constraints)
    if is_second and not (s.is_imposed or s.has(Cue.RENAMES)):
        return Decision(Role.CLAIMS, formula=(head, s.right), follows=True)
    return Decision(Role.DEFINES, f"defines {shown([head.name])}", (head, s.right), may_hold=False)


def set_to_zero(s: Situation) -> Decision | None:
    """A gradient that the text sets to zero, or a chain that ends so, states a condition."""
    if not s.is_equation or not s.has_zero_side or not s.quantities:
        return None
    if s.continues:
        is_set = s.thread.is_derivative or s.has(Cue.SETS_ZERO) or s.is_imposed
        is_set = is_set and is_zero(s.parse.trees[1]) and not s.has(Cue.GENERALISES, Cue.VANISHES)
        return Decision(Role.SUPPOSES, "set to zero") if is_set else None
    is_derivative = any(isinstance(tree, (x.Derivative, x.Prime)) for tree in s.parse.trees)
    is_set = s.has(Cue.SETS_ZERO) and s.statement.is_first and not (s.is_derived and _rearranges(s))
    is_set = is_set or (is_derivative and not s.is_last and is_zero(s.parse.trees[1]))
    if is_set or (is_derivative and s.stance not in _ASSERTING and not s.has(Cue.GENERALISES)):
        return Decision(Role.SUPPOSES, "set to zero", follows=_rearranges(s))
    return None


def chain_link(s: Situation) -> Decision | None:
    """A step that continues a chain is a claim, unless it names the result or the chain is supposed."""
    if not s.continues:
        return None
    head = s.heads[1]
    if head and s.is_last and not s.scope.is_defined(head) and not s.scope.is_declared(head.name):
        is_new = head.name not in s.thread.names and head.name not in quantities_in(s.parse.trees[0])
        if is_new and not _is_bound(s, head) and not _has_formula(s, head) and not s.is_conclusion:
            return _definition(head, s.left)
    is_supposed = s.is_imposed and bool(s.one_sided) and not s.can_be_worked_out
    is_supposed = is_supposed and all(
        one.role is Role.SUPPOSES or is_number(s.parse.trees[1]) for one in s.thread.states
    )
    if is_supposed or (_is_range(s) and not s.is_derived and not s.is_conclusion):
        return Decision(Role.SUPPOSES, "a premise")
    return Decision(Role.CLAIMS, follows=not s.is_equation and bool(s.thread.grounds))


def solution(s: Situation) -> Decision | None:
    """A formula for an unknown of the equations before it is a claim about them."""
    head = s.heads[0]
    if head is None or s.scope.is_defined(head) or s.statement in s.ledger.borrowed:
        return None
    if s.statement.is_subject and not is_number(s.parse.trees[1]):
        return None
    if s.is_imposed and (s.statement.is_first or not s.is_in_same_display or s.stance is not Cue.POSES):
        return None
    if s.is_conclusion:
        return Decision(Role.CLAIMS, formula=_solved(s))
    is_value = is_number(s.parse.trees[1])
    if s.is_derived or s.statement.alternatives:
        is_met = not {head.name, undecorated(head.name)}.isdisjoint(s.scope.met)
        is_solved = _is_bound(s, head) or _has_formula(s, head) or (is_met and not is_value)
    else:
        is_solved = _rearranges(s) and (not s.statement.is_in_passing or not is_value)
    return Decision(Role.CLAIMS, formula=_solved(s), follows=True) if is_solved else None


def new_name(s: Situation) -> Decision | None:
    """A side that is only a name, defined nowhere else, is being defined."""
    for head, other, tree in s.named_sides():
        if s.scope.is_defined(head) or head.name in quantities_in(tree) or _is_law(head, tree):
            continue
        if head is s.heads[0]:
            return _definition(head, other, may_hold=_has_formula(s, head) or _is_bound(s, head))
        is_named = not (is_quantity(s, tree) or s.heads[0] or _is_bound(s, head) or is_number(tree))
        if is_named and head.name not in s.scope.met and not s.is_conclusion and not s.is_imposed:
            return _definition(head, other)
    return None


def second_formula(s: Situation) -> Decision | None:
    """Another formula for a defined name is a claim, unless the text gives the name a new meaning."""
    head = s.heads[0]
    if head is None or not s.scope.is_defined(head) or s.stance in (Cue.CONDITION, Cue.POSES):
        return None
    if s.stance is Cue.SUPPOSES and s.has(Cue.ADDS) and not s.has(Cue.RENAMES) and not head.arguments:
        return Decision(Role.SUPPOSES, "a premise")
    formula = (head, s.right)
    is_asserted = s.is_derived or s.stance in _ASSERTING or s.is_conclusion or s.is_in_same_display
    is_elsewhere = head.name in s.scope.inherited and not is_asserted and not s.statement.is_in_passing
    if (s.is_imposed and s.statement.is_first) or (s.has(Cue.RENAMES) and not s.is_derived) or is_elsewhere:
        if is_number(s.parse.trees[1]) and not s.has(Cue.RENAMES) and s.stance is not Cue.DEFINES:
            return Decision(Role.SUPPOSES, "a premise")
        replaces = not s.scope.is_declared(head.name) or not s.statement.is_in_passing
        return Decision(Role.DEFINES, f"redefines {shown([head.name])}", formula, replaces)
    replaces = not is_asserted and not s.statement.is_in_passing and not s.scope.is_declared(head.name)
    return Decision(Role.CLAIMS, formula=formula, replaces=replaces)


def posed(s: Situation) -> Decision | None:
    """The text poses it to be solved. The rows after that are the solving."""
    is_later_row = not s.statement.is_first and s.is_in_same_display and not s.has(Cue.LISTS)
    is_system = s.is_constraint and len(s.quantities) > 1
    if s.stance is not Cue.POSES or s.arrow or s.is_arithmetic:
        return None
    if is_later_row and _rearranges(s) and not is_system:
        return None
    return Decision(Role.SUPPOSES, "an equation to solve")


def worked_out(s: Situation) -> Decision | None:
    """What can be worked out is checked, whatever words lead into it."""
    is_open = s.is_constraint or not s.is_equation or (s.has(Cue.ASSUMES) and _brings_a_name(s))
    is_constraint = s.is_imposed and is_open and not s.is_arithmetic
    return Decision(Role.CLAIMS) if s.can_be_worked_out and not is_constraint else None


def squared_name(s: Situation) -> Decision | None:
    """`σ² = ...` gives a formula for a variance, unless it is worked from what precedes."""
    left, right = s.parse.trees
    is_square = isinstance(left, x.Power) and isinstance(left.base, x.Symbol) and left.exponent == x.wrap(2)
    if not is_square or not s.is_equation or s.is_derived or s.is_conclusion or _rearranges(s):
        return None
    is_new = left.children[0] not in walk(inline(right)) and not s.constraints
    return Decision(Role.DEFINES, "states a model") if is_new else None


def model(s: Situation) -> Decision | None:
    """A model states a density or a moment, of which nothing else is known."""
    left, right = s.parse.trees
    if not s.is_equation or not is_quantity(s, left) or s.is_conclusion or s.is_derived:
        return None
    if s.is_imposed:
        return Decision(Role.SUPPOSES if s.stance is Cue.CONDITION else Role.DEFINES, "states a model")
    is_density = isinstance(left, (x.Density, x.Apply)) and left.name in s.parse.undeclared
    is_density = is_density and not contains(right, x.Density)
    is_new = not any(one.sides and joined(one.sides[0]) == joined(s.left) for one in s.constraints)
    if is_density and is_new and s.stance not in _ASSERTING and not _is_law_of(left, right):
        return Decision(Role.DEFINES, "states a model")
    return None


def supposed(s: Situation) -> Decision | None:
    """The text assumes it, or opens a case with it; or it only says where a name lies."""
    if s.stance is Cue.EXPLAINS and s.is_equation and not (s.one_sided or s.statement.is_inline):
        return None
    if s.is_imposed and s.stance is not Cue.POSES:
        return Decision(Role.SUPPOSES, "a premise", follows=_rearranges(s))
    is_zero_gradient = s.has(Cue.SETS_ZERO) and s.statement.is_first and not _rearranges(s)
    is_remark = s.statement.is_in_passing and (
        bool(s.one_sided) or (s.stance is Cue.REASON and s.is_constraint)
    )
    is_laid_down = _is_range(s) or is_zero_gradient or is_remark
    is_asserted = s.is_derived or s.stance in _ASSERTING or s.is_conclusion
    if (
        is_laid_down
        and (is_zero_gradient or not is_asserted)
        and not (s.is_in_same_display and _rearranges(s))
    ):
        return Decision(Role.SUPPOSES, "a premise", follows=_rearranges(s))
    return None


def cited(s: Situation) -> Decision | None:
    """The text takes it from elsewhere, and it is no identity that could be checked here."""
    is_unknown = bool(s.one_sided) or any(
        is_unknown_quantity(node) and not s.scope.is_arbitrary(name) for name, node in s.quantities.items()
    )
    is_repeated = joined(s.left) in s.ledger.equations
    if s.stance is Cue.CITES and is_unknown and not is_repeated and not s.is_conclusion:
        return Decision(Role.CITES, "a cited result")
    return None


def claim(s: Situation) -> Decision:
    return Decision(Role.CLAIMS, follows=_rearranges(s) or (s.is_derived and bool(s.constraints)))


RULES: tuple[Callable[[Situation], Decision | None], ...] = (
    marked_given,
    imposed_by_its_sign,
    after_an_arrow,
    one_of_the_cases,
    before_an_arrow,
    marked_claim,
    disowned,
    assignment,
    recurrence,
    set_to_zero,
    chain_link,
    solution,
    new_name,
    second_formula,
    posed,
    worked_out,
    squared_name,
    model,
    supposed,
    cited,
    claim,
)


def _definition(head: Head, body: Side, may_hold: bool = False) -> Decision:
    return Decision(Role.DEFINES, f"defines {shown([head.name])}", (head, body), True, may_hold=may_hold)


def _brings_a_name(s: Situation) -> bool:
    left, right = map(quantities_in, s.parse.trees)
    return not right.keys() <= left.keys()


def _ends_in_zero(s: Situation) -> bool:
    return s.is_last and s.is_equation and is_zero(s.parse.trees[1])


def _is_range(s: Situation) -> bool:
    """`0 < p < 1` says where a name lies."""
    if s.link.sign not in ("<", "<=", ">", ">="):
        return False
    names = [isinstance(tree, (x.Symbol, x.Entry)) for tree in s.parse.trees]
    return all(names) or (any(names) and any(map(is_number, s.parse.trees)))


def _is_law(head: Head, tree: Expr) -> bool:
    """`f(x) = f(-x)` says something about `f`, and does not define it."""
    return any(isinstance(node, x.Apply) and node.name == head.name for node in walk(tree))


def _is_law_of(left: Expr, right: Expr) -> bool:
    return isinstance(left, x.Apply) and any(getattr(node, "name", "") == left.name for node in walk(right))


def _is_bound(s: Situation, head: Head) -> bool:
    """Whether an earlier equation has this name, or the one that it is a special value of, as an unknown."""
    names = {head.name, undecorated(head.name)}
    return any(not names.isdisjoint(one.names) for one in s.constraints)


def _has_formula(s: Situation, head: Head) -> bool:
    return head.name in s.ledger.formulas.get(initial(head.name), {})


def _solved(s: Situation) -> tuple[Head, Side] | None:
    head = s.heads[0]
    if head is None or s.is_marked or s.statement.alternatives:
        return None
    is_circular = not s.scope.is_defined(head) and head.name in quantities_in(s.parse.trees[1])
    return None if is_circular else (head, s.right)


def _rearranges(s: Situation) -> bool:
    """It brings no new name, and keeps most of those of the statement before it."""
    states = [one for thread in s.antecedents for one in thread.states]
    if not states or not s.names or (s.is_equation and not states[-1].is_equation):
        return False
    if states[-1].is_definition and states[-1].role is Role.DEFINES and not s.uses.keys() & states[-1].names:
        return False
    known = frozenset[str]().union(*(one.names for one in states))
    own = {name if name in known else undecorated(name) for name in s.quantities or s.names}
    before = frozenset[str]().union(*(one.quantities for one in states))
    return own <= known and 2 * len(own) >= len(before)


def is_quantity(s: Situation, tree: Expr) -> bool:
    """Whether it is one unknown, such as `p(x | y)`, `E[x]` or `∂L/∂w`."""
    match tree:
        case x.Density() | x.Apply() | x.Divergence() | x.Symbol() | x.Probability():
            return True
        case x.Expectation() | x.Covariance() | x.Mean():
            return not all(map(s.scope.is_declared, quantities_in(tree)))
        case x.Entry(matrix=inner) | x.Derivative(body=inner) | x.Prime(call=inner) | x.Trace(operand=inner):
            return is_quantity(s, inner)
        case x.Call(function="log", arguments=(inner,)):
            return is_quantity(s, inner) and not isinstance(inner, x.Symbol)
    return False
