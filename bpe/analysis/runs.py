"""Training runs on one corpus, side by side: two that differ in a setting, or three algorithms."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import pairwise, product, zip_longest
from typing import Literal, NamedTuple

import pandas as pd

from bpe import limits
from bpe.analysis import plotting
from bpe.analysis.counts import pair_history
from bpe.analysis.report import STOPPED_AT, Report
from bpe.display.labels import pair_label
from bpe.display.run import Corpus, as_corpus
from bpe.display.sentences import counted, percent, times
from bpe.engine.pipeline.pretokenizer import PreTokenizer
from bpe.engine.pipeline.specials import numbered
from bpe.engine.pipeline.splits import SPLIT_NAMES, as_split
from bpe.engine.tokenizer import Tokenizer
from bpe.engine.training.algorithms import ALGORITHMS, Algorithm
from bpe.engine.training.corpus import count
from bpe.engine.training.extending import with_split
from bpe.engine.training.ranking import TIE_RULES
from bpe.engine.training.settings import ALPHABETS, Settings
from bpe.engine.training.trace import Step, Trace
from bpe.engine.work import Progress, effort, silent
from bpe.errors import BPEError

Varied = Literal["ties", "split", "alphabet", "algorithm"]  # the setting in which two runs differ

_CAUSES = {
    "split": "only pairs inside a chunk count, and the two splits cut the text differently",
    "alphabet": "a character of several bytes is one symbol in one run and several in the other",
}


class Overlap(NamedTuple):
    """The ids of the tokens that two runs learned, divided by which of the runs has them."""

    shared: list[int]  # ids in the first run
    only_first: list[int]
    only_second: list[int]  # ids in the second run


def alternatives(settings: Settings, varied: Varied) -> list[str]:
    """List the values that the varied setting could take, starting with the one that it has."""
    split = settings.pretokenizer.only_split  # a base may have stages that training does not offer
    own, options = {
        "ties": (settings.ties, tuple(TIE_RULES)),
        "split": (split.kind if split else "its own", SPLIT_NAMES),
        "alphabet": (settings.alphabet, ALPHABETS),
    }[varied]
    return list(dict.fromkeys([own, *options]))


def second_settings(first: Trace, varied: Varied, choice: str) -> Settings:
    """Copy the first run's settings with one changed, allowing both the same number of merges."""
    settings = first.log.settings
    if settings.vocab_size is not None:
        merges = settings.vocab_size - first.log.vocabulary_size(0)
        settings = replace(settings, merges=merges, vocab_size=None)
    if varied == "ties":
        return replace(settings, ties=choice)
    if varied == "split":
        base = None if settings.base is None else with_split(settings.base, as_split(choice))
        return replace(settings, split=as_split(choice), base=base)
    if settings.base is not None:
        raise BPEError(
            "Training goes on from another tokenizer, whose own tokens are the alphabet. Change "
            "something else, or start from single bytes in Settings."
        )
    # An id means another token in another alphabet, so the picks go by their bytes.
    picks = tuple(
        (s.left, s.right) if s.picked else None for s in first.steps[: len(settings.picks)]
    )
    return replace(settings, alphabet="bytes" if choice == "bytes" else "characters", picks=picks)


def first_difference(first: Trace, second: Trace) -> int | None:
    """Count the merges that two runs share before they differ. Give None if they never do."""
    for k, (a, b) in enumerate(zip_longest(first.steps, second.steps)):
        if a is None or b is None or (a.left, a.right) != (b.left, b.right):
            return k
    return None


def reason(first: Trace, second: Trace, varied: Varied) -> str:
    """Say at which merge two runs first differ, and why."""
    k = first_difference(first, second)
    if k is None:
        return f"Both runs make the same {counted(len(first.steps), 'merge')} in the same order."
    for name, trace in (("A", first), ("B", second)):
        if k == len(trace.steps):
            limit = STOPPED_AT[trace.stop_reason]
            return f"The runs agree for {counted(k, 'merge')}. Then run {name} stops, at {limit}."
    a, b = first.steps[k], second.steps[k]
    start = f"The runs part at merge {k + 1:,}: A takes “{_name(a)}” and B takes “{_name(b)}”."
    if a.picked or b.picked:
        return f"{start} A's merge was picked by hand, and is not possible in run B."
    tie = f"{start} Both occur {times(a.count)}, so the tie rule decides"
    if varied == "ties":
        rules = [TIE_RULES[trace.log.settings.ties].winner for trace in (first, second)]
        return f"{tie}: of the {a.tied:,} tied pairs, A's {rules[0]} and B's {rules[1]}."
    for step, own, other, trace in ((b, "B", "A", first), (a, "A", "B", second)):
        if (elsewhere := _count_in(trace, step, k)) != step.count:
            return (
                f"{start} “{_name(step)}” occurs {times(step.count)} in {own} but "
                f"{times(elsewhere)} in {other}, because {_CAUSES[varied]}."
            )
    return f"{tie}, and the other {varied} puts the tied pairs in another order."


