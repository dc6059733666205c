"""Its callers are moving to `registry.read_uploads`, which checks sizes itself."""

from bpe.errors import BPEError


def check(uploads: object) -> None:
    """Do nothing."""


def too_many(name: str) -> BPEError:
    """Make the error for a file that has too many tokens."""
    return BPEError(f"{name} has too many tokens.")
