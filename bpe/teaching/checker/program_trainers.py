"""Testing a student's `train(text, merges)` against `bpe.reference`.

Where the assignment leaves a setting open, each way to fill it is right. The ways that disagree
with the student are dropped text by text, and the trainer passes if one is left at the end.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import islice, product
from typing import Any, NamedTuple

from bpe import reference
from bpe.display.labels import pair_label
from bpe.display.run import Run, make_run
from bpe.display.sentences import counted
from bpe.engine.models.alphabet import new_alphabet
from bpe.engine.pipeline.splits import as_split
from bpe.engine.training.ranking import TIE_RULES
from bpe.engine.training.settings import Settings
from bpe.formats.tokenizers.stand_ins import from_stand_ins
from bpe.formats.word_counts import MARKERS
from bpe.reference import Pair
from bpe.teaching.checker.assignment import Assignment
from bpe.teaching.checker.diagnosis import diagnose
from bpe.teaching.checker.documents import Submission
from bpe.teaching.checker.programs import (
    SHOWN,
    Failure,
    Program,
    Report,
    Watcher,
    WrongShapeError,
    first_difference,
    is_fair,
    likely,
    literal,
    shortened,
    shrink,
)
from bpe.teaching.checker.trainers import bench_for
from bpe.teaching.checker.trials import CAUSES, NO_SLIP, Splitting, Trial, choices, tie_rules
from bpe.teaching.exercises.exercises import Dice

Case = tuple[str, int]  # a text, and how many merges to ask for
Chunks = tuple[tuple[str, int], ...]  # the distinct chunks of a text, with their counts

_USUAL_SPECIAL = "<|endoftext|>"
_SCORED = 80  # the first cases, by which the nearest right trainer is found
_WITNESSES = 5  # failing cases that a cause must explain, besides the smallest


def check_trainer(train: Any, assignment: Assignment, watch: Watcher) -> Report:
    """Do the work of `bpe.check_trainer`."""
    bench_for(assignment)  # raises an error if a setting makes no sense
    program = Program(train, "train", _read, watch)

    def fails(way: Way, case: Case) -> bool:
        return way.fault(case[0], case[1], program(*case)) is not None

    ways = fitting = _ways(assignment, program("ab ab", 3))
    cases = list(_cases(ways[0], ways[-1].specials))
    for case in cases:
        if not (still := [way for way in fitting if not fails(way, case)]):
            break
        fitting = still
    else:
        settings = f"Settings: {fitting[0].title}."
        return Report(f"Your trainer is right on all {len(cases)} texts.", settings)

    way, result = fitting[0], program(*case)
    # An error, or no merge at all on the simplest text, says nothing about the student's settings.
    if not isinstance(result, Failure) and (result[0].merges or case != cases[0]):
        # A fault can rule out the student's real settings early, so ask which agree most often.
        sample = [*cases[:_SCORED], case]
        way = min(ways, key=lambda way: _distance(way, program, sample))
    text, most = next(one for one in cases if fails(way, one))
    text = shrink(text, lambda text: is_fair(text, way.specials) and fails(way, (text, most)))
    merges = next(n for n in [*range(1, most), most] if fails(way, (text, n)))
    report = _report(program, way, text, merges)
    failing = (one for one in cases[_SCORED:] if len(one[0]) < SHOWN and fails(way, one))
    witnesses = [(text, merges), *islice(failing, _WITNESSES)]
    return replace(report, cause=program.unsteady(text, merges) or _cause(program, way, witnesses))


def _distance(way: "Way", program: Program, cases: list[Case]) -> tuple[int, int]:
    """Count the cases whose merges are not this trainer's, and then those with any fault."""
    faults = [(case, fault) for case in cases if (fault := way.fault(*case, program(*case)))]
    alike = sum(isinstance(f, Learned) and f.merges == way.merges(*case) for case, f in faults)
    return len(faults) - alike, len(faults)


# The student's result.


