"""What the prose round a formula says about it. Only English is known; other prose gives no cue."""

from __future__ import annotations

import re

SENTENCE_END = re.compile(r"(?<!\bi\.e)(?<!\be\.g)(?<![Ee]q)(?<!s\.t)[.?!](?:\s|$)|\n[ \t]*\n")


def _words(stems: str) -> re.Pattern[str]:
    return re.compile(r"(?i)\b(?:" + "|".join(stem.strip() for stem in stems.split(",")) + ")")


IMPOSES = _words(
    r"set(?:ting|s)?\b, suppos, assum, presum, requir, impos, constrain, subject to, s\.t\., such that, "
    r"condition\b, satisf, solve\b, solution, roots?\b, must\b, let\b, if\b, when\b, unless, demand, "
    r"equat(?:e|ing), choos, postulat, hypothes, the equations?\W*$, stationary, equilibrium"
)
CONCLUDES = _words(
    r"hence, whence, therefore, thus, so\b, then\b, gives, giving, gets?\b, obtain, yield, becomes?\b, "
    r"follows, rearrang, simplif, substitut, re-?writ, expand, leads, impl(?:y|ies), finds?\b, arrive, "
    r"equivalent, reduces, multipl(?:y|ied), divid, factor, solving, solve for, plug, collect, cancel, "
    r"we have, insert"
)
DEFINES = _words(
    r"defin, denot, let\b, where\b, call\b, introduc, instead, new\b, alternativ, another, other\b"
)
ASSERTS = _words(r"identit, expan[ds], show that, prove, verify, for (?:all|any|every)\b, binomial")
ANNOUNCES = _words(r"show\b, prove, verify, derive\b, claim, theorem")
SYSTEM = _words(r"system, equations, derivatives, conditions, constraints, simultaneous, respectively")
APPROXIMATES = _words(
    r"approx, neglect, ignor, roughly, taylor, truncat, asymptot, "
    r"(?:first|second|leading|lowest)[- ]order, "
    r"(?:for|when|if|at|as|in the) (?:\w+ )?(?:small|large|limit|high|low)\b, lineari[sz], up to\b, "
    r"dropp, stirling"
)
DENIES = _words(
    r"wrong, incorrect, false\b, mistak, tempt, naive, not (?:true|hold|the case|valid|equal), "
    r"erroneous, fallac, might (?:think|guess|expect|hope), guess, contradiction"
)
RESTRICTS = _words(r"for\b(?! all| any| every), if\b, when, provided, assuming, since, because, as long")
BORROWS = re.compile(
    r"(?i)\b(?:by|using|use|from|with|substitut\w*|apply\w*|plug\w*|insert\w*|via)\b[^.]{0,40}?"
    r"(?:\(\s*\d+(?:\.\d+)*[a-z]?\s*\)|\\ref|"
    r"\b(?:theorem|lemma|eq|fact|assumption|hypothesis|constraint|property))"
)
OR = re.compile(r"\bor\W*$")
IN_PASSING = re.compile(
    r"(?i)\b(?:if|when(?:ever)?|for|at|case|unless|until|either|or|e\.g\.|example|say)\b[^.,;]*$"
)
NAMES_A_CASE = re.compile(r"(?i)\b(?:at|when(?:ever)?|if|unless)$")
ZERO = _words(r"zero, vanish, stationary")
OPENS_CLAUSE = re.compile(
    r"(?i)[\W_]*(?:(?P<defines>where|with|here|in which|using)"
    r"|for|if|when|provided|assuming|since|as long as)\b"
)


def last_sentence(prose: str) -> str:
    """The sentence that leads into a formula."""
    return SENTENCE_END.split(prose[-600:].rstrip(" \t\n.:"))[-1]


def first_sentence(prose: str) -> str:
    return SENTENCE_END.split(prose[:300].lstrip(), 1)[0]
