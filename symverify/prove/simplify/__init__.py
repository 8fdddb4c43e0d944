"""Working an expression out: into the normal form, and back into the shortest notation that was found.

Nothing here is trusted. The result is a proposal, which the two judges then check like any other line.
"""

from symverify.prove.simplify.simplifier import simplified

__all__ = ["simplified"]