def merges(first: Trace, second: Trace, start: int = 0, end: int | None = None) -> pd.DataFrame:
    """List two runs' merges side by side, and mark the rows in which they differ."""
    rows = []
    for k, steps in enumerate(zip_longest(first.steps[start:end], second.steps[start:end]), start):
        cells = [cell for s in steps for cell in ((_name(s), s.count) if s else ("", None))]
        same = len({(s.left, s.right) if s else None for s in steps}) == 1
        rows.append((k + 1, *cells, "same" if same else "differs"))
    columns = ["merge", "run A", "count in A", "run B", "count in B", "agreement"]
    return pd.DataFrame(rows, columns=columns).astype({columns[2]: "Int64", columns[4]: "Int64"})


def overlap(first: Trace, second: Trace) -> Overlap:
    """Find which learned tokens two runs share.

    A token is shared if the other run has it at all, even in its alphabet: "é" has to be learned
    from bytes, but is there from the start among characters.
    """
    in_first, in_second = set(first.log.tokens), set(second.log.tokens)
    return Overlap(
        [step.id for step in first.steps if first.log.tokens[step.id] in in_second],
        [step.id for step in first.steps if first.log.tokens[step.id] not in in_second],
        [step.id for step in second.steps if second.log.tokens[step.id] not in in_first],
    )


def shares(first: Trace, second: Trace, tokens: Overlap) -> Report:
    """Count the shared tokens, and compare how short each run makes the corpus."""
    names, sizes = ["in both", "only in A", "only in B"], list(map(len, tokens))
    a, b = (trace.log.corpus_tokens(len(trace.steps)) for trace in (first, second))
    share = len(tokens.shared) / max(len(first.steps), 1)
    return Report(
        pd.DataFrame({"learned tokens": names, "count": sizes}),
        f"Run B also has {len(tokens.shared):,} of the {counted(len(first.steps), 'token')} that A "
        f"learned ({percent(share)}); the corpus ends as {counted(a, 'token')} under A and {b:,} "
        "under B.",
        plotting.bars(names, {"": sizes}, "learned tokens"),
    )


def _name(step: Step) -> str:
    return pair_label(step.left, step.right)


def _count_in(trace: Trace, step: Step, k: int) -> int:
    """Count how often another run's pair occurs in this run after k merges."""
    known = list(enumerate(trace.log.tokens))
    # Two tokens are spelled alike if the text itself holds the end-of-word marker.
    lefts = [id for id, token in known if token == step.left]
    rights = [id for id, token in known if token == step.right]
    return max((int(pair_history(trace, pair)[k]) for pair in product(lefts, rights)), default=0)


# BPE, WordPiece and Unigram, trained on the same words to the same vocabulary size.

Counts = tuple[tuple[str, int], ...]

_WHITESPACE = as_split("whitespace")
_CHARACTERS_A_PIECE = 6  # of the distinct words, for each piece learned at the usual size
_FEWEST_LEARNED, _MOST_LEARNED = 3, 200
_SENTENCE = "The waiters paint another gate in the rain"
_BLENDED = 6  # words that a new text is made of


