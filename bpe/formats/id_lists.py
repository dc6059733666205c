"""Moved to `typed_lists`."""

from bpe.formats.typed_lists import read_ids

__all__ = ["read_ids"]
