"""Testing a student's `train(text, merges)` beside a plain trainer of ours.

Where the assignment leaves a setting open, each way to fill it is right. The ways that disagree
with the student are dropped text by text, and the trainer passes if one is left at the end. Then
the list checker explains the smallest text that fails.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from itertools import islice, product
from typing import Any, NamedTuple

from bpe.display.sentences import counted
from bpe.engine.models.alphabet import new_alphabet
from bpe.engine.pipeline.text import from_stand_ins
from bpe.formats.word_counts import MARKERS
from bpe.teaching.checker import causes, diagnosis, programs
from bpe.teaching.checker.assignment import Assignment
from bpe.teaching.checker.bench import Bench, any_of
from bpe.teaching.checker.faults import CAUSES, NO_SLIP, PlainTrainer
from bpe.teaching.checker.programs import SHOWN, Failure, Program, Report, WrongShapeError
from bpe.teaching.checker.readings import Reading
from bpe.teaching.checker.spellings import Spelled, faulty_entries
from bpe.teaching.checker.trials import TABLE, Splitting, Trial, choices, tie_rules
from bpe.teaching.dice import Dice

Case = tuple[str, int]  # a text, and how many merges to ask for
Chunks = tuple[tuple[str, int], ...]  # the distinct chunks of a text, with their counts

_USUAL_SPECIAL = "<|endoftext|>"
_SCORED = 80  # the first cases, by which the nearest right trainer is found
_WITNESSES = 5  # failing cases that a cause must explain, besides the smallest


class Learned(NamedTuple):
    """A student's merges and the tokens of any vocabulary, as bytes."""

    merges: tuple[Spelled, ...]
    vocabulary: list[bytes] | None


class Way(NamedTuple):
    """One right trainer: the assignment's settings, with a choice for each that is open."""

    trial: Trial
    ties: str
    asked: Assignment  # with the special tokens stated

    @property
    def specials(self) -> tuple[str, ...]:
        """The special tokens."""
        return self.asked.specials or ()

    def merges(self, text: str, wanted: int) -> tuple[Spelled, ...]:
        """Train. Many ways cut a small text alike, and those share the work."""
        chunks = _chunks(text, self.trial.splitting, self.specials)
        spelling = self.trial._replace(splitting=TABLE)  # the split has done its work
        return _learn(chunks, spelling, self.ties, self.asked.min_count, wanted)

    def fault(self, program: Program, text: str, wanted: int) -> Learned | Failure | None:
        """Return what is wrong: a failure, or the reading that comes nearest to being right."""
        result: list[Learned] | Failure = program(text, wanted)
        if isinstance(result, Failure):
            return result
        ours = self.merges(text, wanted)
        if any(one.merges == ours and not self.vocabulary_fault(one) for one in result):
            return None
        return max(result, key=lambda one: programs.shared_start(one.merges, ours))

    def vocabulary_fault(self, result: Learned) -> str:
        """Say what is wrong with a vocabulary. Which id a token has is the student's own choice."""
        if result.vocabulary is None:
            return ""
        every_byte = [bytes([byte]) for byte in range(256) if self.trial.alphabet == "bytes"]
        made = [*every_byte, *map(b"".join, result.merges), *map(str.encode, self.specials)]
        needed = [*made, *(token for pair in result.merges for token in pair)]
        faults = faulty_entries({*result.vocabulary}, needed, self.trial.marker)
        twice = (t for t, n in Counter(result.vocabulary).items() if n > 1 and n > made.count(t))
        return next(iter(faults + [f"The vocabulary has {token!r} twice." for token in twice]), "")

    def bench(self, text: str, wanted: int) -> Bench:
        """Set one case as an assignment for the list checker."""
        return Bench(self.asked._replace(corpus=text, merges=wanted, ties=self.ties))


