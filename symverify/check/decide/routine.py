"""Moved to `explain.unjudged`."""

from symverify.check.explain.unjudged import TOO_DEEP
from symverify.check.explain.unjudged import without_judges as routine_judgement

__all__ = ["TOO_DEEP", "routine_judgement"]