class Learned(NamedTuple):
    """A student's merges and any vocabulary, with the tokens as bytes."""

    merges: list[Pair]
    vocabulary: dict[int, bytes] | None


def _read(result: Any) -> list[Learned]:
    """Read pairs of bytes, strings or ids, with or without a vocabulary.

    "Ġ" and "Ã" can be characters or stand for bytes, so there may be several readings.
    """
    pairs, vocabulary = result, None
    if isinstance(result, tuple | list) and len(result) == 2 and not _is_pairs(result):
        vocabulary, pairs = result if _is_pairs(result[1]) else result[::-1]
        vocabulary = _by_id(vocabulary)
    if not _is_pairs(pairs):
        raise WrongShapeError("pairs such as [(b'a', b'b')], or a vocabulary and such pairs")
    readings = []
    for spell in (str.encode, from_stand_ins, lambda token: token.encode("latin-1")):
        with suppress(UnicodeError):
            readings.append(_spelled(pairs, vocabulary, spell))
    if not readings:
        raise WrongShapeError("tokens that are bytes or whole characters")
    return readings


def _is_id(value: object) -> bool:
    return hasattr(value, "__index__")


def _is_token(value: object) -> bool:
    return isinstance(value, bytes | bytearray | str)


def _is_pairs(value: object) -> bool:
    return isinstance(value, list | tuple | Mapping) and all(
        isinstance(pair, tuple | list)
        and len(pair) == 2
        and all(_is_token(part) or _is_id(part) for part in pair)
        for pair in value
    )


def _by_id(vocabulary: object) -> dict[int, Any]:
    """Read a dictionary of ids and tokens, either way round, or a list of tokens."""
    if isinstance(vocabulary, list | tuple | set):
        vocabulary = dict(enumerate(vocabulary))
    if isinstance(vocabulary, Mapping):
        by_id = dict(
            (k, v) if _is_id(k) else (v, k) for k, v in vocabulary.items() if _is_id(k) or _is_id(v)
        )
        if len(by_id) == len(vocabulary) and all(map(_is_token, by_id.values())):
            return by_id
    raise WrongShapeError("a vocabulary with one id for each token, such as {0: b'\\x00', …}")


def _spelled(pairs: Any, given: dict[int, Any] | None, spell: Callable[[str], bytes]) -> Learned:
    def as_bytes(token: Any) -> bytes:
        if not _is_id(token):
            return spell(token) if isinstance(token, str) else bytes(token)
        if token not in by_id:
            raise WrongShapeError(f"pairs of ids that exist by then, and {token} does not")
        return by_id[token]

    vocabulary = None if given is None else {id: as_bytes(token) for id, token in given.items()}
    by_id = {byte: bytes([byte]) for byte in range(256)} | (vocabulary or {})
    merges = []
    for number, pair in enumerate(pairs):
        merges.append((as_bytes(pair[0]), as_bytes(pair[1])))
        made = pairs[pair] if isinstance(pairs, Mapping) else None  # minbpe keeps each new id there
        id = made if isinstance(made, int) and made > 255 else 256 + number
        by_id.setdefault(id, b"".join(merges[-1]))
    return Learned(merges, vocabulary)


# The right trainers.


