"""Unigram, T5's model: each token has a score, and a chunk is cut so as to give the highest sum.

A score is the logarithm of a probability, so the best segmentation is the most probable one.
"""

import heapq
import math
from array import array
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from bpe.engine.models.alphabet import DROPPED, Alphabet, Letter
from bpe.engine.models.model import Alternative, Choice, Cut, CuttingModel
from bpe.engine.pipeline.decoders import SPACE_MARK

UNKNOWN_PENALTY = 10.0  # an unknown character scores this much less than the rarest token
_NEIGHBOURS = 40  # characters on either side of a token that its alternatives may cover

Beginning = tuple[int, float] | tuple[()]  # a token's id and score, or () if it is no token


@dataclass(frozen=True)
class Unigram(CuttingModel):
    """Find a chunk's best segmentation by the Viterbi algorithm.

    >>> ids, scores = {"u": 1, "n": 2, "un": 3}, {1: -1.0, 2: -1.0, 3: -1.5}
    >>> Unigram(ids, scores, unknown_id=0).encode("nun??")
    [2, 3, 0]
    """

    family = "Unigram"

    ids: Mapping[str, int]
    scores: Mapping[int, float]  # by id
    unknown_id: int
    fallback: Mapping[int, int] = field(default_factory=dict)  # each byte's token, for unknown text
    float32: bool = False  # whether sums are rounded as in SentencePiece, which decides some ties

    def encode(self, chunk: str) -> list[int]:
        ids, _ = self._best_path(chunk)
        if self.unknown_id not in ids:
            return ids
        spelled: list[int] = []
        for id, start, end in self.cut(chunk):
            spelled += self.alphabet.symbols(chunk[start:end]) if id == DROPPED else [id]
        return spelled

    def cut(self, chunk: str) -> list[Cut]:
        """Cut a chunk in the best way, and take each run of unknown characters as one."""
        (ids, bounds), cuts, start = self._best_path(chunk), list[Cut](), 0
        for id, following, end in zip(ids, [*ids[1:], None], bounds[1:], strict=True):
            if id != self.unknown_id:
                cuts.append(Cut(id, start, end))
            elif following != id:
                cuts += self._unknown_run(chunk, start, end)
            else:
                continue
            start = end
        return cuts

    def _best_path(self, chunk: str) -> tuple[list[int], list[int]]:
        """Find the best way to cut each beginning of the chunk, then walk back from its end.

        Return the ids, and the places where tokens meet. This is the hot loop, so it does the work
        of `_tokens_at` itself.
        """
        size, find = len(chunk), self._beginnings.get
        unknown = self.unknown_id, self._unknown_score
        rounded = array("f", [0.0]) if self.float32 else None  # an array rounds its items
        best = [0.0] + [-math.inf] * size
        last_start, last_id = [0] * (size + 1), [0] * (size + 1)  # of each best way's last token
        for start, text in enumerate(chunk):
            before, end = best[start], start + 1
            token: Beginning | None = find(text) or unknown
            while token is not None:  # lengthen the text while some token begins with it
                if token:
                    total = before + token[1]
                    if rounded:
                        rounded[0] = total
                        total = rounded[0]
                    if total > best[end]:
                        best[end], last_start[end], last_id[end] = total, start, token[0]
                if end == size:
                    break
                text += chunk[end]
                end, token = end + 1, find(text)
        ids, bounds = [], [size]
        while end := bounds[-1]:
            ids.append(last_id[end])
            bounds.append(last_start[end])
        return ids[::-1], bounds[::-1]

    def _tokens_at(self, chunk: str, start: int) -> Iterator[tuple[int, int, float]]:
        """Yield each token that fits at a place, as its end, id and score."""
        if chunk[start] not in self.ids:
            yield start + 1, self.unknown_id, self._unknown_score
        for end in range(start + 1, len(chunk) + 1):
            if (token := self._beginnings.get(chunk[start:end])) is None:
                return
            if token:
                yield end, *token

    def _unknown_run(self, chunk: str, start: int, end: int) -> Iterator[Cut]:
        """Decide what becomes of a run of unknown characters."""
        text = chunk[start:end]
        if text in self.ids or not all(byte in self.fallback for byte in text.encode()):
            yield Cut(self.ids.get(text, self.unknown_id), start, end)
            return
        # The run may hold the unknown token's own text. Its letters have tokens, but become bytes.
        for place, letter in enumerate(text, start):
            is_known = letter in self.ids and letter.isascii()
            yield Cut(self.fallback[ord(letter)] if is_known else DROPPED, place, place + 1)

    def score(self, id: int) -> float | None:
        return self.scores.get(id)

    def alternatives(self, choice: Choice, most: int) -> list[Alternative]:
        """List the best segmentations of the word that the chosen token lies in."""
        chunk, start, end = choice.chunk, choice.start, choice.end
        first = chunk.rfind(SPACE_MARK, max(start - _NEIGHBOURS, 0), start + 1)
        if first < 0:
            first = 0 if start <= _NEIGHBOURS else start
        last = chunk.find(SPACE_MARK, end, end + _NEIGHBOURS)
        if last < 0:
            last = len(chunk) if len(chunk) - end <= _NEIGHBOURS else end
        return self.segmentations(chunk[first : min(last, first + 3 * _NEIGHBOURS)], most)

    def segmentations(self, text: str, most: int) -> list[Alternative]:
        """List the best ways to cut a text, by keeping several at each place instead of one."""
        ways: list[list[Alternative]] = [[Alternative((), 0.0)], *([] for _ in text)]
        for start in range(len(text)):
            kept = heapq.nlargest(most, ways[start], key=lambda way: way.score)
            for end, id, score in self._tokens_at(text, start):
                ways[end] += [Alternative((*way.ids, id), way.score + score) for way in kept]
        return heapq.nlargest(most, ways[-1], key=lambda way: way.score)

    @cached_property
    def alphabet(self) -> Alphabet:
        letters: dict[Letter, int] = {name: id for name, id in self.ids.items() if len(name) == 1}
        return Alphabet("characters", letters, self.unknown_id, fallback=self.fallback)

    @cached_property
    def _beginnings(self) -> dict[str, Beginning]:
        """Every text that a token begins with, so that a search knows when to stop."""
        found: dict[str, Beginning] = {}
        for name, id in self.ids.items():
            found[name] = id, self.scores[id]
            while (name := name[:-1]) and name not in found:
                found[name] = ()
        return found

    @cached_property
    def _unknown_score(self) -> float:
        score = min(self.scores.values(), default=0.0) - UNKNOWN_PENALTY
        return array("f", [score])[0] if self.float32 else score
