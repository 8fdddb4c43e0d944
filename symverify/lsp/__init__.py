"""The language server. It reads documents as they stand in the editor, and never runs a script."""
