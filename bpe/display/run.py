"""A training run with its text, as the player replays it.

`make_run` trains, and hands the trace to the class for its algorithm. `Run` is BPE's.
"""

import heapq
import secrets
from array import array
from bisect import bisect_right
from collections.abc import Callable, Mapping
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from itertools import accumulate, pairwise
from operator import itemgetter
from typing import overload

from bpe import limits, reference
from bpe.display import labels
from bpe.display.legend import Legend
from bpe.display.player import Candidate, Frame, Replay, Wording, choosing, main_loop
from bpe.display.sentences import counted, joined, times, token, word
from bpe.display.stretch import Pages, Recut
from bpe.engine.pipeline.text import Layout
from bpe.engine.record import NEVER, Record, end_to_end
from bpe.engine.tokenizer import Tokenizer
from bpe.engine.training import algorithms
from bpe.engine.training.corpus import Corpus
from bpe.engine.training.ranking import TIE_RULES
from bpe.engine.training.settings import AnySettings, Settings
from bpe.engine.training.trace import AnyTrace, StopReason, Trace
from bpe.engine.training.unigram import reference as plain_unigram
from bpe.engine.training.unigram.trainer import CHEAPEST, UnigramTrace
from bpe.engine.training.wordpiece import reference as plain_wordpiece
from bpe.engine.training.wordpiece.trainer import Scored, WordPieceTrace
from bpe.engine.work import Progress, effort, silent

_BARS = 10
_HIDDEN_KINDS = 200
_CHUNKS_NAMED = 5  # in the sum that makes a pair's count
_SLOW_PLACES = 100  # a pair with more occurrences than this is slow to count by chunk
_WORDS_NAMED = 2  # in a sentence on a Unigram step
_PIECES_DRAWN = 6  # of a word's new cut
_QUIET_STEPS = 5  # after more steps than this that change no cut, say where Play goes


class AnyRun(Replay):
    """A finished trace, with the corpus that it was trained on.

    Unless that corpus is given as a text, its distinct chunks are drawn, each with its count.
    """

    def __init__(self, trace: AnyTrace, source: Corpus | None, record: Record) -> None:
        self.trace, self.name, self.total = trace, secrets.token_hex(8), len(trace.steps)
        texts: Mapping[str, int]
        if isinstance(source, str):
            texts = {source: 1}
            self.pages = Pages(_layout(source, trace, len(record.made)), record)
        else:
            texts = trace.log.chunk_counts
            words = Layout(list(texts), array("i", range(len(texts))))
            self.pages = Pages(words, record, tuple(texts.values()))
        found = labels.hidden_in("".join(texts))[:_HIDDEN_KINDS]
        self.hidden = {c: sum(text.count(c) * n for text, n in texts.items()) for c in found}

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

    def _how_chosen(self, step: int, bars: list[Candidate], kind: str, tie_rule: str) -> str:
        """Say how a tie was settled, or what a pick by hand passed over."""
        tied = self.trace.steps[step].tied
        if step + 1 not in self.trace.by_hand:
            return f" {tied:,} {kind}s tie; this one {tie_rule}." if tied > 1 else ""
        if any(bar.best and bar.mark == "next" for bar in bars):
            return f" This {kind} was picked by hand: one of {tied:,} that tie."
        return f" This {kind} was picked by hand: the best{self.wording.verb}{bars[0].figure}."

    def _stopped(self, reason: str, advice: str = "") -> str:
        """Write the last step's sentence. `advice` names a setting that lets training go on."""
        if not self.trace.log.corpus_tokens(0):
            advice = "<advice> Type, paste or upload some, or take an example.</advice>"
            return f"There is no text to learn from.{advice}"
        done = f"<strong>Training stopped after {counted(self.total, self.wording.step)}</strong>"
        return f"{done}: {reason}<advice>{advice}</advice>"