def check_trainer(train: Any, assignment: Assignment, watch: programs.Watcher) -> Report:
    """Do the work of `bpe.check_trainer`."""
    assignment.check()
    program = Program(train, "train", _read, watch)
    ways = fitting = _ways(assignment, program("ab ab", 3))
    cases = list(_cases(ways[0].trial, ways[-1].specials))
    for case in cases:
        if not (still := [way for way in fitting if not way.fault(program, *case)]):
            break
        fitting = still
    else:
        settings = f"Settings: {fitting[0].trial.title(fitting[0].ties)}."
        return Report(f"Your trainer is right on all {len(cases)} texts.", settings)

    def distance(way: Way) -> tuple[int, int]:
        """Count the cases whose merges are not this trainer's, and then those with any fault."""
        faults = [(c, fault) for c in [*cases[:_SCORED], case] if (fault := way.fault(program, *c))]
        alike = sum(isinstance(f, Learned) and f.merges == way.merges(*c) for c, f in faults)
        return len(faults) - alike, len(faults)

    way, result = fitting[0], program(*case)
    # An error, or no merge at all on the simplest text, says nothing about the student's settings.
    if not isinstance(result, Failure) and (result[0].merges or case != cases[0]):
        way = min(ways, key=distance)  # since a fault can rule out the real settings early
    text, most = next(one for one in cases if way.fault(program, *one))
    text = programs.shrink(text, way.specials, lambda text: way.fault(program, text, most))
    merges = next(n for n in [*range(1, most), most] if way.fault(program, text, n))
    failing = (one for one in cases[_SCORED:] if len(one[0]) < SHOWN and way.fault(program, *one))
    witnesses = [(text, merges), *islice(failing, _WITNESSES)]
    cause = program.unsteady(text, merges) or _cause(program, way, witnesses)
    return _report(program, way, text, merges, cause)


def _report(program: Program, way: Way, text: str, merges: int, cause: str) -> Report:
    headline = f"Your trainer fails on this text, asked for {counted(merges, 'merge')}."
    if len(text) > SHOWN:
        headline += f" It has {len(text):,} characters: does the program work in blocks?"
    if "\r" in text:
        headline += ' If it reads a file, does it give newline="", so that \\r is kept?'
    fault, bench = way.fault(program, text, merges), way.bench(text, merges)
    reading = Reading(fault.merges if isinstance(fault, Learned) else ())
    mark = diagnosis.judge(bench, reading, bench.fit(reading, way.trial))
    if isinstance(fault, Learned):
        yours, reason = repr([*fault.merges]), mark.explanation
        reason = way.vocabulary_fault(fault) if fault.merges == way.merges(text, merges) else reason
    else:
        yours, reason = program(text, merges)
    ours, call = (
        repr([*way.merges(text, merges)]),
        f"{program.name}({programs.literal(text)}, {merges})",
    )
    replay = mark.replay() if bench.size(way.trial) else None
    return Report(headline, reason, text, yours, ours, cause, call, replay)


def _cause(program: Program, way: Way, cases: list[Case]) -> str:
    """Name the known faults that explain all these failures. One tiny text would fit too many."""
    explained = []
    for case in cases:
        fault = way.fault(program, *case)
        if not isinstance(fault, Learned):
            continue
        # A list that is only too short or too long shows no fault in how the merges are made.
        asked_for = fault.merges[: case[1]]
        if asked_for != way.merges(*case)[: len(asked_for)]:
            reading = Reading(fault.merges, way.trial.marker)
            found = causes.find_causes(way.bench(*case), reading, way.trial, most=1)
            explained.append([one.causes[0] for one in found])
    fitting = (name for name in CAUSES if all(name in names for names in explained))
    return programs.likely(CAUSES[name] for name in fitting) if explained else ""


# The student's result.


def _read(result: Any) -> list[Learned]:
    """Read pairs of bytes, strings or ids, with or without a vocabulary.

    "Ġ" and "Ã" can be characters or stand for bytes, so there may be several readings.
    """
    pairs, vocabulary = result, None
    if isinstance(result, tuple | list) and len(result) == 2 and not _is_pairs(result):
        vocabulary, pairs = result if _is_pairs(result[1]) else result[::-1]
        vocabulary = _by_id(vocabulary)
    readings = []
    for spell in (str.encode, from_stand_ins, lambda token: token.encode("latin-1")):
        with suppress(UnicodeError):
            readings += [_spelled(pairs, vocabulary, spell)] if _is_pairs(pairs) else []
    if not readings:
        raise WrongShapeError("pairs such as [(b'a', b'b')], or a vocabulary and such pairs")
    return readings


