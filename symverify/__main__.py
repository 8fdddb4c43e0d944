"""`python -m symverify`."""

import os
import sys

if __name__ == "__main__":
    # Python puts the current folder first on the path, and a stranger's `random.py` may lie there.
    if not sys.flags.safe_path and sys.path[0] in ("", os.getcwd()):
        del sys.path[0]

    from symverify.cli import program

    sys.exit(program())
