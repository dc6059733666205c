"""A training run with its text, as the player replays it: one class for each algorithm."""

import heapq
import secrets
from array import array
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from itertools import accumulate, pairwise
from operator import itemgetter
from typing import Any, overload

from bpe import limits, reference
from bpe.display import labels
from bpe.display.legend import Legend, Origin, usual_origin
from bpe.display.player import Candidate, Change, Frame, Replay, Wording, bar, choosing, main_loop
from bpe.display.sentences import Sentence, counted, joined, merge_of, strong, times, token, word
from bpe.display.stretch import Pages, Recut
from bpe.engine.pipeline.text import Layout, Piece
from bpe.engine.record import NEVER, Record, end_to_end
from bpe.engine.tokenizer import Tokenizer
from bpe.engine.training import algorithms, corpus
from bpe.engine.training.ranking import TIE_RULES
from bpe.engine.training.settings import Algorithm, AnySettings, Settings
from bpe.engine.training.trace import AnyTrace, StopReason, Trace
from bpe.engine.training.unigram import reference as plain_unigram
from bpe.engine.training.unigram.trainer import CHEAPEST, UnigramTrace
from bpe.engine.training.wordpiece import reference as plain_wordpiece
from bpe.engine.training.wordpiece.trace import Scored, WordPieceTrace
from bpe.engine.work import Progress

Corpus = str | tuple[tuple[str, int], ...]  # a text, or word counts in a form that can be hashed

_BARS = 10
_HIDDEN_KINDS = 200
_CHUNKS_NAMED = 5  # in the sum that makes a pair's count
_SLOW_PLACES = 100  # a pair with more occurrences than this is slow to count by chunk
_NO_TEXT: Sentence = [
    "There is no text to learn from.",
    {"advice": " Type, paste or upload some, or take an example."},
]
_WORDS_NAMED = 2  # in a sentence on a Unigram step
_PIECES_DRAWN = 6  # of a word's new cut
_QUIET_STEPS = 5  # after more steps than this that change no cut, say where Play goes


class AnyRun(Replay):
    """A finished trace, with the corpus that it was trained on.

    Unless that corpus is given as a text, its distinct chunks are drawn, each with its count.
    """

    def __init__(self, trace: AnyTrace, source: Corpus | None, record: Record) -> None:
        self.trace, self.name, self.total = trace, secrets.token_hex(8), len(trace.steps)
        self.by_hand = trace.by_hand
        self.pages, self.hidden = _pages(trace, source, record)

    @cached_property
    def tokenizer(self) -> Tokenizer:
        """The tokenizer after the last step."""
        return self.trace.tokenizer()

    def _sizes(self, step: int) -> dict[str, str]:
        """Give the corpus's size, and the vocabulary's with the tokens that books leave out."""
        log, settings = self.trace.log, self.trace.log.settings
        extras = [name for name in settings.reserved if name not in settings.specials]
        if settings.specials:
            extras.append(f"{len(settings.specials):,} special")
        label = f"in vocabulary, with {' and '.join(extras)}" if extras else "in vocabulary"
        return {"tokens": f"{log.corpus_tokens(step):,}", label: f"{log.vocabulary_size(step):,}"}


