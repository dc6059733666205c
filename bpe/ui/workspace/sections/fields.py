"""The kinds of field that several sections of the workspace have."""

from typing import Annotated, Literal

from bpe import limits

Count = Annotated[int, range(2**31)]
Positive = Annotated[int, range(1, 2**31)]
Ties = Literal["first-seen", "greatest", "smallest", "lowest-ids", "huggingface"]
SplitName = Literal["none", "whitespace", "gpt2", "cl100k", "o200k"]
MergeCount = Annotated[int, range(limits.APP.merges + 1)]
