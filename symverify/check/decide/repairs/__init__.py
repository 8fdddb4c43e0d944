"""The likely slip in a false step: the simplest change after which it holds."""

from symverify.check.decide.repairs.search import (
    defining_repair,
    likeliest_repair,
    normalising_repair,
    small_repair,
    stray_factor,
    telling_repair,
)

__all__ = [
    "defining_repair",
    "likeliest_repair",
    "normalising_repair",
    "small_repair",
    "stray_factor",
    "telling_repair",
]
