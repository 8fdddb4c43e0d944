"""Short ways to scan a text or a project in a test."""

from symverify.read.documents import scan_documents, scan_text
from symverify.read.scan.files import Memory
from symverify.read.scan.pieces import (
    Begin,
    Citation,
    Directive,
    End,
    Formula,
    Heading,
    Label,
    Prose,
    Reference,
)
from symverify.read.scan.stream import joined


def scanned(text, file="a.tex"):
    return scan_text(text, file, alone=True)


def project(files, *paths, folders=(), config=None):
    """The documents of a project in memory: by default, its first file."""
    memory = Memory({name: text.encode() for name, text in files.items()})
    return list(scan_documents(paths or list(files)[:1], folders, files=memory, config=config))


def formulas_of(document):
    return [piece for piece in document.pieces if isinstance(piece, Formula)]


def spelled(*documents):
    """Each formula without spaces, or `None` if it has a problem."""
    return [None if f.problem else joined(f.tokens) for document in documents for f in formulas_of(document)]


def formulas(text, file="a.tex"):
    document = scanned(text, file)
    assert not errors(document)
    return spelled(document)


def errors(document):
    return [
        (problem.span.line, problem.message) for problem in document.problems if problem.severity != "note"
    ]


def outline(text, file="a.tex"):
    """All the pieces on one line, with `¶` for a paragraph break between words."""
    return outline_of(scanned(text, file))


def outline_of(document):
    line = " ".join("".join(map(_shown, document.pieces)).split())
    return " ".join(line.replace("¶ <", "<").replace("> ¶", ">").removesuffix("¶").split())


def _shown(piece):
    match piece:
        case Prose(text):
            return text.replace("\n\n", " ¶ ")
        case Formula(tokens, _, displayed):
            marks = "$$" if displayed else "$"
            return marks + joined(tokens) + marks + (f"({piece.label})" if piece.label else "")
        case Heading(level, title):
            return f" <h{level} {title}> "
        case Begin(kind, title):
            return f" <{kind}{f' {title}' if title else ''}> "
        case End(kind):
            return f" </{kind}> "
        case Reference(label):
            return f"@{label}"
        case Citation():
            return "[cited]"
        case Label(name):
            return f" #{name} "
        case Directive(_, tokens):
            return f" %{joined(tokens)} "
