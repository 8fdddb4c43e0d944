"""Checked steps as text for a paper."""

from symverify.report.latex import Layout, export

__all__ = ["Layout", "export"]