def _layout(text: str, trace: AnyTrace, step: int) -> Layout:
    """Cut a text as training did. Its special tokens get the ids that they have after a step."""
    tokenizer, cutter = trace.tokenizer(step), trace.log.settings.pretokenizer
    ids = {special.text: special.id for special in tokenizer.specials}
    specials = tuple(replace(special, id=ids[special.text]) for special in cutter.specials)
    layout = replace(cutter, specials=specials).layout(text)
    return layout.without_dropped_spaces() if tokenizer.marks_words else layout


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
        survey="<strong>Count</strong> every pair of neighbouring tokens.",
        result="<strong>Merge:</strong> the pair is now one token, everywhere. ",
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
        self._sums = {k: self._count_by_word(k) for k, (a, b) in places if b - a > _SLOW_PLACES}

    def legend(self) -> Legend:
        """Start a legend in which each learned token comes from the merge that made it."""
        log, steps = self.trace.log, enumerate(self.trace.steps, 1)
        made = {s.id: (s.left_id, s.right_id, n) for n, s in steps if s.id >= log.first_id}
        return Legend(self.tokenizer, made, 0 if log.settings.base is None else log.first_id)

    def frame(self, step: int) -> Frame:
        bars = self._candidates(step)
        sentence = self._why(step, bars) if step < self.total else self._why_it_stopped()
        return Frame(sentence, bars, self._sizes(step))

    def change(self, step: int) -> tuple[str, str]:
        merge = self.trace.steps[step - 1]
        return f"merge {step:,}", f"{joined([merge.left_id, merge.right_id])} → {token(merge.id)}"

    def height(self, step: int) -> float:
        tokens = self.trace.log.corpus_tokens(step)
        return self.trace.corpus_bytes / tokens if tokens else 0.0

    def _candidates(self, step: int) -> list[Candidate]:
        """Give a bar to the most frequent pairs, and always to the chosen one."""
        pairs, place = self.trace.log.leading(step)[:_BARS], None
        if step < self.total:
            merge = self.trace.steps[step]
            chosen = (merge.left_id, merge.right_id, merge.count)
            if chosen not in pairs:  # a rare pair was picked by hand
                pairs[-1] = chosen
            place = pairs.index(chosen)
        top = max((count for _, _, count in pairs), default=0)
        return choosing([Candidate(pair, f"{n:,}", n, n == top) for *pair, n in pairs], place)

    def _why(self, step: int, bars: list[Candidate]) -> str:
        """Say which pair is merged next, how often it occurs, and which id it gets."""
        log, merge = self.trace.log, self.trace.steps[step]
        said = f"Next: {self.change(step + 1)[1]}. It occurs <strong>{merge.count:,}</strong> "
        said += "time" if merge.count == 1 else "times"
        said += f"{self._sums.get(step) or self._count_by_word(step)}."
        said += self._how_chosen(step, bars, "pair", TIE_RULES[log.settings.ties].winner)
        if merge.replaced < merge.count:
            said += f" They overlap, so only {merge.replaced:,} can be merged, left to right."
        if merge.id < log.first_id:
            return f"{said} The vocabulary has this token already, with id {merge.id}."
        reason = f", because {self._ids_taken()}" if step == 0 else ""
        return f"{said} The new token gets id {merge.id}{reason}."

    def _count_by_word(self, step: int) -> str:
        """Write a pair's count as a sum over the chunks that hold it, or the three with most."""
        if self.trace.log.settings.split.kind == "none" and not self.pages.weights:
            return ""
        shares = self.trace.log.count_by_chunk(step)
        if len(shares) == 1:
            return f", in {word(shares[0][0])}"
        named = shares if len(shares) <= _CHUNKS_NAMED else heapq.nlargest(3, shares, itemgetter(1))
        terms = [f"{count:,} in {word(chunk)}" for chunk, count in named]
        if others := len(shares) - len(named):
            rest = self.trace.steps[step].count - sum(count for _, count in named)
            noun = "words" if self.pages.weights else "chunks"
            terms.append(f"{rest:,} in {others:,} other {noun}")
        return f" = {' + '.join(terms)}"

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

    def _why_it_stopped(self) -> str:
        """Say why training ended, what it gained, and which setting would let it go on."""
        log, advice = self.trace.log, ""
        match self.trace.stop_reason:
            case StopReason.REACHED:
                reason = "that is the number asked for."
                advice = " Raise the number in Settings to go on."
            case StopReason.MIN_COUNT:
                reason = f"no pair occurs {times(log.settings.min_count)}."
                advice = " Add text, or lower the minimum count in Settings, to go on."
            case StopReason.NO_PAIRS:
                asked = log.settings.merges
                rest = f" for the rest of the {asked:,} asked for" if asked else ""
                left = f"no pair is left{rest}" if self.total else "there is no pair to merge"
                reason = f"every chunk is one token, so {left}."
            case StopReason.VOCABULARY_FULL:
                size = limits.megabytes(limits.VOCABULARY_BYTES)
                reason = f"the tokens add up to {size}, the limit for a vocabulary."
        if self.total:
            now = counted(log.corpus_tokens(self.total), "token")
            reason += f" The text takes {now}, down from {log.lengths[0]:,}."
        return self._stopped(reason, advice)


