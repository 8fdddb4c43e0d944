"""The old name of `export`."""

from symverify.report.export import Layout, export

__all__ = ["Layout", "export"]
