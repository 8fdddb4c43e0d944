"""`python -m symverify`."""

import sys

from symverify.cli import program

if __name__ == "__main__":
    sys.exit(program())
