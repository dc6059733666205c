"""Byte-pair encoding as the textbooks give it: count, choose, merge, and again."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from bpe.engine.ties import Pair, TieKey

Corpus = list[tuple[list[int], int]]  # each chunk as token ids, and how often it occurs


def count_pairs(corpus: Corpus) -> Counter[Pair]:
    """Count neighbours in the order first seen: [1, 1, 1] holds (1, 1) twice."""
    counts: Counter[Pair] = Counter()
    for chunk, weight in corpus:
        for pair in pairwise(chunk):
            counts[pair] += weight
    return counts


def choose(counts: Counter[Pair], tie_key: TieKey, tokens: list[bytes]) -> Pair:
    """Take the most frequent pair. Among equals, the tie rule decides."""
    seen = {pair: place for place, pair in enumerate(counts)}
    return max(counts, key=lambda pair: (counts[pair], tie_key(pair, seen[pair], tokens)))


def merge(chunk: list[int], pair: Pair, new_id: int) -> list[int]:
    """Replace the pair from left to right: [1, 1, 1] becomes [new_id, 1]."""
    merged: list[int] = []
    for token in chunk:
        if merged and (merged[-1], token) == pair:
            merged[-1] = new_id
        else:
            merged.append(token)
    return merged


def train(
    corpus: Corpus, tokens: list[bytes], tie_key: TieKey, min_count: int, picks: Sequence[Pair]
) -> Iterator[tuple[Pair, Counter[Pair], Corpus]]:
    """Yield each merge, the counts behind it and the corpus after it. `tokens` grows."""
    by_hand = iter(picks)
    while counts := count_pairs(corpus):
        picked = next(by_hand, None)
        pair = picked or choose(counts, tie_key, tokens)
        if counts[pair] < min_count and not picked:
            break
        corpus = [(merge(chunk, pair, len(tokens)), weight) for chunk, weight in corpus]
        tokens.append(tokens[pair[0]] + tokens[pair[1]])
        yield pair, counts, corpus
