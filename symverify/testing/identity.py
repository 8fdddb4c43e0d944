"""One identity, without a derivation around it."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from symverify.core.verdict import Result, Verdict
from symverify.interactive import checked
from symverify.report.terminal import explain_failure
from symverify.script.recorder import Recorder
from symverify.script.runtime import evaluated


def assert_identity(left: Any, right: Any, assuming: Iterable[Any] = ()) -> Result:
    """Fail unless `left = right` is proved. Returns the result, which holds the conditions.

    A side or an assumption that is given as `lambda: ...` is kept as written, as in a derivation.
    """
    __tracebackhide__ = True
    d = Recorder()
    d.assume(*map(evaluated, assuming))
    d.start(evaluated(left))
    d.eq(evaluated(right))
    report = checked(d.steps[0].span.file, [d.recording()])
    (result,) = report
    if result.verdict is not Verdict.PROVED:
        raise AssertionError(explain_failure(result, report.source))
    return result