class Run(AnyRun):
    """A BPE run. Each step counts the pairs, and merges the most frequent one."""

    trace: Trace
    wording = Wording(
        steps="merges",
        step="merge",
        candidates="Most frequent pairs",
        history="Merges so far",
        pick="click one to merge it",
        question="Which pair occurs most often?",
        verb=" has ",
        survey=[strong("Count"), " every pair of neighbouring tokens."],
        result=[strong("Merge:"), " the pair is now one token, everywhere. "],
    )
    code = main_loop(
        reference.learn,
        {"count_pairs(": "survey", "choose(": "choice", "merge(": "result", ".append(": "result"},
    )

    def __init__(self, trace: Trace, source: Corpus | None) -> None:
        super().__init__(trace, source, trace.log.record)
        # A large corpus is trained on in a worker, so the slow counting is done here, and not by
        # the server when a step is asked for.
        len(self.pages)
        places = enumerate(pairwise(trace.log.place_ends))
        self._counted = {k: self._shares(k) for k, (a, b) in places if b - a > _SLOW_PLACES}

    def _shares(self, step: int) -> tuple[list[tuple[str, int]], int]:
        """List the chunks that hold the next pair, or the three with most and how many others."""
        found = self.trace.log.count_by_chunk(step)
        if len(found) <= _CHUNKS_NAMED:
            return found, 0
        return heapq.nlargest(3, found, key=itemgetter(1)), len(found) - 3

    def legend(self) -> Legend:
        """Start a legend in which each learned token comes from the merge that made it."""
        steps, log, base = self.trace.steps, self.trace.log, self.trace.log.settings.base
        numbers = {step.id: number for number, step in enumerate(steps, 1)}

        def origin(id: int) -> Origin | None:
            if id < log.first_id or id not in numbers:  # a symbol, or a token of the base
                return None if base is None else usual_origin(base, id)
            step = steps[numbers[id] - 1]
            return Origin(step.left_id, step.right_id, numbers[id])

        return Legend(self.tokenizer, origin, 0 if base is None else log.first_id)

    def frame(self, step: int) -> Frame:
        ratio = {"bytes per token": f"{self.height(step):.2f}"}
        return {
            "sentence": self._why(step) if step < self.total else self._why_it_stopped(),
            "candidates": self._candidates(step),
            "figures": self._sizes(step) | ratio,
        }

    def change(self, step: int) -> Change:
        merge = self.trace.steps[step - 1]
        sentence = merge_of(merge.left_id, merge.right_id, merge.id)
        return {"label": f"merge {step:,}", "sentence": sentence}

    def height(self, step: int) -> float:
        tokens = self.trace.log.corpus_tokens(step)
        return self.trace.corpus_bytes / tokens if tokens else 0.0

    def _candidates(self, step: int) -> list[Candidate]:
        pairs, place = self.trace.log.leading(step)[:_BARS], None
        if step < self.total:
            merge = self.trace.steps[step]
            chosen = (merge.left_id, merge.right_id, merge.count)
            if chosen not in pairs:  # a rare pair was picked by hand, and must still have a bar
                pairs[-1] = chosen
            place = pairs.index(chosen)
        top = max((count for _, _, count in pairs), default=0)
        return choosing([bar((a, b), f"{n:,}", n / top, n == top) for a, b, n in pairs], place)

    def _why(self, step: int) -> Sentence:
        """Say which pair is merged next, how often it occurs, and which id it gets."""
        log, merge = self.trace.log, self.trace.steps[step]
        said: Sentence = ["Next: ", *self.change(step + 1)["sentence"], ". It occurs "]
        said += [strong(f"{merge.count:,}"), " time" if merge.count == 1 else " times"]
        said += [*self._count_by_word(step), ".", self._how_chosen(step)]
        if merge.replaced < merge.count:
            said.append(f" They overlap, so only {merge.replaced:,} can be merged, left to right.")
        if merge.id < log.first_id:
            return [*said, f" The vocabulary has this token already, with id {merge.id}."]
        reason = f", because {self._ids_taken()}" if step == 0 else ""
        return [*said, f" The new token gets id {merge.id}{reason}."]

    def _how_chosen(self, step: int) -> str:
        """Say how a tie was settled, or what a pick by hand passed over."""
        tied = self.trace.steps[step].tied
        if step + 1 in self.by_hand:
            bars, rival = self._candidates(step), f"one of {tied:,} that tie"
            if not any(one["best"] and one["mark"] == "next" for one in bars):
                rival = f"the best{self.wording.verb}{bars[0]['figure']}"
            return f" This pair was picked by hand: {rival}."
        winner = TIE_RULES[self.trace.log.settings.ties].winner
        return f" {tied:,} pairs tie; this one {winner}." if tied > 1 else ""

    def _ids_taken(self) -> str:
        """Say which tokens have the ids below the first new one."""
        settings, last = self.trace.log.settings, self.trace.log.first_id - 1
        if settings.base is not None:
            return f"the old tokens end at {last}"
        single = f"the single {settings.alphabet}"
        if settings.end_of_word is None:
            return f"{single} have 0 to {last}"
        if settings.attach_end:
            return f"{single}, with and without the marker, have 0 to {last}"
        return f"{single} have 0 to {last - 1}, and the marker has {last}"

    def _count_by_word(self, step: int) -> Sentence:
        """Write a pair's count as a sum over the chunks that hold it."""
        if self.trace.log.settings.split.kind == "none" and not self.pages.weights:
            return []
        shares, others = self._counted.get(step) or self._shares(step)
        if len(shares) == 1:
            return [", in ", word(shares[0][0])]
        said: Sentence = []
        for chunk, count in shares:
            said += [f" + {count:,} in " if said else f" = {count:,} in ", word(chunk)]
        if others:
            rest = self.trace.steps[step].count - sum(count for _, count in shares)
            noun = "words" if self.pages.weights else "chunks"
            said.append(f" + {rest:,} in {others:,} other {noun}")
        return said

    def _why_it_stopped(self) -> Sentence:
        """Say why training ended, what it gained, and which setting would let it go on."""
        log, stop = self.trace.log, self.trace.stop_reason
        least, asked = log.settings.min_count, log.settings.merges
        if not log.first_length:
            return _NO_TEXT
        if stop is StopReason.NO_PAIRS and not self.total:
            return ["There is no pair to merge: each word is one token already."]
        reason = {
            StopReason.REACHED: "that is the number asked for.",
            StopReason.NO_PAIRS: "every chunk is now one token, so no pair is left"
            + (f" for the rest of the {asked:,} asked for." if asked else "."),
            StopReason.MIN_COUNT: f"no pair occurs {times(least)}.",
            StopReason.VOCABULARY_FULL: "the tokens add up to "
            f"{limits.megabytes(limits.VOCABULARY_BYTES)}, the limit for a vocabulary.",
        }[stop]
        advice = {
            StopReason.REACHED: " Raise the number in Settings to go on.",
            StopReason.MIN_COUNT: " Add text, or lower the minimum count in Settings, to go on.",
        }.get(stop, "")
        if self.total:
            now = counted(log.corpus_tokens(self.total), "token")
            reason += f" The text takes {now}, down from {log.first_length:,}."
        done = strong(f"Training stopped after {counted(self.total, 'merge')}")
        return [done, f": {reason}", {"advice": advice}]


