"""Its last user is moving to `bpe.formats.tokenizers.pickled`."""

from bpe.formats.tokenizers import pickled

__all__ = ["pickled"]
