"""Going through a document in order, and keeping track of what it has said."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace

from symverify.core import ledger
from symverify.core.conditions import conditions_of
from symverify.core.limits import OverBudgetError
from symverify.core.reasons import Doubt, Guess
from symverify.core.reasons.argument import ArgumentDoubt, ArgumentGuess
from symverify.core.source import InputError, Problem, Span
from symverify.core.step import Passage, Reading, Step
from symverify.core.traverse import walk
from symverify.read.argument import cues, passing
from symverify.read.argument.context import Context, Defined, Equation, place
from symverify.read.argument.doubts import doubts_about
from symverify.read.argument.folding import kind_of
from symverify.read.argument.names import definitions_in, initial, is_plain, letters_of, names_in
from symverify.read.argument.readings import Readings
from symverify.read.argument.roles import Decision, Role, decide
from symverify.read.argument.sections import Section, Statement, sections_of
from symverify.read.argument.situation import Situation, Thread
from symverify.read.grammar import Glossary, Parse, learn, parse
from symverify.read.grammar.definitions import CycleError
from symverify.read.scan.pieces import Directive, Piece
from symverify.read.syntax.chains import Side

_THREADS_KEPT = 12
_CONDITIONS_KEPT = 24


def read_steps(
    pieces: Iterable[Piece], notice: Callable[[Step], Step] = lambda step: step
) -> tuple[tuple[Passage, ...], tuple[Problem, ...], int]:
    """The passages, the problems, and the number of steps skipped. `notice` sees each step as it is made."""
    outer: list[tuple[int, Context]] = []
    passages: list[Passage] = []
    problems: list[Problem] = []
    skipped = 0
    for section in sections_of(pieces):
        level = section.heading.level if section.heading else -1
        while outer and outer[-1][0] >= level:
            outer.pop()
        outer.append((level, outer[-1][1].below() if outer else Context()))
        narrator = _Narrator(outer[-1][1])
        if steps := tuple(map(notice, narrator.steps(section))):
            passages.append(Passage(section.heading.title if section.heading else "", steps))
        problems += narrator.problems
        skipped += narrator.skipped
    return tuple(passages), tuple(dict.fromkeys(problems)), skipped


class _Narrator:
    def __init__(self, context: Context) -> None:
        self.context = context
        self.threads: list[Thread] = []
        """The latest first."""
        self.problems: list[Problem] = []
        self.skipped = 0

    def steps(self, section: Section) -> Iterator[Step]:
        self._preview(section)
        for event in section.events:
            if isinstance(event, Directive):
                self._declare(event, self.context.scope)
                continue
            self._pass_definition(event)
            if not event.is_listed:
                self._note(event)
                continue
            for step in self._chain(event):
                if event.marker == "skip" or step.span.line in event.formula.skipped_lines:
                    self.skipped += 1
                else:
                    yield step

    def _preview(self, section: Section) -> None:
        context = self.context
        statements = section.statements
        stating = {id(statement.formula) for statement in statements}
        mentions = [formula for formula in section.formulas if id(formula) not in stating]
        context.mentioned.update(letter for formula in mentions for letter in letters_of(formula.tokens))
        formulas = [statement.chain.tokens() for statement in statements]
        learn(context.scope, [*formulas, *(list(formula.tokens) for formula in mentions)])
        for statement in reversed(statements):
            if not statement.marker and (named := passing.definition_in(context, statement)):
                by_name = context.ahead.setdefault(initial(named[0].name), {})
                by_name.setdefault(named[0].name, []).append(Defined(*named))
        listed = {id(statement.formula) for statement in statements if statement.is_listed}
        for formula in section.formulas:
            if formula.problem and formula.displayed and id(formula) not in listed:
                self._report(formula.problem, formula.span)

    def _pass_definition(self, statement: Statement) -> None:
        sides = statement.chain.sides
        for letter in letters_of(sides[0])[:1] if len(sides) > 1 else ():
            for later in self.context.ahead.get(letter, {}).values():
                if later and later[-1].body is sides[1]:
                    later.pop()

    def _declare(self, directive: Directive, scope: Glossary) -> None:
        try:
            self.context.declare(directive, scope)
        except InputError as error:
            self._report(error, directive.span)

    def _report(self, error: InputError, at: Span) -> None:
        self.problems.append(Problem("error", error.message, error.span or at, error.remedy))

    def _note(self, statement: Statement) -> None:
        """A statement that is no step may still stand before an arrow."""
        chain = statement.chain
        if statement.next_arrow and chain.links:
            states = list(passing.equations_in(self.context, self.context.scope, chain))
            self._open(Thread(chain.sides[0], chain.sides[-1], statement, states=states, is_given=True))
        elif not statement.is_inline and not chain.aside and chain.sides[0]:
            # A later display may go on from it with a sign.
            self._open(Thread(chain.sides[0], chain.sides[-1], statement, is_exact=not chain.links))
        elif not statement.is_inline and not chain.aside and self.threads:
            self.threads[0].last, self.threads[0].is_exact = chain.sides[-1], False
        if not statement.marker:
            passing.absorb(self.context, statement)

    def _open(self, thread: Thread) -> Thread:
        self.threads = [thread, *self.threads[: _THREADS_KEPT - 1]]
        return thread

    def _chain(self, statement: Statement) -> Iterator[Step]:
        chain = statement.chain
        provisos = passing.apply_clauses(self.context, statement)
        if chain.sides[0] or not self.threads:
            thread, before = Thread(chain.sides[0], chain.sides[0], statement), self.threads
            if not statement.is_inline and not chain.aside:
                self._open(thread)
        else:
            thread, *before = self.threads
        for position, (link, right) in enumerate(zip(chain.links, chain.sides[1:], strict=True)):
            left, thread.last = thread.last, right
            if link.sign is None:
                thread.is_exact = thread.only_equalities = False
                self.context.set_aside(left if not thread.length else [])
            else:
                yield self._step(statement, position, (left, right), thread, before, provisos)
            thread.length += 1
            self.context.met.update(letters_of([*left, *right]))
        if thread.states and thread.is_given and not thread.defines:
            self.context.labelled.update(dict.fromkeys(chain.labels, thread.states[-1]))

    def _step(
        self,
        statement: Statement,
        position: int,
        sides: tuple[Side, Side],
        thread: Thread,
        before: list[Thread],
        provisos: list[Equation],
    ) -> Step:
        link = statement.chain.links[position]
        concludes = bool(statement.arrow) and not thread.length
        step = Step(link.span, ledger.Role.CLAIMS, None, continues=thread.length > 0, concludes=concludes)
        step = replace(step, unmarked=not statement.marker, display=statement.formula.span)
        try:
            scope, reading = self._parse(statement, sides, link.span)
            s = Situation(self.context, scope, statement, position, *sides, reading, thread, before, provisos)
            return self._understood(step, s)
        except InputError as error:
            failure = error
        except RecursionError:
            failure = InputError("this is nested too deeply once its definitions are expanded")
        self._lose(sides, thread)
        return replace(
            step, obstacle=Problem("error", failure.message, failure.span or link.span, failure.remedy)
        )

    def _parse(self, statement: Statement, sides: tuple[Side, Side], at: Span) -> tuple[Glossary, Parse]:
        if statement.formula.problem:
            raise statement.formula.problem
        if not all(sides):
            raise InputError(f"nothing stands {'after' if sides[0] else 'before'} this sign", at)
        scope = self.context.scope
        if statement.vary:
            scope = scope.copy()
            self._declare(statement.vary, scope)
        try:
            reading = parse(scope, sides)
        except CycleError:
            # The formulas of an iteration define their names by each other.
            scope = scope.copy()
            for name in self.context.definitions:
                scope.forget(name)
            reading = parse(scope, sides)
        if reading.mismatch is None:
            return scope, reading
        # A definition from the text that does not fit here is of some other thing with the same name.
        used = {
            name for tree in reading.trees for name in definitions_in(tree)
        } & self.context.definitions.keys()
        bare = scope.copy()
        for name in used:
            bare.forget(name)
        other = parse(bare, sides) if used and not statement.marker else reading
        is_better = other.mismatch is None and other.undeclared.keys() - used
        return (bare, other) if is_better else (scope, reading)

    def _lose(self, sides: tuple[Side, Side], thread: Thread) -> None:
        """What could not be read may have defined or constrained its names."""
        head = None if thread.length else self.context.head(sides[0])
        if head is not None:
            self.context.forget(head)
        if not thread.length:
            self.context.set_aside(sides[0] if head else [*sides[0], *sides[1]])
        thread.states, thread.only_equalities = [], False

    def _understood(self, step: Step, s: Situation) -> Step:
        decision = decide(s)
        if decision.follows:
            _ground(s)
        is_hence = not s.continues and decision.follows and bool(cues.CONCLUDES.search(s.statement.lead))
        step = replace(
            step,
            role=_role(decision),
            written=s.relation(s.parse),
            concludes=step.concludes or is_hence,
            note=decision.note,
        )
        if decision.role is not Role.GIVEN and s.link.sign != "approx":
            step = _with_readings(step, s, decision)
            step = _as_next_link(step, s, decision)
        step = replace(step, origins=_origins(s))
        _remember(s, decision, step)
        return step


def _role(decision: Decision) -> ledger.Role:
    if decision.role is Role.CLAIM:
        return ledger.Role.CLAIMS
    return ledger.Role.DEFINES if decision.defines else ledger.Role.SUPPOSES


def _ground(s: Situation) -> None:
    threads = s.antecedents
    s.thread.grounds = [equation for thread in threads for equation in thread.states]
    s.thread.roots = list(dict.fromkeys(e for thread in threads for e in thread.roots or thread.states))


def _with_readings(step: Step, s: Situation, decision: Decision) -> Step:
    readings = Readings(s, decision)
    first = readings.gather()
    doubts = [*doubts_about(s, first), *([decision.doubt] if decision.doubt else [])]
    doubts += [
        Doubt(ArgumentDoubt.SERIOUS, ((f"the equation {place(lost.sign.span)} could not be used"),))
        for lost in readings.lost
    ]
    if decision.follows and not all(thread.states for thread in s.antecedents):
        doubts.append(
            Doubt(ArgumentDoubt.SERIOUS, (("the statement that it follows from could not be read"),))
        )
    step = replace(step, doubts=tuple(dict.fromkeys(doubts)), undeclared=tuple(first.undeclared))
    clash = first.mismatch
    if clash is not None and (first.undeclared or doubts):
        message = (
            f"{clash.message}, as far as the shapes can be guessed" if first.undeclared else clash.message
        )
        guessed = [
            Doubt(ArgumentDoubt.SERIOUS, (("a shape is guessed"),), first.suggestion(name))
            for name in list(first.undeclared)[:4]
        ]
        return replace(
            step, obstacle=Problem("note", message, clash.span or step.span), doubts=tuple(guessed)
        )
    return replace(step, readings=(*readings.found, *_partial(readings.shortcuts)))


def _as_next_link(step: Step, s: Situation, decision: Decision) -> Step:
    """`P = a` and then `P = b` are a chain with its first side repeated: what is new is `a = b`."""
    previous = s.previous
    if previous is None or not s.restates or not step.readings:
        return step
    try:
        link = replace(s, left=previous.last, parse=parse(s.scope, [previous.last, s.right]))
    except InputError:
        return step
    readings = Readings(link, replace(decision, follows=False), is_link=True)
    first = readings.gather()
    if first.mismatch is not None:
        return step
    said = _stated_before(previous)
    found = [replace(reading, guesses=(*said, *reading.guesses)) for reading in readings.found]
    shortcuts = [replace(reading, guesses=(*said, *reading.guesses)) for reading in readings.shortcuts]
    doubts = [*doubts_about(link, first), *([decision.doubt] if decision.doubt else [])]
    # It may hold although the equation before it does not, but only a proof is of any use there.
    own = (
        [*(r for r in step.readings if not r.can_refute), *step.readings[:1]] if not decision.follows else []
    )
    if s.context.values.about(frozenset(s.quantities)):
        own = [reading for reading in own if not reading.guesses]  # An older value is out of date.
    return replace(
        step,
        readings=(*found, *_partial((*shortcuts, *own) if said or not shortcuts else tuple(shortcuts))),
        doubts=tuple(dict.fromkeys(doubts)),
        undeclared=tuple(first.undeclared),
    )


def _partial(readings: Iterable[Reading]) -> list[Reading]:
    return [replace(reading, can_refute=False) for reading in readings]


def _stated_before(previous: Thread) -> tuple[Guess, ...]:
    if previous.is_stated:
        return ()
    return (Guess(ArgumentGuess.USUAL, ((f"the equation {place(previous.states[-1].sign.span)} holds"),)),)


def _origins(s: Situation) -> tuple[tuple[str, str], ...]:
    names = [name for tree in s.parse.trees for name in (*definitions_in(tree), *names_in(tree))]
    guessed = "guessed from its typography and use"
    return tuple((name, s.context.origins.get(name, guessed)) for name in dict.fromkeys(names))


def _remember(s: Situation, decision: Decision, step: Step) -> None:
    """What this step leaves for the next in its chain, and for the rest of the section."""
    context, thread = s.context, s.thread
    is_stated = decision.role is not Role.CLAIM
    thread.names.update(s.quantities)
    thread.first_tree = thread.first_tree or s.parse.trees[0]
    thread.only_equalities &= s.link.sign == "="
    thread.is_given |= is_stated or decision.follows or s.restates
    thread.is_stated = is_stated
    if s.link.sign in ("approx", "propto"):
        thread.is_exact &= s.link.sign == "propto"
        context.set_aside([] if s.continues else s.left)
        return
    _remember_equation(s, is_stated or decision.follows)
    if s.parse.mismatch is None and len(thread.conditions) < _CONDITIONS_KEPT:
        with suppress(InputError, OverBudgetError):
            thread.conditions.update(dict.fromkeys(conditions_of(s.parse.trees[0])))
    if step.readings and thread.only_equalities and not step.readings[0].guesses and not is_stated:
        thread.claims = [*thread.claims[-_THREADS_KEPT:], step.readings[0].claims[0]]
        if thread.first_tree.children and thread.first_tree == thread.claims[0].relation.left:
            context.results[thread.first_tree] = tuple(thread.claims)
    if decision.defines:
        head, body = decision.defines
        is_firm = decision.role is Role.GIVEN and not s.statement.is_inline and not s.provisos
        if context.is_defined_as(head, body) or context.define(head, body, firm=is_firm):
            thread.defines = head if not s.continues else thread.defines
            return
        context.forget(head)
    if s.continues and thread.only_equalities and thread.defines and not is_stated:
        # A link that brings in undefined names can only be taken on the author's word, like a definition.
        is_told = any(name in s.parse.undeclared for name in s.one_sided)
        earlier = context.outcomes.get(thread.defines.name)
        is_told = is_told and (earlier is None or earlier.firm)
        context.outcomes[thread.defines.name] = Defined(thread.defines, s.right, is_told)
    if is_stated:
        _assume(s, decision)


def _remember_equation(s: Situation, is_imposed: bool) -> None:
    thread = s.thread
    if not s.continues or (is_imposed and s.link.sign == "=" and not s.is_marked):
        thread.states = [s.equation]
    elif is_imposed:
        thread.states.append(s.equation)
    elif thread.only_equalities and thread.states:
        first = thread.states[0]
        thread.states = [Equation(first.left, first.sign, s.right, first.names | s.equation.names)]


def _assume(s: Situation, decision: Decision) -> None:
    context = s.context
    if s.statement.marker == "claim" and s.statement.next_arrow:
        return
    if decision.states_value:
        left, right = s.parse.trees
        kinds = kind_of(left), frozenset(map(kind_of, walk(right)))
        context.values.add(replace(s.equation, names=frozenset(names_in(left)), kinds=kinds))
        context.set_aside(s.left)
    elif s.is_marked or all(is_plain(tree, context.is_known) for tree in s.parse.trees):
        names = s.equation.names or frozenset(name for tree in s.parse.trees for name in names_in(tree))
        is_certain = s.is_marked or not (s.statement.is_inline or s.statement.is_alternative)
        equation = s.equation if s.equation.names else replace(s.equation, names=names)
        if s.is_marked:
            context.premises.add(equation)
        else:
            (context.premises if is_certain else context.cases).replace(equation)
    else:
        context.set_aside(s.equation.tokens)
