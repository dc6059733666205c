"""Byte-pair encoding, with every step on record.

>>> import bpe
>>> trace = bpe.train("aaabdaaabac", 3, split="none", ties="lowest-ids")
>>> [step.left + step.right for step in trace.steps]
[b'aa', b'ab', b'aaab']
>>> trace.tokenizer().encode("aaabac")
[258, 97, 99]
"""

from bpe.api import (
    check,
    check_encoder,
    check_trainer,
    compare,
    figure,
    from_merges,
    load,
    save,
    show,
    train,
    train_unigram,
    train_wordpiece,
    train_words,
)
from bpe.engine.models.model import Event
from bpe.engine.tokenizer import Explanation, Tokenizer
from bpe.engine.training.trace import PairCount, Step, StopReason, Trace
from bpe.engine.training.words import WordTokenizer
from bpe.errors import BPEError
from bpe.teaching.texts.examples import examples

__all__ = [
    "BPEError",
    "Event",
    "Explanation",
    "PairCount",
    "Step",
    "StopReason",
    "Tokenizer",
    "Trace",
    "WordTokenizer",
    "check",
    "check_encoder",
    "check_trainer",
    "compare",
    "examples",
    "figure",
    "from_merges",
    "load",
    "save",
    "show",
    "train",
    "train_unigram",
    "train_wordpiece",
    "train_words",
]
