"""The reverse of `labels.label`."""

from bpe.display.labels import from_label

__all__ = ["from_label"]
