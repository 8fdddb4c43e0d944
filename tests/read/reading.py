"""Short ways to read and judge a document in a test."""

from symverify.check import judge
from symverify.check.run.settle import Dependencies, Settlement
from symverify.core.printing import latex
from symverify.read import read_text

DECIDED = ("proved", "tested", "refuted", "suspect")


def steps(text, file="notes.tex"):
    return read_text(text, file, alone=True).steps


def written(text, file="notes.tex"):
    """Each step as it was read, without spaces, or `None` if it was not."""
    return [step.written and latex(step.written).replace(" ", "") for step in steps(text, file)]


def places(text, file="notes.tex"):
    return [(step.span.line, step.span.column) for step in steps(text, file)]


def results(text, file="notes.tex"):
    """As a run lists them: each step with what the steps before it came to."""
    source = read_text(text, file, alone=True)
    found = source.steps
    settlement = Settlement(source, Dependencies(source), lambda position: judge(found[position]), judge)
    settled = map(settlement.result, range(len(found)))
    return [one for one in settled if not one.step.tentative or one.verdict.value in DECIDED]


def judgements(text, file="notes.tex"):
    return [result.judgement for result in results(text, file)]


def verdicts(text, file="notes.tex"):
    return " ".join(judgement.verdict.value for judgement in judgements(text, file))


def declared(*declarations):
    return "".join(f"% symverify: {line}\n" for line in declarations)


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content, "utf-8")
