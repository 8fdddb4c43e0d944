"""Short ways to read and judge a document in a test."""

from symverify.check import judge
from symverify.core.printing import latex
from symverify.read import read_text


def steps(text, file="notes.tex"):
    return read_text(text, file, alone=True).steps


def written(text, file="notes.tex"):
    """Each step as it was read, without spaces, or `None` if it was not."""
    return [step.written and latex(step.written).replace(" ", "") for step in steps(text, file)]


def places(text, file="notes.tex"):
    return [(step.span.line, step.span.column) for step in steps(text, file)]


def judgements(text, file="notes.tex"):
    return [judge(step) for step in steps(text, file)]


def verdicts(text, file="notes.tex"):
    return " ".join(judgement.verdict.value for judgement in judgements(text, file))


def declared(*declarations):
    return "".join(f"% symverify: {line}\n" for line in declarations)


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content, "utf-8")
