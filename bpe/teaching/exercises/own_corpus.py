"""The five exercises of a worksheet, on a corpus that the teacher gives.

All five share that one corpus. So the later ones build on the merges of exercise 2, and do not
print them: that would give its answer away.
"""

from dataclasses import replace
from itertools import islice, permutations

from bpe.engine.pipeline.splits import as_split
from bpe.engine.training.settings import Settings
from bpe.errors import BPEError, quoted
from bpe.formats.word_counts import read_word_table
from bpe.teaching.exercises.exercises import Dice, Exercise, Level

MERGES: dict[Level, int] = {"easy": 3, "medium": 4, "hard": 5}
MOST_SYMBOLS = 300  # that a person can count by hand, and that fit on the page
_WORDS_TRIED = 400


def exercises(
    corpus: str, has_counts: bool, word: str, seed: int, level: Level
) -> tuple[Exercise, ...]:
    """Make the exercises. `word` is the one to encode, or "" to have one made up."""
    base = _on(corpus, has_counts, level)
    dice = Dice(f"{seed} {level} own corpus")
    counts = base.run.trace.log.pair_counts(0)
    # The most frequent pair is the first merge, so counting it would be asked twice.
    ranked = sorted(counts, key=counts.__getitem__, reverse=True)
    to_count = dice.pick(ranked[1:4] or ranked)
    to_encode, to_decode = _new_words(base, dice)
    if word:
        to_encode = _checked(base, word)
    return (
        replace(base, kind="count", settings=replace(base.settings, merges=0), pair=to_count),
        base,
        replace(base, kind="encode", word=to_encode),
        replace(base, kind="decode", word=to_decode),
        replace(base, kind="ratio"),
    )


def _on(corpus: str, has_counts: bool, level: Level) -> Exercise:
    """Make the exercise of choosing merges: over a text's bytes, or over a table's characters."""
    if not corpus.strip():
        raise BPEError("Type a short corpus, and the worksheet is made from it.")
    too_long = BPEError(
        f"This corpus has over {MOST_SYMBOLS} symbols, too many to count by hand. Shorten it."
    )
    if len(corpus) > 10 * MOST_SYMBOLS:
        raise too_long
    settings = Settings(merges=MERGES[level])
    base = Exercise("merge", level, corpus.strip(), settings)
    if has_counts:
        table = read_word_table(corpus)
        settings = replace(
            settings,
            split=as_split("whitespace"),
            alphabet="characters",
            end_of_word=table.end_of_word,
            attach_end=bool(table.attach_end),
        )
        base = Exercise("merge", level, tuple(table.counts.items()), settings)
    if sum(len(ids) for ids, _ in base.rows(0)) > MOST_SYMBOLS:
        raise too_long
    if base.merges < MERGES[level]:
        raise BPEError(f"This corpus is too short for {MERGES[level]} merges. Add a few words.")
    return base


def _new_words(base: Exercise, dice: Dice) -> tuple[str, str]:
    """Make up two words from the halves of the corpus's own, such that many merges apply."""
    source = base.source
    words = source.split() if isinstance(source, str) else [word for word, _ in source]
    words = list(dict.fromkeys([word for word in words if word.isalpha()] or words))
    spliced = (
        first[: (len(first) + 1) // 2 + extra] + second[len(second) // 2 :]
        for first, second in permutations(dice.shuffled(words), 2)
        for extra in (0, 1)
    )
    made_up = dict.fromkeys(islice(spliced, _WORDS_TRIED))

    def merit(word: str) -> tuple[bool, bool, int, int]:
        found = base.tokenizer.explain(word)
        return len(found.ids) > 1, word not in words, min(len(found.events), 3), -len(word)

    usable = [word for word in dict.fromkeys([*made_up, *words]) if _is_spellable(base, word)]
    best = sorted(usable or words, key=merit, reverse=True)
    return best[0], best[min(1, len(best) - 1)]


def _is_spellable(base: Exercise, word: str) -> bool:
    return not base.tokenizer.special_ids.intersection(base.tokenizer.encode(word))


def _checked(base: Exercise, word: str) -> str:
    if len(word) > 40 or len(base.settings.split.parts(word)) != 1:
        raise BPEError(f"{quoted(word)} is not one short word. Give one, or leave the box empty.")
    if not _is_spellable(base, word):
        raise BPEError(f"{quoted(word)} has a character that the corpus lacks. Choose another.")
    return word
