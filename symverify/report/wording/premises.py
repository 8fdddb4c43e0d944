"""All that a passage takes for granted, each thing said once, and no earlier than it holds."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from symverify.core import expr as x
from symverify.core.claim import Basis
from symverify.core.expr import Expr
from symverify.core.ledger import Role
from symverify.core.printing import fill, latex
from symverify.core.step import Step
from symverify.core.traverse import conjuncts, free_symbols, walk
from symverify.report.findings import is_script
from symverify.report.typeset.prose import Phrase, in_a_list, joined
from symverify.report.wording.notation import Notation, notes
from symverify.report.wording.statements import clauses
from symverify.report.wording.variables import Variable, definitions, introductions, variables


class Premises:
    """Hands out the sentences of one passage: the `opening` ones, then those `before` each step."""

    def __init__(self, steps: Sequence[Step], recalled: Sequence[Expr] = ()) -> None:
        self._steps = [step for step in steps if step.written]
        stated = {text for step in self._steps for text in _printed_definitions(step)}
        self._assumptions = assumptions(self._steps)
        trees = [*(tree for step in self._steps for tree in _trees_of(step)), *self._assumptions, *recalled]
        used = definitions(trees)
        self.recalled_definitions = [one for one in used if _as_printed(one) not in stated]
        self._printed = [*trees, *(definition.body for definition in used)]
        self._variables = _to_introduce(trees, used, self._printed)
        self.notation = Notation({variable.name for variable in self._variables})
        self._has_supposed = False

    def opening(self) -> list[Phrase]:
        """What mentions no defined name, and holds from the first step that it concerns."""
        sentences = self._sentences(
            [one for one in self._variables if not definitions([one])],
            [one for one in self._assumptions if not definitions([one]) and self._holds_throughout(one)],
        )
        explained = in_a_list(notes(self._printed))
        return [*sentences, *([("Here ", *explained)] if explained else [])]

    def before(self, step: Step) -> list[Phrase]:
        """What the step needs that has not been said."""
        assumed = [one for one in _assumed_by(step) if one in self._assumptions]
        names = {variable.name for variable in variables([*_trees_of(step), *assumed])}
        return self._sentences([one for one in self._variables if one.name in names], assumed)

    def supposing(self) -> str:
        """The words that open a supposition. Only in a script is it sure to add to the earlier ones."""
        further = "Suppose also that" if is_script(self._steps[0].span.file) else "Now suppose that"
        lead = further if self._has_supposed else "Suppose that"
        self._has_supposed = True
        return lead

    def _sentences(self, new: Sequence[Variable], assumptions: Sequence[Expr]) -> list[Phrase]:
        self._variables = [one for one in self._variables if one not in new]
        self._assumptions = [one for one in self._assumptions if one not in assumptions]
        sentences, unsaid = introductions(new, assumptions)
        if parts := clauses(unsaid, self.notation):
            # "That" shows where a "for all" ends.
            listed = joined(filter(None, [joined(parts[:-1], ", that "), parts[-1]]), ", and that ")
            sentences.append((self.supposing() + " ", *listed))
        return sentences

    def _holds_throughout(self, assumption: Expr) -> bool:
        """False if a claim about the same variables comes before it."""
        names = {variable.name for variable in variables([assumption]) if not _is_size(variable, assumption)}
        for step in self._steps:
            if assumption in _assumed_by(step):
                break
            if step.readings and names & {variable.name for variable in variables(list(_trees_of(step)))}:
                return False
        return True


def _defining_side(relation: x.Relation) -> x.Use | None:
    return next((side for side in relation.children if isinstance(side, x.Use)), None)


def _defined_by(step: Step) -> list[x.Definition]:
    side = _defining_side(step.written) if step.written and step.role is Role.DEFINES else None
    return [side.definition] if side else []


def _as_printed(definition: x.Definition) -> str:
    return f"{fill(definition.name, definition.parameters)} = {latex(definition.body)}"


def _printed_definitions(step: Step) -> list[str]:
    """As text, since a document's later steps may hold the same definition with more of its sizes known."""
    if step.written is None or step.role is not Role.DEFINES:
        return []
    return [latex(step.written), *map(_as_printed, _defined_by(step))]


def _statement(step: Step) -> Expr | None:
    return step.quantified or step.written


def _trees_of(step: Step) -> Iterator[Expr]:
    """With the parameters of a definition bound, since they stand for any value."""
    for tree in filter(None, [_statement(step)]):
        for parameter in (one for definition in _defined_by(step) for one in definition.parameters):
            tree = x.Every(tree, parameter)
        yield tree


def _assumed_by(step: Step) -> list[Expr]:
    # The later claims of an equivalence are its converse, whose premise is the step itself.
    facts = (fact for reading in step.readings[:1] for fact in reading.claims[0].facts)
    taken = (fact.statement for fact in facts if fact.basis in (Basis.ASSUMPTION, Basis.PREMISE))
    return list(dict.fromkeys(part for statement in taken for part in conjuncts(statement)))


def assumptions(steps: Sequence[Step]) -> list[Expr]:
    """The assumptions and premises that no earlier step puts on the page."""
    found: dict[Expr, None] = {}
    shown: set[Expr | str | None] = set()
    for step in steps:
        found |= dict.fromkeys(one for one in _assumed_by(step) if not shown & {one, latex(one)})
        shown |= {_statement(step), *_printed_definitions(step)}
    return list(found)


def _is_size(variable: Variable, within: Expr) -> bool:
    shapes = (getattr(other, "shape", ()) for other in variables([within]))
    return any(variable.name in free_symbols(size) for shape in shapes for size in shape)


def _to_introduce(trees: list[Expr], used: Iterable[x.Definition], printed: list[Expr]) -> list[Variable]:
    """The free variables, and the bound ones whose shape the page would not show."""
    nodes = [node for tree in printed for node in walk(tree)]
    bound = [parameter for definition in used for parameter in definition.parameters]
    bound += [n.variable for n in nodes if isinstance(n, x.Binder) and not isinstance(n, x.Every | x.Trait)]
    outcomes = {node.value for node in nodes if isinstance(node, x.Outcome)}
    free = {variable.name for variable in variables(trees)}
    found = variables([*trees, *(one for one in bound if one.shape != x.SCALAR and one.name not in free)])
    # A density's variable may take its values in any set.
    return [one for one in found if one not in outcomes or one != x.Symbol(one.name)]