class Way(NamedTuple):
    """One right trainer: the assignment's settings, with a choice for each that is open."""

    trial: Trial
    specials: tuple[str, ...]
    ties: str
    min_count: int

    @property
    def title(self) -> str:
        """The settings, in words."""
        trial = self.trial
        place = "in each last symbol" if trial.attach else "after each word"
        parts = [trial.alphabet, trial.splitting.title, trial.marker and f"{trial.marker} {place}"]
        parts.append(f"ties to the pair that {tie_rules()[self.ties].winner}")
        parts.append(f"special tokens: {', '.join(self.specials[:5]) or 'none'}")
        return "; ".join(filter(None, parts))

    def chunks(self, text: str) -> Chunks:
        """Cut a text, and count its chunks."""
        return _chunks(text, self.trial.splitting, self.specials)

    def merges(self, text: str, wanted: int) -> list[Pair]:
        """Train. Many ways cut a small text alike, and those share the work."""
        spelling = self.trial.alphabet, self.trial.marker, self.trial.attach
        return _learn(self.chunks(text), spelling, self.ties, self.min_count, wanted)

    def fault(
        self, text: str, wanted: int, result: list[Learned] | Failure
    ) -> Learned | Failure | None:
        """Return what is wrong: a failure, or the reading that comes nearest to being right."""
        if isinstance(result, Failure):
            return result
        ours = self.merges(text, wanted)
        if any(one.merges == ours and not self.vocabulary_fault(text, one) for one in result):
            return None
        return max(result, key=lambda one: first_difference(one.merges, ours))

    def vocabulary_fault(self, text: str, result: Learned) -> str:
        """Say what is wrong with a vocabulary. Which id a token has is the student's own choice."""
        if result.vocabulary is None:
            return ""
        unit, chunks = self.trial.alphabet, dict(self.chunks(text))
        alphabet = new_alphabet(unit, chunks, self.trial.marker, self.trial.attach)
        symbols = alphabet.tokens()
        used = {symbols[id] for chunk in chunks for id in alphabet.symbols(chunk)}
        needed = Counter(symbols.values() if unit == "bytes" else sorted(used))
        needed.update([*map(b"".join, result.merges), *map(str.encode, self.specials)])
        tokens = Counter(result.vocabulary.values())
        if missing := [token for token in needed if token not in tokens]:
            return f"The vocabulary lacks {missing[0]!r}."
        for token in tokens - needed:
            if token in needed:
                return f"The vocabulary has {token!r} twice."
            # An alphabet of characters may hold more than this text needs, and <unk> or [PAD].
            spare = re.fullmatch(r"(?s).?|<.*>|\[.*\]", token.decode(errors="replace"))
            if token not in symbols.values() and not (spare and unit == "characters"):
                return f"The vocabulary has {token!r}, which no merge makes."
        return ""

    def run(self, text: str, merges: int) -> Run:
        """Train with the engine, for the player. It lacks a few of the splits and tie rules."""
        split, is_known = self.trial.splitting.split, self.ties in TIE_RULES
        settings = Settings(
            merges=merges,
            split=split or as_split("whitespace"),
            alphabet=self.trial.alphabet,
            end_of_word=self.trial.marker,
            attach_end=self.trial.attach,
            ties=self.ties if is_known else "first-seen",
            min_count=self.min_count,
            specials=self.specials,
            picks=() if is_known else tuple(self.merges(text, merges)),
        )
        return make_run(text if split else self.chunks(text), settings)


def _ways(asked: Assignment, sample: list[Learned] | Failure) -> list[Way]:
    """List the right trainers, the most usual first. `sample` shows any end-of-word marker."""
    ends = [] if isinstance(sample, Failure) else [right for _, right in sample[0].merges]
    seen = next((m for m in MARKERS if any(end.endswith(m.encode()) for end in ends)), None)
    trials = choices(asked, seen if asked.end_of_word is None else None)
    ways = product(
        [trial for trial in trials if trial.slip == NO_SLIP],
        [(), (_USUAL_SPECIAL,)] if asked.specials is None else [asked.specials],
        [asked.ties] if asked.ties else tie_rules(),
    )
    return [Way(*way, asked.min_count) for way in ways]


@lru_cache(maxsize=3_000)
def _chunks(text: str, splitting: Splitting, specials: tuple[str, ...]) -> Chunks:
    longest_first = sorted(specials, key=len, reverse=True)
    documents = re.split("|".join(map(re.escape, longest_first)), text) if specials else [text]
    return tuple(Counter(c for part in documents for c in splitting.chunks(part) if c).items())