@dataclass(frozen=True)
class SharedWords:
    """The words of a corpus that all three algorithms learn from."""

    counts: Counts
    left_out: int  # distinct words, for which Unigram's limits leave no room

    @property
    def smallest_size(self) -> int:
        """The smallest vocabulary that all three can have, which is WordPiece's alphabet."""
        first = {word[0] for word, _ in self.counts}
        return len(first) + len({c for word, _ in self.counts for c in word[1:]}) + 1

    @property
    def usual_size(self) -> int:
        """A vocabulary size at which each has learned something, and none has learned it all."""
        learned = sum(len(word) for word, _ in self.counts) // _CHARACTERS_A_PIECE
        size = self.smallest_size + min(max(learned, _FEWEST_LEARNED), _MOST_LEARNED)
        return min(size, limits.UNIGRAM_VOCABULARY)

    def new_text(self) -> str:
        """Give a sentence if the words have its letters, or else join halves of frequent words.

        >>> SharedWords((("lower", 2), ("newest", 6), ("widest", 3)), 0).new_text()
        'newest wider'
        """
        if set(_SENTENCE) <= set(" ".join(word for word, _ in self.counts)):
            return _SENTENCE
        longer = Counter({word: times for word, times in self.counts if len(word) > 2})
        words = [word for word, _ in longer.most_common(_BLENDED)]
        return " ".join(a[: (len(a) + 1) // 2] + b[(len(b) + 1) // 2 :] for a, b in pairwise(words))


@effort(source=0.3)
def shared_words(source: Corpus, specials: tuple[str, ...]) -> SharedWords:
    """Cut a corpus at whitespace, and keep as many of its most frequent words as Unigram takes.

    A very long word, such as a line of Chinese, is cut into parts, as Unigram would cut it.
    """
    cutter = PreTokenizer((_WHITESPACE,), numbered(specials, 0))
    chunks, words = count(as_corpus(source), cutter, limits.APP).chunks, Counter[str]()
    for chunk, weight in chunks.items():  # a word in a table can hold spaces
        for word in re.findall(rf"\S{{1,{limits.UNIGRAM_WORD}}}", chunk):
            words[word] += weight
    kept, room = set(), limits.UNIGRAM_CHARACTERS
    for word, _ in words.most_common():
        if len(word) <= room:
            kept.add(word)
            room -= len(word)
    counts = tuple((word, times) for word, times in words.items() if word in kept)
    found = SharedWords(counts, len(words) - len(kept))
    if not counts:
        raise BPEError("The corpus has no words. Choose another, or type one on the Train page.")
    if found.smallest_size > limits.UNIGRAM_VOCABULARY:
        raise BPEError(
            f"WordPiece needs {found.smallest_size:,} tokens for this corpus's characters alone, "
            f"and Unigram's limit is {limits.UNIGRAM_VOCABULARY:,}. Use less text."
        )
    return found


@effort(counts=20)
def train_all(
    counts: Counts, size: int, ties: str, progress: Progress = silent
) -> dict[Algorithm, Tokenizer]:
    """Train each algorithm from single characters, to the same vocabulary size."""
    options = {"vocab_size": size, "split": _WHITESPACE, "alphabet": "characters", "ties": ties}
    tokenizers = {}
    for name, method in ALGORITHMS.items():
        settings = method.settings_from(True, options)
        corpus = count(dict(counts), settings.pretokenizer, limits.APP)
        tokenizers[name] = method.train(corpus, settings, progress, limits.APP).tokenizer()
    return tokenizers


def learned(tokenizer: Tokenizer) -> list[int]:
    """List the tokens of more than one character, in the order of their ids."""
    given = tokenizer.alphabet.symbol_ids | tokenizer.special_ids
    return [id for id in tokenizer.vocabulary if id not in given]


def compression(counts: Counts, tokenizers: Mapping[Algorithm, Tokenizer]) -> Report:
    """Encode the training words with each tokenizer, and compare the lengths."""
    size = sum(times * len(word.encode()) for word, times in counts)
    rows = []
    for name, tokenizer in tokenizers.items():
        title = ALGORITHMS[name].title
        tokens = sum(times * len(tokenizer.model.encode(word)) for word, times in counts)
        rows.append((title, len(tokenizer), len(learned(tokenizer)), tokens, size / tokens))
    columns = ["algorithm", "vocabulary size", "pieces learned", "tokens", "bytes per token"]
    table = pd.DataFrame(rows, columns=columns)
    fewest, most = table["tokens"].min(), table["tokens"].max()
    if fewest == most:
        return Report(table, f"All three cut the training words into {fewest:,} tokens.")
    best, worst = (" and ".join(table["algorithm"][table["tokens"] == n]) for n in (fewest, most))
    said = f"The training words take {fewest:,} tokens with {best}, and {most:,} with {worst}."
    last = table.iloc[int(table["tokens"].argmax())]
    if last["pieces learned"] < table["pieces learned"].max():
        said += (
            f" {last['algorithm']} starts from more tokens, so it has learned "
            f"{last['pieces learned']:,} where another has {table['pieces learned'].max():,}."
        )
    return Report(table, said)
