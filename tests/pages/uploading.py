"""Tokenizers as a visitor holds them, for the tests of the pages."""

import json

from bpe.ui.workspace.fields import Upload
from bpe.ui.workspace.sections import UploadedTokenizer


def holding(files, **fields):
    """The picker's fields for an upload of {name: bytes} that is called "mine", and is chosen."""
    upload = UploadedTokenizer("mine", tuple(Upload(*file) for file in files.items()), **fields)
    return {"name": upload.name, "uploads": (upload,)}


def ids(visitor):
    """The ids that the Encode page would copy."""
    return json.loads(visitor.mounted["tokens"]["ids"])
