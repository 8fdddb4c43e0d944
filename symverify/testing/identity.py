"""One identity, without a derivation around it."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from typing import Any

from symverify.api import check_source
from symverify.core.step import Passage
from symverify.core.verdict import Result, Verdict
from symverify.report.terminal import explain_failure
from symverify.script.loader import as_source
from symverify.script.places import place_of
from symverify.script.recorder import Recorder
from symverify.script.recording import Recording
from symverify.script.runtime import evaluated


def assert_identity(left: Any, right: Any, assuming: Iterable[Any] = ()) -> Result:
    """Fail unless `left = right` is proved. Returns the result, which holds the conditions.

    A side or an assumption that is given as `lambda: ...` is kept as written, as in a derivation.
    """
    __tracebackhide__ = True
    d = Recorder(place_of(sys._getframe(1)))
    d.assume(*map(evaluated, assuming))
    d.start(evaluated(left))
    d.eq(evaluated(right))
    source = as_source(d.place.file, [Recording(Passage("", tuple(d.steps)), (), None, tuple(d.files))])
    (result,) = check_source(source)
    if result.verdict is not Verdict.PROVED:
        raise AssertionError(explain_failure(result, source))
    return result
