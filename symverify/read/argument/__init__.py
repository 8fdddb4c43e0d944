"""From a document's sentences to steps: what each sign claims, and from what.

`walk` goes through the regions, `chains` through each statement, and `steps` makes a step of each sign.
`roles` says why it is there, `premises` what it may use, `readings` what that comes to as claims, and
`doubts` what might excuse a failure. `recording` then enters it in its `scope`.
"""

from symverify.read.argument.walk import read_steps

__all__ = ["read_steps"]
