"""The front end for documents: LaTeX, Markdown and notebooks become steps."""

from symverify.read.documents import read_document, read_documents, read_text
from symverify.read.scan.config import is_excluded

__all__ = ["is_excluded", "read_document", "read_documents", "read_text"]
