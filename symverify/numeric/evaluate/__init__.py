"""The value of an unfolded tree at a point. Real domains are enforced at every node."""

from symverify.numeric.evaluate import arithmetic, linear_algebra, members, statements  # noqa: F401 (rules)
from symverify.numeric.evaluate.evaluator import (
    CHANCE,
    HELD,
    SIGNS,
    Evaluator,
    Scope,
    infinite_sign,
    integer,
    rule,
)

__all__ = ["CHANCE", "HELD", "SIGNS", "Evaluator", "Scope", "infinite_sign", "integer", "rule"]