def _is_id(value: object) -> bool:
    return hasattr(value, "__index__")


def _is_pairs(value: object) -> bool:
    return isinstance(value, list | tuple | Mapping) and all(
        isinstance(pair, tuple | list)
        and len(pair) == 2
        and all(isinstance(part, bytes | bytearray | str) or _is_id(part) for part in pair)
        for pair in value
    )


def _by_id(given: object) -> dict[int, Any]:
    """Read a dictionary of ids and tokens, either way round, or a list of tokens."""
    table = dict(enumerate(given)) if isinstance(given, list | tuple | set) else given
    if isinstance(table, Mapping):
        by_id = dict((key, value) if _is_id(key) else (value, key) for key, value in table.items())
        is_tokens = all(isinstance(token, bytes | bytearray | str) for token in by_id.values())
        if len(by_id) == len(table) and is_tokens and all(map(_is_id, by_id)):
            return by_id
    raise WrongShapeError("a vocabulary with one id for each token, such as {0: b'\\x00', …}")


def _spelled(pairs: Any, given: dict[int, Any] | None, spell: Callable[[str], bytes]) -> Learned:
    def as_bytes(token: Any) -> bytes:
        if not _is_id(token):
            return spell(token) if isinstance(token, str) else bytes(token)
        if token not in by_id:
            raise WrongShapeError(f"pairs of ids that exist by then, and {token} does not")
        return by_id[token]

    vocabulary = {id: as_bytes(token) for id, token in (given or {}).items()}
    by_id = {byte: bytes([byte]) for byte in range(256)} | vocabulary
    merges = []
    for number, pair in enumerate(pairs):
        merges.append((as_bytes(pair[0]), as_bytes(pair[1])))
        made = pairs[pair] if isinstance(pairs, Mapping) else None  # minbpe keeps each new id there
        id = made if isinstance(made, int) and made > 255 else 256 + number
        by_id.setdefault(id, b"".join(merges[-1]))
    return Learned(tuple(merges), None if given is None else [*vocabulary.values()])


# The right trainers.


def _ways(asked: Assignment, sample: list[Learned] | Failure) -> list[Way]:
    """List the right trainers, the most usual first. `sample` shows any end-of-word marker."""
    ends = [] if isinstance(sample, Failure) else [right for _, right in sample[0].merges]
    seen = next((m for m in MARKERS if any(end.endswith(m.encode()) for end in ends)), None)
    trials = choices(asked, seen if asked.end_of_word is None else None)
    specials = [(), (_USUAL_SPECIAL,)] if asked.specials is None else [asked.specials]
    return [
        Way(trial, ties, asked._replace(specials=names, finds_specials=False))
        for trial, names in product(trials, specials)
        for ties in ([asked.ties] if asked.ties else tie_rules())
        if trial.slip == NO_SLIP
    ]


@lru_cache(maxsize=3_000)
def _chunks(text: str, splitting: Splitting, specials: tuple[str, ...]) -> Chunks:
    parts = any_of(specials).split(text)
    return tuple(Counter(c for part in parts for c in splitting.chunks(part) if c).items())


@lru_cache(maxsize=10_000)
def _learn(
    chunks: Chunks, trial: Trial, ties: str, min_count: int, wanted: int
) -> tuple[Spelled, ...]:
    alphabet = new_alphabet(trial.alphabet, dict(chunks), trial.marker, trial.attach)
    trainer = PlainTrainer(dict(chunks), alphabet)
    merges, rule = list[Spelled](), tie_rules()[ties]
    while len(merges) < wanted and max(trainer.counts.values(), default=0) >= min_count:
        left, right = trainer.best(rule)[0]
        merges.append((trainer.tokens[left], trainer.tokens[right]))
        trainer.merge((left, right))
    return tuple(merges)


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


def _cases(usual: Trial, specials: tuple[str, ...]) -> Iterator[Case]:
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
            if programs.is_fair(filled := filled.replace(usual.marker or "", ""), specials):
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
    size = _BLOCK // 10 if usual.splitting.crosses_words else _BLOCK
    for unit in usable([" wéxyz", " wxy§"] if specials else [" wéxyz"]):
        yield unit * (size // len(unit) + 1), 12