class WordPieceRun(Run):
    """BPE's steps, with scores where that has counts."""

    trace: WordPieceTrace
    wording = Run.wording._replace(
        candidates="Highest scores",
        question="Which pair has the highest score: its count over its two tokens' counts?",
        verb=" scores ",
        survey=[strong("Score"), " every pair: its count ÷ (left's count × right's count)."],
    )
    code = main_loop(
        plain_wordpiece.train,
        {"score_pairs(": "survey", "max(": "choice", "merge(": "result", ".append(": "result"},
    )

    def _chosen(self, step: int) -> Scored:
        merge = self.trace.steps[step]
        counts = merge.count, merge.left_count, merge.right_count
        return Scored(merge.left_id, merge.right_id, *counts)

    def _candidates(self, step: int) -> list[Candidate]:
        """Give a bar to the best pairs, and always to the chosen one and the most frequent."""
        leading, frequent = self.trace.log.leading_scored[step], self.trace.log.most_frequent[step]
        if frequent is None:
            return []
        chosen = self._chosen(step) if step < self.total else None
        shown = list(dict.fromkeys([chosen or frequent, frequent, *leading]))[:_BARS]
        shown = [pair for pair in leading if pair in shown] + [p for p in shown if p not in leading]
        top = shown[0].score
        bars = [bar(p.pair, fraction(p.score), float(p.score / top), p.score == top) for p in shown]
        bars[shown.index(frequent)]["mark"] = "most frequent"
        return choosing(bars, shown.index(chosen) if chosen else None)

    def _why(self, step: int) -> Sentence:
        """Work out the next merge's score, and say why the most frequent pair is not the one."""
        chosen, frequent = self._chosen(step), self.trace.log.most_frequent[step]
        said: Sentence = ["Next: ", *self.change(step + 1)["sentence"]]
        said.append(f". Its score, count ÷ (left's count × right's count), is {_sum(chosen)} = ")
        said += [strong(fraction(chosen.score)), ".", self._how_chosen(step)]
        if frequent and frequent.together > chosen.together and frequent.score < chosen.score:
            said += [" The most frequent pair, ", *joined(frequent.pair)]
            said.append(", loses because its tokens are common: ")
            said.append(f"{_sum(frequent)} = {fraction(frequent.score)}.")
        return said


