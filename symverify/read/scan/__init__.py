"""What the renderer would print, and where: files become formulas, prose and directives."""