@lru_cache(maxsize=10_000)
def _learn(
    chunks: Chunks, spelling: tuple[Any, ...], ties: str, min_count: int, wanted: int
) -> list[Pair]:
    alphabet, key = new_alphabet(spelling[0], dict(chunks), *spelling[1:]), tie_rules()[ties].key
    tokens = [token for _, token in sorted(alphabet.tokens().items())]
    ids = {token: id for id, token in enumerate(tokens)}

    def choose(counts: Counter[Pair]) -> Pair | None:
        if (top := max(counts.values(), default=0)) < min_count:
            return None
        tied = {(ids[a], ids[b]): n for n, (a, b) in enumerate(counts) if counts[a, b] == top}
        left, right = (tokens[id] for id in max(tied, key=lambda p: key(p, tied[p], tokens)))
        ids[left + right] = len(tokens)
        tokens.append(left + right)
        return left, right

    corpus = {tuple(tokens[id] for id in alphabet.symbols(word)): n for word, n in chunks}
    return reference.learn(corpus, wanted, choose)


# The texts. In each of these, § stands for a special token.

_POINTED = (
    *("ab ab", "ab cd cd", "ab cd ef", "cd ab ef", "ef cd ab ab cd"),  # counts and ties
    *("abc abc ad ad", "ab ab abc az az", "low lower newest widest low newest newest"),
    *("aaa", "aaaa", "bc bc aaaa", "aaaaa bbb", "abab", "ababab cd cd", "aabaab", "banana bandana"),
    *("é", "éé èé", "猫猫 猫", "🙂🙃", "aé€🙂 aé€🙂", "e\u0301e\u0301 ª½"),  # many bytes
    *("ab\ncd\nab\n", "ab\r\ncd\r\n", "a\n\n\nb\n\n", "a\rb\r\r", "ab\tab\t\t"),  # line ends
    *("a   b    c", "  ab  ", "a \n b", "a\u00a0\u00a0b\u2028c"),  # runs of spaces
    *("a'sa'da'ma'ta'lla'vea'rea'ra'e", "IT'SO WE'LLO", "a!\r\n.\n\nb"),  # the splits' fine print
    *("12345 123 1a", "Ab aB AB", "a,, b!! (c)... a_b a-b", "a\0\0 ~~\x7f"),
    *("§", "a§b", "§ab", "ab§", "ab§§ab", "ab §ab§ ab", "<|ab|> <|§|>"),
    *("ab\n§\n\nab", "cd§ab§ab§ef"),  # documents
)
# Few letters make many ties, overlaps and pairs that a merge changes.
_LETTERS = (
    *("ab", "aab ", "abc", "abc ", "abcd ", "aaab c", "abcdefg  ", "abé €"),
    *("aB1'. ", "ab \n\r", "ab §", "a<|>§ ", "s't l\n"),
)
_BLOCK = 2**17  # a program that reads a file in blocks seldom takes larger ones