def fraction(score: Fraction) -> str:
    """Write a score as a fraction in its lowest terms.

    >>> fraction(Fraction(10, 2400)), fraction(Fraction(1))
    ('1/240', '1')
    """
    return f"{score.numerator:,}/{score.denominator:,}" if score < 1 else "1"


def _sum(pair: Scored) -> str:
    return f"{pair.together:,} ÷ ({pair.left_count:,} × {pair.right_count:,})"


class UnigramRun(AnyRun):
    """Each step prices every piece, and removes the cheapest. A piece keeps its first id."""

    trace: UnigramTrace
    wording = Wording(
        steps="removals",
        step="removal",
        curve="Curve: the loss",
        candidates="Cost of removing",
        history="Removed so far",
        pick="click one to remove it",
        question="Which piece can go with the least rise in the loss?",
        verb=" costs ",
        survey=[strong("Price"), " every piece: how much would the loss rise without it?"],
        result=[strong("Remove"), " the piece, and cut the words again. "],
    )
    code = main_loop(
        plain_unigram.train,
        {"removal_costs(": "survey", "min(": "choice", "del ": "result", ".append(": "result"},
    )

    def __init__(self, trace: UnigramTrace, source: Corpus | None) -> None:
        record, recuts = _as_recuts(trace)
        super().__init__(trace, source, record)
        self.pages = replace(self.pages, recuts=recuts)
        self._recutting = [number for number, s in enumerate(trace.steps, 1) if s.recut]

    def legend(self) -> Legend:
        return Legend(self.trace.tokenizer(0))

    def frame(self, step: int) -> Frame:
        return {
            "sentence": self._why(step) if step < self.total else self._why_it_stopped(),
            "candidates": self._candidates(step),
            "figures": self._sizes(step) | {"loss": f"{self.height(step):,.2f}"},
            "idle": step < self.total and not self.trace.steps[step].recut,
        }

    def change(self, step: int) -> Change:
        return {"label": f"removal {step:,}", "sentence": [token(self.trace.steps[step - 1].id)]}

    def height(self, step: int) -> float:
        return self.trace.loss(step)

    def _candidates(self, step: int) -> list[Candidate]:
        """Give a bar to the cheapest pieces, to the dearest for contrast, and to the chosen one."""
        trace = self.trace
        costs = dict(trace.log.standings[step].extremes)
        removable = sum(len(piece) > 1 for piece in trace.log.pieces) - step
        dearest = [id for id in list(costs)[CHEAPEST:] if costs[id] and removable > len(costs)]
        removal = trace.steps[step] if step < self.total else None
        if removal and removal.id not in costs:  # it was picked by hand
            del costs[list(costs)[CHEAPEST - 1]]
            costs[removal.id] = removal.cost
        ids, bars = sorted(costs, key=costs.__getitem__), []
        for id in ids:
            cost, mark = costs[id], "costliest" if id in dearest else ""
            length = cost / (costs[ids[-1]] or 1)
            bars.append(bar([id], _amount(cost), length, cost == costs[ids[0]], mark))
        return choosing(bars, ids.index(removal.id) if removal else None)

    def _why(self, step: int) -> Sentence:
        """Say what the next removal costs, which words it cuts anew, and what the loss becomes."""
        trace, removal = self.trace, self.trace.steps[step]
        said: Sentence = ["Next: remove ", token(removal.id), ". That costs "]
        said.append(strong(_amount(removal.cost)))
        if not trace.log.detours[step]:
            said.append(": no word's best cut has it.")
        else:
            said += self._working(step) if removal.cost else [": other cuts are just as probable."]
        lowest = trace.log.standings[step].extremes[0][1]
        if removal.cost > lowest:
            said.append(f" It was picked by hand: the cheapest costs {_amount(lowest)}.")
        elif step + 1 in trace.by_hand:
            said.append(f" It was picked by hand: one of {removal.tied:,} that tie.")
        elif removal.tied > 1:
            said.append(f" {removal.tied:,} pieces tie; this one comes first in the vocabulary.")
        said += self._new_cuts(step)
        before, after = (f"{trace.loss(k):,.2f}" for k in (step, step + 1))
        said.append(f" The rest share its probability, and the loss goes from {before} to {after}.")
        later = self._recutting[bisect_right(self._recutting, step) :]
        if later and later[0] > step + _QUIET_STEPS:
            said += [
                f" No cut changes until removal {later[0]:,}.",
                {"advice": " Play goes there."},
            ]
        return said

    def _working(self, step: int) -> Sentence:
        """Write a cost as a sum over the words that use the piece, the dearest first."""
        log, terms = self.trace.log, []
        for text, detour in log.detours[step].items():
            without, now = (
                -log.log_probability(cut, step) for cut in (detour, log.cut(text, step))
            )
            terms.append((log.words[text] * (without - now), text, without, now))
        terms.sort(reverse=True)
        said: Sentence = []
        for _, text, without, now in terms[:_WORDS_NAMED]:
            sign = "+" if said else "="
            said += [f" {sign} {log.words[text]:,} × ({without:.3f} − {now:.3f}) in ", word(text)]
        if rest := terms[_WORDS_NAMED:]:
            said.append(
                f" + {sum(term[0] for term in rest):,.2f} in {counted(len(rest), 'other word')}"
            )
        return [*said, ": a word's count × (its loss without the piece − its loss now)."]

    def _new_cuts(self, step: int) -> Sentence:
        log, recut = self.trace.log, self.trace.steps[step].recut
        said: Sentence = []
        for text in sorted(recut, key=lambda text: text not in log.detours[step])[:_WORDS_NAMED]:
            cut = log.cut(text, step + 1)
            said += [", and " if said else " ", word(text), " becomes "]
            said += map(token, cut[:_PIECES_DRAWN])
            if len(cut) > _PIECES_DRAWN:
                said.append("…")
        if len(recut) > _WORDS_NAMED:
            said.append(f" ({counted(len(recut), 'word')} are cut anew)")
        return [*said, "."] if said else []

    def _why_it_stopped(self) -> Sentence:
        log = self.trace.log
        if not log.words:
            return _NO_TEXT
        done = strong(f"Training stopped after {counted(self.total, 'removal')}")
        if not log.standings[-1].extremes:
            return [done, ": only single characters are left, and they always stay."]
        size = log.vocabulary_size(self.total)
        if log.settings.vocab_size is None:
            reason = f": the vocabulary is down to {size:,} tokens."
        else:
            reason = f": the vocabulary has {size:,} tokens, no more than were asked for."
        return [done, reason, {"advice": " Ask for a smaller one in Settings to go on."}]


