"""What becomes of a bug of ours. Importing this loads neither judge."""

import os


def is_debugging() -> bool:
    """Whether our own bugs should raise, rather than cost one `unknown` step."""
    return bool(os.environ.get("SYMVERIFY_DEBUG"))


def our_bug(error: Exception) -> str:
    return f"a bug in symverify, not in the step: {type(error).__name__}: {error}"
