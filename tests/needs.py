import os

import pytest


def missing(reason):
    """Skip on a user's machine. In CI, where everything must be present, fail."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
