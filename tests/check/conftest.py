from tests.check.sharing import shared_workers, standing_workers  # noqa: F401
