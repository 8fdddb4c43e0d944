"""The regions of a document, nested as they stand in it."""

from __future__ import annotations

from dataclasses import dataclass, field

from symverify.core.ledger import RegionKind
from symverify.core.source import Span
from symverify.read.prose.cues import Cue
from symverify.read.prose.sentences import Sentence
from symverify.read.scan import pieces as p


@dataclass(eq=False)
class Part:
    """A region, with what stands in it."""

    kind: RegionKind
    title: str = ""
    at: Span | None = None
    contents: list[Part | Sentence | p.Directive] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    completes: bool = False
    """Whether it is the proof or solution of a theorem or exercise that came before."""
    subject: str = ""
    """The label of that theorem, if the title cites one."""
    stance: Cue | None = None
    is_transparent: bool = False
    """Whether what it supposes goes on holding after it, as a list of assumptions does."""
    is_numbered: bool = False
    level: int = 0
    opened_by: str = ""
    """The environment whose end closes it. A heading in the running text has none."""