def _amount(cost: float) -> str:
    """Write a rise in the loss, so that only a cost of nothing reads as 0.

    >>> _amount(0.0), _amount(23.5138), _amount(0.00123)
    ('0', '23.51', '0.0012')
    """
    return f"{cost:,.2f}" if cost >= 0.01 else f"{cost:.2g}"


def _as_recuts(trace: UnigramTrace) -> tuple[Record, dict[str, list[Recut]]]:
    """Put a Unigram run in the player's terms: single characters, and the cuts laid on them.

    Return a record in which no gap ever closes, and for each word the pieces that it gains.
    """
    log, alphabet = trace.log, trace.tokenizer(0).alphabet
    symbols, starts = end_to_end(map(alphabet.symbols, log.words))
    gaps = array("i", [NEVER]) * len(symbols)
    sizes = [len(piece.encode()) for piece in log.pieces]
    recuts: dict[str, list[Recut]] = {text: [] for text in log.words}
    for text, history in log.cuts.items():
        before: list[tuple[int, int]] = []
        for step, cut in history:
            spans = list(pairwise([0, *accumulate(sizes[id] for id in cut)]))
            pieces = zip(spans, cut, strict=True)
            recuts[text] += [Recut(step, *span, id) for span, id in pieces if span not in before]
            before = spans
    return Record(alphabet, tuple(log.words), starts, array("i", symbols), gaps, ()), recuts


