"""TeX, as far as it decides what is printed: macros, groups, conditionals and files. Nothing is typeset."""