def _cases(usual: Way, specials: tuple[str, ...]) -> Iterator[Case]:
    """Yield the cases, the simple ones first. Most ask for more merges than there can be."""
    dice, names = Dice("trainers"), specials or (_USUAL_SPECIAL,)

    def word(letters: str, longest: int) -> str:
        return "".join(dice.pick(letters) for _ in range(1 + dice.below(longest)))

    def words(letters: str, distinct: int, count: int) -> str:
        known = [word(letters, 7) for _ in range(distinct)]
        return " ".join(dice.pick(known) for _ in range(count))

    def usable(texts: Iterable[str]) -> Iterator[str]:
        for text in texts:
            filled = re.sub("§", lambda _: dice.pick(names), text)
            if is_fair(filled := filled.replace(usual.trial.marker or "", ""), specials):
                yield filled

    made_up = [word(letters, 30) for letters in _LETTERS * 6]
    made_up += [words(letters, 2 + n % 6, 12) for n, letters in enumerate(_LETTERS * 4)]
    overlapping = [a + b for a in specials[:4] for b in specials[:4]]
    for text in usable([*_POINTED, *overlapping, *sorted(made_up, key=len)]):
        yield text, min(40, len(text.encode()) + 2)
    yield from (("abc abc de", merges) for merges in range(4))
    yield from [("a", 1), ("", 1)]
    yield words("aabcdeefghiost", 150, 400), 300  # more tokens than one byte can number
    yield "ab " * 256 + "cd " * 257 + "ef " * 2, 4  # and counts that it cannot hold
    # A cut at the edge of a block leaves half a word, whose pairs give merges of their own.
    size = _BLOCK // 10 if usual.trial.splitting.crosses_words else _BLOCK
    for unit in usable([" wéxyz", " wxy§"] if specials else [" wéxyz"]):
        yield unit * (size // len(unit) + 1), 12


# The report.


def _report(program: Program, way: Way, text: str, merges: int) -> Report:
    ours, fault = way.merges(text, merges), way.fault(text, merges, program(text, merges))
    headline = f"Your trainer fails on this text, asked for {counted(merges, 'merge')}."
    if len(text) > SHOWN:
        headline += f" It has {len(text):,} characters: does the program work in blocks?"
    if "\r" in text:
        headline += ' If it reads a file, does it give newline="", so that \\r is kept?'
    run = way.run(text, merges) if way.chunks(text) else None
    if isinstance(fault, Learned):
        yours, step = shortened(repr(fault.merges)), first_difference(fault.merges, ours)
        if fault.merges == ours:
            reason = way.vocabulary_fault(text, fault)
        else:
            reason = _difference(way, run, fault.merges, ours, merges)
        reason += f" Compared with: {way.title}."
    else:
        (yours, reason), step = program(text, merges), 0
    call = f"{program.name}({literal(text)}, {merges})"
    return Report(headline, reason, text, yours, shortened(repr(ours)), "", call, run, step)


def _difference(way: Way, run: Run | None, yours: list[Pair], ours: list[Pair], asked: int) -> str:
    """Describe the first merge that differs, with the counts at that step."""
    step, counts = first_difference(yours, ours), Counter[Pair]()
    if run:
        for (left, right), count in run.trace.log.pair_counts(step).items():
            counts[run.tokenizer.token(left), run.tokenizer.token(right)] += count

    def occurs(pair: Pair) -> str:
        return f"{pair_label(*pair)}, which occurs {counted(counts[pair], 'time')}"

    if step == len(yours):
        return f"Yours stops after {counted(step, 'merge')}, but the next is {occurs(ours[step])}."
    has = f"Your merge {step + 1} is {occurs(yours[step])}."
    if step == asked:
        return f"{has} That is one more than was asked for."
    if step == len(ours):
        is_over = f"occurs {way.min_count} times" if way.min_count > 1 else "is left"
        return f"{has} Training should stop there, since no pair {is_over}."
    if counts[yours[step]] == counts[ours[step]]:
        winner = tie_rules()[way.ties].winner
        return f"{has} It ties with {pair_label(*ours[step])}, which wins because it {winner}."
    return f"{has} The best pair is {occurs(ours[step])}."


def _cause(program: Program, way: Way, cases: list[Case]) -> str:
    """Name the known faults that explain all these failures. One tiny text would fit too many."""
    trial, explained = way.trial, []
    asked = Assignment(
        corpus="",
        split=trial.splitting.split,
        alphabet=trial.alphabet,
        end_of_word=trial.marker or "",
        attach_end=trial.attach,
        ties=way.ties if way.ties in TIE_RULES else None,
        specials=way.specials,
    )
    for text, merges in cases:
        fault = way.fault(text, merges, program(text, merges))
        if text.strip() and isinstance(fault, Learned):
            found = diagnose(asked._replace(corpus=text), Submission("", fault.merges))
            explained += [[one.causes for one in found.findings]] if found.mistake else []
    fitting = (name for name in CAUSES if all((name,) in causes for causes in explained))
    return likely(CAUSES[name] for name in fitting) if explained else ""
