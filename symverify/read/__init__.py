"""The front end for documents: LaTeX, Markdown, reStructuredText and notebooks become steps."""

from symverify.read.documents import read_document, read_text

__all__ = ["read_document", "read_text"]
