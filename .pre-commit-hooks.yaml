- id: symverify
  name: symverify
  description: Check the derivations in LaTeX, Markdown, Quarto and notebook files. Runs no script.
  entry: symverify check --documents-only
  language: python
  files: \.(tex|md|qmd|ipynb)$
  require_serial: true