class WordPieceRun(Run):
    """BPE's steps, with scores where that has counts."""

    trace: WordPieceTrace
    wording = Run.wording._replace(
        candidates="Highest scores",
        question="Which pair has the highest score: its count over its two tokens' counts?",
        verb=" scores ",
        survey="<strong>Score</strong> every pair: its count ÷ (left's count × right's count).",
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
        bars = [Candidate(p.pair, fraction(p.score), float(p.score), p.score == top) for p in shown]
        bars[shown.index(frequent)].mark = "most frequent"
        return choosing(bars, shown.index(chosen) if chosen else None)

    def _why(self, step: int, bars: list[Candidate]) -> str:
        """Work out the next merge's score, and say why the most frequent pair is not the one."""
        log, chosen = self.trace.log, self._chosen(step)
        said = f"Next: {self.change(step + 1)[1]}. Its score, count ÷ (left's count × right's "
        said += f"count), is {_quotient(chosen)} = <strong>{fraction(chosen.score)}</strong>."
        said += self._how_chosen(step, bars, "pair", TIE_RULES[log.settings.ties].winner)
        frequent = log.most_frequent[step]
        if frequent and frequent.together > chosen.together and frequent.score < chosen.score:
            said += f" The most frequent pair, {joined(frequent.pair)}, loses because its tokens "
            said += f"are common: {_quotient(frequent)} = {fraction(frequent.score)}."
        return said


def fraction(score: Fraction) -> str:
    """Write a score as a fraction in its lowest terms.

    >>> fraction(Fraction(10, 2400)), fraction(Fraction(1))
    ('1/240', '1')
    """
    return f"{score.numerator:,}/{score.denominator:,}" if score < 1 else "1"


def _quotient(pair: Scored) -> str:
    return f"{pair.together:,} ÷ ({pair.left_count:,} × {pair.right_count:,})"


class UnigramRun(AnyRun):
    """Each step prices every piece, and removes the cheapest. A piece keeps its first id."""

    trace: UnigramTrace
    wording = Wording(
        steps="removals",
        step="removal",
        curve="loss",
        candidates="Cost of removing",
        history="Removed so far",
        pick="click one to remove it",
        question="Which piece can go with the least rise in the loss?",
        verb=" costs ",
        survey="<strong>Price</strong> every piece: how much would the loss rise without it?",
        result="<strong>Remove</strong> the piece, and cut the words again. ",
    )
    code = main_loop(
        plain_unigram.train,
        {"removal_costs(": "survey", "min(": "choice", "del ": "result", ".append(": "result"},
    )

    def __init__(self, trace: UnigramTrace, source: Corpus | None) -> None:
        """Spell the words in characters that never merge. Each step's cuts are laid on those."""
        words, alphabet = tuple(trace.log.words), trace.tokenizer(0).alphabet
        symbols, starts = end_to_end(map(alphabet.symbols, words))
        gaps = array("i", [NEVER]) * len(symbols)
        record = Record(alphabet, words, starts, array("i", symbols), gaps, ())
        super().__init__(trace, source, record)
        self.pages = replace(self.pages, recuts={text: self._recuts(text) for text in words})
        self._recutting = [number for number, s in enumerate(trace.steps, 1) if s.recut]

    def _recuts(self, text: str) -> list[Recut]:
        """List the pieces that a word gains, each with its step and the bytes that it covers."""
        log, recuts, before = self.trace.log, list[Recut](), list[tuple[int, int]]()
        for step, cut in log.cuts.get(text, ()):
            spans = list(pairwise([0, *accumulate(len(log.pieces[id].encode()) for id in cut)]))
            pieces = zip(spans, cut, strict=True)
            recuts += [Recut(step, *span, id) for span, id in pieces if span not in before]
            before = spans
        return recuts

    def legend(self) -> Legend:
        return Legend(self.trace.tokenizer(0))

    def frame(self, step: int) -> Frame:
        bars, sizes = self._candidates(step), self._sizes(step)
        if step == self.total:
            return Frame(self._why_it_stopped(), bars, sizes)
        return Frame(self._why(step, bars), bars, sizes, idle=not self.trace.steps[step].recut)

    def change(self, step: int) -> tuple[str, str]:
        return f"removal {step:,}", token(self.trace.steps[step - 1].id)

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
            bars.append(Candidate([id], _amount(cost), cost, cost == costs[ids[0]], mark))
        return choosing(bars, ids.index(removal.id) if removal else None)

    def _why(self, step: int, bars: list[Candidate]) -> str:
        """Say what the next removal costs, which words it cuts anew, and what the loss becomes."""
        trace, removal = self.trace, self.trace.steps[step]
        said = f"Next: remove {token(removal.id)}. "
        said += f"That costs <strong>{_amount(removal.cost)}</strong>{self._working(step)}."
        said += self._how_chosen(step, bars, "piece", "comes first in the vocabulary")
        said += self._new_cuts(step)
        before, after = (f"{trace.loss(k):,.2f}" for k in (step, step + 1))
        said += f" The rest share its probability, and the loss goes from {before} to {after}."
        later = self._recutting[bisect_right(self._recutting, step) :]
        if later and later[0] > step + _QUIET_STEPS:
            said += f" No cut changes until removal {later[0]:,}.<advice> Play goes there.</advice>"
        return said

    def _working(self, step: int) -> str:
        """Write a cost as a sum over the words that use the piece, the dearest first."""
        log, terms = self.trace.log, []
        for text, detour in log.detours[step].items():
            without = -log.log_probability(detour, step)
            now, count = -log.log_probability(log.cut(text, step), step), log.words[text]
            term = f"{count:,} × ({without:.3f} − {now:.3f}) in {word(text)}"
            terms.append((count * (without - now), term))
        if not self.trace.steps[step].cost:
            return ": other cuts are just as probable" if terms else ": no word's best cut has it"
        terms.sort(reverse=True)
        said = " + ".join(term for _, term in terms[:_WORDS_NAMED])
        if rest := [cost for cost, _ in terms[_WORDS_NAMED:]]:
            said += f" + {sum(rest):,.2f} in {counted(len(rest), 'other word')}"
        return f" = {said}: a word's count × (its loss without the piece − its loss now)"

    def _new_cuts(self, step: int) -> str:
        """Show how a few words are cut after the next removal, first those that used the piece."""
        log, recut, named = self.trace.log, self.trace.steps[step].recut, []
        for text in sorted(recut, key=lambda text: text not in log.detours[step])[:_WORDS_NAMED]:
            cut = log.cut(text, step + 1)
            pieces = "".join(map(token, cut[:_PIECES_DRAWN])) + "…" * (len(cut) > _PIECES_DRAWN)
            named.append(f"{word(text)} becomes {pieces}")
        in_all = f" ({len(recut):,} words are cut anew)" if len(recut) > _WORDS_NAMED else ""
        return f" {', and '.join(named)}{in_all}." if named else ""

    def _why_it_stopped(self) -> str:
        log, size = self.trace.log, f"{self.trace.log.vocabulary_size(self.total):,} tokens"
        if not log.standings[-1].extremes:
            return self._stopped("only single characters are left, and they always stay.")
        asked = "" if log.settings.vocab_size is None else ", no more than were asked for"
        advice = " Ask for a smaller one in Settings to go on."
        return self._stopped(f"the vocabulary is down to {size}{asked}.", advice)


def _amount(cost: float) -> str:
    """Write a rise in the loss, so that only a cost of nothing reads as 0.

    >>> _amount(0.0), _amount(23.5138), _amount(0.00123)
    ('0', '23.51', '0.0012')
    """
    return f"{cost:,.2f}" if cost >= 0.01 else f"{cost:.2g}"


def lay_out(trace: AnyTrace, source: Corpus | None = None) -> AnyRun:
    """Make a finished trace ready to be drawn, by the class for its algorithm."""
    runs: dict[str, Callable[..., AnyRun]]
    runs = {"bpe": Run, "wordpiece": WordPieceRun, "unigram": UnigramRun}
    return runs[trace.log.settings.algorithm](trace, source)


@overload
def make_run(source: Corpus, settings: Settings, progress: Progress = ...) -> Run: ...
@overload
def make_run(source: Corpus, settings: AnySettings, progress: Progress = ...) -> AnyRun: ...
@effort(source=lambda given: algorithms.ALGORITHMS[given["settings"].algorithm].slowness)
def make_run(source: Corpus, settings: AnySettings, progress: Progress = silent) -> AnyRun:
    """Train within the app's limits, and return the trace together with the text to draw."""
    return lay_out(algorithms.train(source, settings, progress, limits.APP), source)
