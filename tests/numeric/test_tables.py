"""Steps whose truth is known (model-labelled), one a line: `label @ step @ declarations`.

An `open` step is true but beyond our methods, and a `doubtful` one is false but has one estimate only.
"""

from pathlib import Path

import pytest

from tests.numeric.examining import evidence_of

FINDINGS = {
    "true": {"agreed"},
    "false": {"separated"},
    "vacuous": {"degenerate", "no witness"},
    "doubtful": {"doubtful", "separated"},
    "open": {"agreed", "doubtful", "inconclusive", "no witness"},
}
LINES = {
    f"{file.stem}:{number}": line
    for file in sorted((Path(__file__).parent / "tables").glob("*.txt"))
    for number, line in enumerate(file.read_text("utf-8").splitlines(), 1)
}


@pytest.mark.parametrize("line", LINES.values(), ids=LINES)
def test_the_finding_fits_the_truth(line):
    label, math, *declarations = line.split(" @ ")
    evidence = evidence_of(math, *(one for part in declarations for one in part.split("; ")))
    assert evidence.finding.value in FINDINGS[label], evidence
