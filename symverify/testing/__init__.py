"""Assertions for a test suite. They raise `AssertionError`, and need no particular test runner."""

from symverify.testing.identity import assert_identity
from symverify.testing.implementation import assert_implements

__all__ = ["assert_identity", "assert_implements"]
