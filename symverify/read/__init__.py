"""The front end for documents: LaTeX, Markdown and notebooks become steps."""

from symverify.read.config import is_excluded
from symverify.read.documents import read_document, read_documents, read_text

__all__ = ["is_excluded", "read_document", "read_documents", "read_text"]