def _pages(trace: AnyTrace, source: Corpus | None, record: Record) -> tuple[Pages, dict[str, int]]:
    """Divide a corpus into pages, and count its hidden characters."""
    if not isinstance(source, str):
        counts = trace.log.chunk_counts
        words = Layout(list(counts), array("i", range(len(counts))))
        found = labels.hidden_in("".join(counts))[:_HIDDEN_KINDS]
        hidden = {c: sum(word.count(c) * n for word, n in counts.items()) for c in found}
        return Pages(words, record, tuple(counts.values())), hidden
    layout = trace.log.settings.pretokenizer.layout(source)
    if trace.tokenizer(0).marks_words:
        layout = layout.without_dropped_spaces()
    if any(isinstance(part, Piece) and part.role == "special" for part in layout.parts):
        # The special tokens are drawn with the ids that they have after the record's last step.
        ids = {s.text: s.id for s in trace.tokenizer(len(record.made)).specials}
        old = {s.id: s.text for s in trace.log.settings.pretokenizer.specials}
        parts = [
            p._replace(id=ids[old[p.id]]) if isinstance(p, Piece) and p.role == "special" else p
            for p in layout.parts
        ]
        layout = Layout(parts, layout.order)
    found = labels.hidden_in(source)[:_HIDDEN_KINDS]
    return Pages(layout, record), {c: source.count(c) for c in found}


_RUNS: dict[Algorithm, Callable[[Any, Corpus | None], AnyRun]] = {
    "bpe": Run,
    "wordpiece": WordPieceRun,
    "unigram": UnigramRun,
}


def lay_out(trace: AnyTrace, source: Corpus | None = None) -> AnyRun:
    """Make a finished trace ready to be drawn, by the class for its algorithm."""
    return _RUNS[trace.log.settings.algorithm](trace, source)


@overload
def make_run(
    source: Corpus, settings: Settings, limit: limits.Limits = ..., progress: Progress | None = ...
) -> Run: ...
@overload
def make_run(
    source: Corpus,
    settings: AnySettings,
    limit: limits.Limits = ...,
    progress: Progress | None = ...,
) -> AnyRun: ...
def make_run(
    source: Corpus,
    settings: AnySettings,
    limit: limits.Limits = limits.APP,
    progress: Progress | None = None,
) -> AnyRun:
    """Train on a text or on word counts, and return the trace together with the text to draw."""
    counted = corpus.count(as_corpus(source), settings.pretokenizer, limit)
    return lay_out(algorithms.train(counted, settings, progress, limit), source)


def as_corpus(source: Corpus) -> str | dict[str, int]:
    """Turn a corpus into the form that the engine takes: a text or a dictionary of counts."""
    return source if isinstance(source, str) else dict(source)
