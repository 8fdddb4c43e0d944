import os

import pytest

# A fault in a judge, or a proof beside a counterexample, must fail a test and not pass as `unknown`.
os.environ["SYMVERIFY_DEBUG"] = "1"


@pytest.fixture(autouse=True, scope="session")
def _cache_of_its_own(tmp_path_factory):
    """The user's cache must neither answer for a test nor be filled by one."""
    os.environ["SYMVERIFY_CACHE"] = str(tmp_path_factory.mktemp("cache"))
