"""Going on from a tokenizer: its tokens are the symbols, and new merges follow its own.

The trainer is the usual one. What needs care is that the result must encode as the trace does,
and one fact about BPE settles that. While the edges of a stretch of text stay open, it merges just
as it would alone. So a token that merging can make at all has only one pair of parents, and two
neighbours that are left at the end never spell it.

They can spell a token that merging never makes: Llama 3 has hundreds, which are found only by
looking up a whole chunk. Such a merge keeps the old token's id, and the old merges that took that
token further, which could never apply before, must not start to.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, pairwise, takewhile

from bpe.engine.models.alphabet import DROPPED, Alphabet
from bpe.engine.models.bpe import Merge, MergeList, MergingModel, Ranks
from bpe.engine.pipeline.decoders import WordEnds
from bpe.engine.pipeline.normalisers import Normaliser
from bpe.engine.pipeline.splits import Split
from bpe.engine.tokenizer import Tokenizer
from bpe.errors import BPEError, quoted

ANOTHER_SPLIT = (
    "The split is not the base's own, so a text that the base could encode before may now get "
    "other ids."
)


def check_base(base: object) -> None:
    """Refuse to go on from anything but a byte-level BPE tokenizer."""
    if not isinstance(base, Tokenizer):
        raise BPEError(f"The base must be a tokenizer, not {quoted(base)}. Try bpe.load().")
    if base.family != "BPE":
        kind: str = "a word-level tokenizer" if base.family == "words" else base.family
    elif base.alphabet.unit != "bytes":
        kind = "SentencePiece's BPE" if base.pretokenizer.space_mark else "BPE over characters"
    elif base.alphabet.prefix:
        kind = f"BPE with the prefix {quoted(base.alphabet.prefix)}"
    else:
        return
    raise BPEError(
        f"Training can go on only from byte-level BPE, as GPT's is, and this is {kind}. "
        "Choose another, or train from nothing."
    )


def with_split(base: Tokenizer, split: Split) -> Tokenizer:
    """Give a tokenizer another split. What it does to a text before splitting stays."""
    before = takewhile(lambda stage: isinstance(stage, Normaliser), base.splits)
    return base if base.splits == (split,) else replace(base, splits=(*before, split))


@dataclass(frozen=True)
class TokenAlphabet(Alphabet):
    """An alphabet whose symbols are the tokens that a model gives."""

    model: MergingModel = field(kw_only=True)

    def symbols(self, chunk: str) -> list[int]:
        return self.model.encode(chunk)

    def widths(self, chunk: str) -> list[int]:
        """Add up the bytes of each token. A byte that is dropped goes with the token before."""
        alphabet, tokens = self.model.alphabet, len(self.symbols(chunk))
        kept = [place for place, id in enumerate(alphabet.symbols(chunk)) if id != DROPPED]
        joined = {join.middle for join in self.model.joins(chunk)}
        starts = [place for index, place in enumerate(kept) if index not in joined][1:tokens]
        byte = [0, *accumulate(alphabet.widths(chunk))]
        return [byte[end] - byte[start] for start, end in pairwise([0, *starts, -1])][:tokens]


def token_alphabet(base: Tokenizer) -> TokenAlphabet:
    """Make the alphabet in which going on from a tokenizer starts."""
    assert isinstance(base.model, MergingModel)
    alphabet = base.alphabet
    return TokenAlphabet("bytes", {}, alphabet.missing, alphabet.marker, model=base.model)


def extended(base: Tokenizer, merges: Sequence[Merge], tokens: Sequence[bytes]) -> Tokenizer:
    """Add merges to a tokenizer, after its own. `tokens` spells every token, by id."""
    if not merges:
        return base
    made, model = {id: tokens[id] for _, _, id in merges}, base.model
    if isinstance(model, Ranks):
        if not model.ranks and not any(_woken(model, set(made.values()))):
            model = replace(model, tokens={**model.tokens, **made})
        else:
            model = _as_merge_list(model)
    if isinstance(model, MergeList):
        old = [merge for merge in model.merges if merge[0] not in made and merge[1] not in made]
        looked_up = {token: id for id, token in made.items()} if model.whole_chunks else {}
        model = MergeList(model.alphabet, (*old, *merges), {**looked_up, **model.whole_chunks})
    decoders = tuple(
        replace(decoder, ids=model.word_ends) if isinstance(decoder, WordEnds) else decoder
        for decoder in base.decoders
    )
    extras = {**base.extras, "first_new": max(base.vocabulary) + 1}  # for pictures to show
    vocabulary = {**base.vocabulary, **made}
    return replace(base, vocabulary=vocabulary, model=model, decoders=decoders, extras=extras)


def _woken(model: Ranks, new: set[bytes]) -> Iterator[bytes]:
    """Yield the old tokens that merging never made, but that a new token could now be part of.

    Ranks merge any neighbours that spell a token, so they would make these out of turn.
    """
    by_edge = {edge for token in new for edge in (token[:2], token[-2:])}
    for id, token in model.tokens.items():
        if token[:2] in by_edge or token[-2:] in by_edge:
            cuts = range(1, len(token))
            holds_new = any(token[:cut] in new or token[cut:] in new for cut in cuts)
            if holds_new and model.parents(id) is None:
                yield token


def _as_merge_list(model: Ranks) -> MergeList:
    """Write ranks as the list of merges that encodes every text alike."""
    in_order = sorted(model.tokens, key=lambda id: model.ranks.get(id, id))
    merges = tuple((*parents, id) for id in in_order if (parents := model.parents(id)))
    return MergeList(model.alphabet, merges, model.looked_up)
