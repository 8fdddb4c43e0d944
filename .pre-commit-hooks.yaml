- id: symverify
  name: symverify
  description: Check the derivations in LaTeX, Markdown, reStructuredText and notebook files. Runs no script.
  entry: symverify check --documents-only --force-exclude
  language: python
  files: (?i)\.(tex|ltx|rnw|md|markdown|qmd|rmd|rst|ipynb)$
  require_serial: true
