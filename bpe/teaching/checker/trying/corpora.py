"""The assignment's corpus, as each of the trainers in `trials` would read it."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property, lru_cache

import regex

from bpe import limits
from bpe.display.run import Corpus
from bpe.engine.models.alphabet import new_alphabet
from bpe.engine.pipeline.specials import special_names
from bpe.engine.pipeline.splits import as_split
from bpe.engine.training import corpus, trainer
from bpe.engine.training.settings import Settings
from bpe.errors import BPEError, quoted, valid_text
from bpe.teaching.checker.assignment import BETWEEN_TEXTS, Assignment
from bpe.teaching.checker.reading.spellings import Spelled
from bpe.teaching.checker.trying.trainers import Trainer
from bpe.teaching.checker.trying.trials import SLIPS, TABLE, Splitting, Trial

_LOOKS_SPECIAL = re.compile(r"<\|\w{1,40}\|>")
_KEPT = 4 * limits.MB  # of text, in all the versions of the corpus that are kept for the next list


class Corpora:
    """Cuts and spells one corpus in many ways, and keeps the results for the next submission."""

    def __init__(self, assignment: Assignment) -> None:
        given = assignment.corpus
        self.assignment = assignment
        self.table = None if isinstance(given, str) else dict(given)
        self.text = valid_text(given if isinstance(given, str) else " ".join(dict(given)))
        if not self.text.replace(BETWEEN_TEXTS, "").strip():
            raise BPEError("There is no corpus. Give the text that the merges were learned from.")
        if len(self.text.encode()) > limits.CHECKED_CORPUS:
            raise BPEError(
                f"This corpus is over {limits.megabytes(limits.CHECKED_CORPUS)}, the limit for a "
                "check. Set a part of it: a fault shows on a small corpus too."
            )
        found = [] if assignment.specials == () else _LOOKS_SPECIAL.findall(self.text)
        self.specials = special_names([*(assignment.specials or ()), *found])
        self._separators = self.specials
        if BETWEEN_TEXTS in self.text:
            self._separators += (BETWEEN_TEXTS,)
        kept = max(4, _KEPT // (len(self.text) + 2_000))
        self._chunks = lru_cache(kept)(self._cut)
        self._correct_trainer = lru_cache(kept)(self._spell)
        self.trainer = lru_cache(4 * kept)(self._with_habits)  # most of these share their tables
        self.digest = lru_cache(None)(self._digest)

    def slips(self) -> list[str]:
        """Name the faults that could change anything on this corpus."""
        has_special = any(name in self.text for name in self.specials)
        applies = {
            "joined": bool(self._running_text),
            "spaced": bool(self._running_text) and self.table is not None,
            "special-as-text": has_special,
            "special-deleted": has_special,
            "lower-case": self.text != self.text.lower(),
            "line-ends": "\r\n" in self.text,
        }
        return [name for name in SLIPS if applies.get(name, True)]

    def for_engine(self, trial: Trial, ties: str, merges: int) -> tuple[Corpus, Settings]:
        """Return the corpus and the settings with which the real trainer does as a trial does."""
        source, split = self.assignment.corpus, trial.splitting.split
        if split is None and self.table is None:  # the engine drops nothing but whitespace
            source = tuple(self._chunks(trial.splitting, "").items())
        return source, Settings(
            merges=merges,
            split=split or as_split("whitespace"),
            alphabet=trial.alphabet,
            end_of_word=trial.marker,
            attach_end=trial.attach,
            ties=ties,
            specials=self._separators,
            picks=self.assignment.picks,
        )

    def engine_merges(self, trial: Trial, ties: str, merges: int) -> tuple[Spelled, ...]:
        """Train with the real trainer, and return its merges."""
        source, settings = self.for_engine(trial, ties, merges)
        given = source if isinstance(source, str) else dict(source)
        trace = trainer.train(corpus.count(given, settings.pretokenizer, _UNLIMITED), settings)
        return tuple((step.left, step.right) for step in trace.steps)

    def _digest(self, splitting: Splitting, misreading: str) -> bytes:
        """Identify the chunks that a split gives, since many splits cut a plain text alike."""
        return hashlib.sha256(repr(self._chunks(splitting, misreading)).encode()).digest()

    def _with_habits(self, trial: Trial) -> Trainer:
        """Return a trial's trainer before its first merge. It is shared, so copy it to merge."""
        start = self._correct_trainer(replace(trial, slip=""), trial.misreading)
        return start.with_habits(trial.habits)

    def _spell(self, trial: Trial, misreading: str) -> Trainer:
        counts, marker = dict(self._chunks(trial.splitting, misreading)), trial.marker
        if misreading == "marker-spelled":
            counts, marker = {f"{chunk}{marker}": n for chunk, n in counts.items()}, None
        alphabet = new_alphabet(trial.alphabet, counts, marker, trial.attach)
        symbols = [token for _, token in sorted(alphabet.tokens().items())]
        spelled = {chunk: "".join(map(chr, alphabet.symbols(chunk))) for chunk in counts}
        if misreading == "joined":
            words = (stretch.split() for stretch in self._stretches(self._running_text))
            return Trainer([("".join(spelled[word] for word in run), 1) for run in words], symbols)
        end = -1 if misreading == "shortened" else None
        return Trainer([(spelled[chunk][:end], n) for chunk, n in counts.items()], symbols)

    def _cut(self, splitting: Splitting, misreading: str) -> dict[str, int]:
        """Return the distinct chunks, in the order first seen, with how often each occurs."""
        if misreading in ("marker-spelled", "shortened"):
            return self._chunks(splitting, "")
        if misreading == "unweighted":
            return dict.fromkeys(self._chunks(splitting, ""), 1)
        texts = self.table or {self.text: 1}
        if misreading in ("joined", "spaced"):
            texts = {self._running_text: 1}
        counts: Counter[str] = Counter()
        for text, weight in texts.items():
            for stretch in self._as_read(text, misreading):
                chunks = stretch.split() if misreading == "joined" else _chunks(splitting, stretch)
                for chunk, times in Counter(chunks).items():
                    counts[chunk] += times * weight
        return dict(counts)

    def _as_read(self, text: str, misreading: str) -> Iterable[str]:
        """Return the stretches between special tokens, as a program with this fault gets them."""
        if misreading == "special-as-text":
            return text.split(BETWEEN_TEXTS)
        if misreading == "special-deleted":
            return ["".join(self._stretches(part)) for part in text.split(BETWEEN_TEXTS)]
        if misreading == "line-ends":
            text = text.replace("\r\n", "\n")
        stretches = self._stretches(text)
        return map(str.lower, stretches) if misreading == "lower-case" else stretches

    def _stretches(self, text: str) -> list[str]:
        return self._any_special.split(text)

    @cached_property
    def _any_special(self) -> re.Pattern[str]:
        present = sorted((name for name in self._separators if name in self.text), key=len)
        return re.compile("|".join(map(re.escape, reversed(present))) or "(?!)")

    @cached_property
    def _running_text(self) -> str:
        """The text, or a table written out if it is small enough."""
        if self.table is None:
            return self.text
        if sum((len(word) + 1) * count for word, count in self.table.items()) > limits.TYPED_TEXT:
            return ""
        return " ".join(word for word, count in self.table.items() for _ in range(count))


_UNLIMITED = replace(limits.LIBRARY, distinct_chunks=2 * limits.CHECKED_CORPUS)


def _chunks(splitting: Splitting, text: str) -> Iterator[str]:
    """Cut a text that holds no special token."""
    if splitting == TABLE:
        yield from filter(None, [text])
    elif split := splitting.split:
        yield from (part for part in split.parts(text) if not split.drops(part))
    elif splitting.is_ours:  # students use `re`, whose \w differs from that of `regex`
        yield from (splitting.prefix + word for word in re.findall(splitting.words, text))
    else:
        try:
            found = regex.finditer(splitting.words, text, timeout=limits.pattern_seconds(len(text)))
            yield from (match[0] for match in found if match[0])
        except TimeoutError:
            raise BPEError(f"The pattern {quoted(splitting.words)} takes too long.") from None
