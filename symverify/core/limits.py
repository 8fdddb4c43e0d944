"""The size limits on input, and the budget that makes long work stop the same way on every machine."""

FILE_BYTES = 5_000_000
NOTEBOOK_BYTES = 50_000_000
DISPLAY_CHARACTERS = 20_000
DISPLAY_DEPTH = 40
EXPANSION_DEPTH = 20
EXPANDED_NODES = 20_000
NUMBER_BITS = 100_000
STEP_SECONDS = 10.0
STEP_MEMORY_BYTES = 1 << 30
GC_THRESHOLDS = (800_000, 1, 1)
"""For collecting garbage in our own processes. Trees make many objects and few cycles."""


class OverBudgetError(Exception):
    """A step needs more work, or a larger number or expression, than the limits allow."""


class Budget:
    """Counts units of work, so that a verdict does not depend on the clock."""

    def __init__(self, units: int, purpose: str) -> None:
        self.left = units
        self.purpose = purpose

    def spend(self, units: int = 1) -> None:
        self.left -= units
        if self.left < 0:
            raise OverBudgetError(f"{self.purpose} ran over its work budget")
