"""The Markdown cells of a Jupyter notebook. No cell is ever run."""

from __future__ import annotations

import json

from symverify.core.source import InputError, Span
from symverify.read.scan.files import normalised
from symverify.read.scan.scanning import Text


def markdown_cells(content: str, file: str) -> list[Text]:
    """Cells of every kind are counted, from 1."""
    start = Span(file, 1, 1, 1, 1)
    try:
        notebook = json.loads(content)
    except json.JSONDecodeError as error:
        place = Span(file, error.lineno, error.colno, error.lineno, error.colno + 1)
        raise InputError(f"this notebook is not valid JSON: {error.msg}", place) from None
    except (RecursionError, ValueError):
        raise InputError(
            "this notebook's JSON is nested too deep, or holds too long a number", start
        ) from None
    cells = notebook.get("cells") if isinstance(notebook, dict) else None
    if not isinstance(cells, list) or not all(isinstance(cell, dict) for cell in cells):
        raise InputError("this notebook has no list of cells", start, "save it in notebook format 4")
    texts = []
    for number, cell in enumerate(cells, 1):
        if cell.get("cell_type") == "markdown":
            source = cell.get("source", "")
            lines = source if isinstance(source, list) else [source]
            if not all(isinstance(line, str) for line in lines):
                raise InputError(f"the source of cell {number} is not text", start)
            texts.append(Text(normalised("".join(lines)), file, number))
    return texts
