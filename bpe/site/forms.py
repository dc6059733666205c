"""The site's pages. Each is a form: its fields, its buttons, and its views.

The fields are named as in the app's workspace, so one `Link` can set up either host.
"""

import contextlib
import io
import linecache
import traceback
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from typing import Any, ClassVar, Literal, Self

import bpe
from bpe import limits
from bpe.analysis import encoding
from bpe.display import views
from bpe.display.encoded import Encoded, encoding_replay
from bpe.display.run import AnyRun, make_run
from bpe.engine.training.algorithms import TITLES
from bpe.errors import BPEError, quoted
from bpe.formats import catalogue
from bpe.teaching import training_setup
from bpe.teaching.checker.asked import Asked
from bpe.teaching.checker.assignment import TableOrTextError
from bpe.teaching.exercises import attempts
from bpe.teaching.exercises.attempts import Attempt
from bpe.teaching.exercises.exercises import LEVELS, SEEDS, Level
from bpe.teaching.exhibits import (
    Box,
    Button,
    Figures,
    Menu,
    Number,
    Part,
    Picture,
    Player,
    Row,
    Say,
    Switch,
    Table,
    check_inputs,
)
from bpe.teaching.lesson import course, plan
from bpe.teaching.lesson.chapter import ChapterName, Choices, Prose
from bpe.teaching.texts.examples import PRESETS
from bpe.teaching.training_setup import CHOICES, Setup

_ASKED = "What the assignment asks"
_CORPUS_FORMS = CHOICES["source"]
_box = partial(Box, placeholder="", required=False, most=limits.SITE_TEXT)


@dataclass(frozen=True, eq=False)
class Host:
    """What the forms need from the site that they are part of."""

    vocabularies: tuple[str, ...]  # the names of the real ones in it
    load: Callable[[str], bpe.Tokenizer] = catalogue.read
    tell: Callable[[str], object] = lambda _: None  # shows the student what is being worked on
    # Only a press of the button runs a student's program, so the result is kept between requests.
    last_test: dict["Program", list[Part]] = field(default_factory=dict)

    @property
    def titles(self) -> dict[str, str]:
        """Each vocabulary's title, under its name."""
        return {name: catalogue.TITLES.get(name, name) for name in self.vocabularies}


@dataclass(frozen=True)
class Form:
    """A page's values. Every action takes the host first, and returns the new values."""

    title: ClassVar[str]
    purpose: ClassVar[str]
    linked: ClassVar[tuple[str, ...]] = ()  # fields that a link holds, though no input shows them

    def change(self, host: Host, **fields: Any) -> Self:
        """Set some fields."""
        return replace(self, **fields)

    def views(self, host: Host, *others: Any) -> Iterator[Part]:
        """Lay out the page."""
        raise NotImplementedError


class Front(Form):
    """The way in. The template has its words."""

    title = "Byte-pair encoding, one merge at a time"

    def views(self, host: Host, *others: Any) -> Iterator[Part]:
        yield Player(Train().run(host))


class Teachers(Form):
    """The class plan and the homework."""

    title, purpose = plan.TITLE, plan.PURPOSE

    def views(self, host: Host, *others: Any) -> Iterator[Part]:
        return plan.page()


@dataclass(frozen=True)
class Learn(Choices, Form):
    """A chapter of the lesson. The template writes its words into the page."""

    chapter: ChapterName = "words"

    def written(self, host: Host) -> tuple[Prose, list[Part]]:
        """Give the chapter's words and exhibit, with those real vocabularies that the site has."""
        at_hand = course.specimens_for(
            self.chapter, lambda name: host.load(name) if name in host.vocabularies else None
        )
        return course.chapter(self.chapter, self, at_hand)

    def views(self, host: Host, *others: Any) -> Iterator[Part]:
        return iter(self.written(host)[1])


@dataclass(frozen=True)
class Train(Setup, Form):
    """A corpus, the settings and the player."""

    title = "Train"
    purpose = Setup().method.purpose
    linked = ("picks", "step")

    def change(self, host: Host, **fields: Any) -> Self:
        """Set some fields, and drop what no longer applies. An example sets all of them."""
        if fields.get("example") in PRESETS:
            return replace(self, **self.of_example(fields["example"]))
        return replace(self, **fields).follow(self, set(fields))

    def pick(self, host: Host, step: int, ids: list[int]) -> Self:
        """Take a step by hand."""
        return self.with_pick(self.run(host), step, *ids)

    def undo(self, host: Host) -> Self:
        """Take back the latest pick."""
        return self.without_last_pick()

    def run(self, host: Host) -> AnyRun:
        """Train, unless this run has just been made."""
        return _run(replace(self, step=0), host)

    def inputs(self, host: Host) -> Row:
        """Lay out the corpus, the examples and the settings that the chosen algorithm reads."""
        bases = ("", *host.vocabularies)
        examples = {key: one.title for key, one in PRESETS.items() if one.base in bases}
        has_bases = self.base or host.titles
        settings = [s for s in self.setting_inputs(host.titles) if s.name != "base" or has_bases]
        name = "counts" if self.source == "counts" else "text"
        return Row(
            _box(name, f"{_CORPUS_FORMS[name]} to learn from", 3, required=True),
            Menu("source", "Learn from", _CORPUS_FORMS),
            Menu("example", "Example", {"": "Choose one…"} | examples, drop=True),
            Row(Menu("algorithm", "Algorithm", dict(TITLES.items())), *settings, fold="Settings"),
        )

    def views(self, host: Host, *others: Any) -> Iterator[Part]:
        yield self.inputs(host)
        yield Say(self.sentence(host.titles.get(self.base, "")), "note")
        run = self.run(host)
        yield Player(run, self.step, self.undo_label(run))
        if self.example and PRESETS[self.example].source:
            yield Say(PRESETS[self.example].source, "note")
        if lapsed := self.lapsed(run):
            yield Say(lapsed, "info")


@lru_cache(maxsize=2)
def _run(setup: Train, host: Host) -> AnyRun:
    text, has_counts = setup.given()
    base = host.load(setup.base) if setup.base and "base" in setup.in_use() else None
    source = training_setup.read_counts(text) if has_counts else text
    return make_run(source, setup.chosen_settings(base))


@dataclass(frozen=True)
class Encode(Form):
    """A text, and the tokenizer that encodes it."""

    title = "Encode"
    purpose = encoding.PURPOSE
    linked = ("step", "selected", "text_page")

    name: str = "trained"  # or a vocabulary's
    text: str = PRESETS["opening"].new_text
    specials: bool = True
    tab: Literal["stages", "replay", "hidden"] = "stages"
    selected: tuple[int, ...] = ()  # the first and last token
    text_page: int = 0
    step: int = 0

    def change(self, host: Host, **fields: Any) -> Self:
        """Set some fields. Other tokens drop the selection, and send the replay to its start."""
        new = replace(self, **fields)
        has_moved = any(getattr(new, f) != getattr(self, f) for f in ("name", "text", "specials"))
        return replace(new, step=0, selected=()) if has_moved else new

    def views(self, host: Host, *others: Any) -> Iterator[Part]:
        """Lay out the page. It is also given the Train page's form."""
        (train,) = others
        yield Row(
            _box("text", "Text", 3, required=True),
            Menu("name", "Tokenizer", {"trained": "From the Train page"} | host.titles),
            Switch("specials", "Read special tokens as special"),
        )
        encoded = _encoded(self.text, self.specials, self.name, train, host)
        summary = encoding.summarise(encoded.tokenizer, encoded.explanation)
        selected = encoded.selection(self.selected)
        yield Figures(summary.figures)
        yield Picture(views.tokens_view(encoded, self.text_page), "Tokens", summary.ids, selected)
        yield Say(summary.round_trip, "warning" if summary.lossy else "note")
        tabs = {"stages": "Stages", "replay": "Replay", "hidden": "Hidden characters"}
        yield Menu("tab", "Look closer", tabs)
        if self.tab == "replay":
            yield Player(encoding_replay(encoded), self.step)
        elif self.tab == "hidden":
            costs = encoding.hidden_costs(encoded.tokenizer, self.text, self.specials)
            if costs.rows:
                rows = [list(map(str, row.values())) for row in costs.rows]
                yield Table(tabs["hidden"], list(costs.rows[0]), rows)
            yield from map(Say, costs.sentences)
        elif selected:
            yield Picture(views.stages_view(encoded, *selected))
            yield Say("This follows the framed token. Click any other.", "note")


@lru_cache(maxsize=1)  # so that a replay stays the same one while it is stepped through
def _encoded(text: str, specials: bool, name: str, train: Train, host: Host) -> Encoded:
    if name != "trained":
        tokenizer = host.load(name)
    else:
        try:
            check_inputs(train.inputs(host), train)
            tokenizer = train.run(host).tokenizer
        except BPEError as error:
            raise BPEError(f"The Train page has no tokenizer. {error}") from None
    return Encoded(tokenizer, tokenizer.explain(text, specials))


@dataclass(frozen=True)
class Exercises(Form):
    """The open exercise, and the student's attempts at any. A link holds no answers."""

    title = "Exercises"
    purpose = "Work BPE by hand, and have it marked."

    seed: int = Attempt.seed
    level: Level = Attempt.level
    exercise: str = Attempt.kind
    answer: str = ""
    tried: tuple[Attempt, ...] = ()

    def attempt(self) -> Attempt:
        """Find the attempt at the open exercise."""
        return Attempt(self.seed, self.level, self.exercise).among(self.tried)

    def change(self, host: Host, **fields: Any) -> Self:
        """Set some fields. Another exercise brings its own answer into the box."""
        new = replace(self, **fields)
        return new if "answer" in fields else replace(new, answer=new.attempt().typed.strip())

    def turn(self, host: Host, level: Level, kind: str) -> Self:
        """Open another exercise."""
        return self.change(host, level=level, exercise=kind)

    def check(self, host: Host) -> Self:
        """Mark the answer in the box."""
        return replace(self, tried=self.attempt().answering(self.answer).added_to(self.tried))

    def work(self, host: Host, button: str, *pair: int) -> Self:
        """Go on with the attempt, as one of its buttons asks."""
        return replace(self, tried=self.attempt().after(button, *pair).added_to(self.tried))

    def views(self, host: Host, *others: Any) -> Iterator[Part]:
        yield Row(
            Menu("exercise", "Exercise", attempts.TITLES),
            Menu("level", "Level", {level: level.capitalize() for level in LEVELS}),
            Number("seed", "Set", SEEDS[0], SEEDS[-1]),
        )
        yield from attempts.statement(self.attempt())
        yield from attempts.work(self.attempt(), self.tried)
        yield Say(f"{LEVELS[self.level]} {attempts.ABOUT_SETS}", "note")


@dataclass(frozen=True)
class Check(Asked, Form):
    """A corpus, and the merges that a student learned from it."""

    title = "Check my merges"
    purpose = "Give a corpus and your merges, and find out where and why they go wrong."

    corpus: str = PRESETS["hugging-face"].as_typed
    corpus_form: Literal["text", "counts"] = "counts"
    merges: str = "u g\nh ug\nu n"  # from a trainer that forgets the counts
    known_text: str = ""  # a corpus that could be a table, but was said to be text

    def read_as(self, host: Host, form: Literal["text", "counts"]) -> Self:
        """Settle how a corpus that could be a table is read."""
        return replace(self, corpus_form=form, known_text=self.corpus if form == "text" else "")

    def views(self, host: Host, *others: Any) -> Iterator[Part]:
        yield Row(_box("corpus", "Corpus", 4), _box("merges", "Your merges", 4))
        yield Menu("corpus_form", "The corpus is", _CORPUS_FORMS)
        yield Row(*self.inputs(), fold=_ASKED)
        yield Say(self.stated(), "note")
        if not (self.corpus and self.merges.strip()):
            yield Say("Fill in both boxes. Paste the merges as your program prints them.", "info")
            return
        is_known = self.corpus_form == "counts" or self.known_text == self.corpus
        asked = self.options()
        asked["word_counts"] = self.corpus_form == "counts" if is_known else None
        try:
            mark = bpe.check(self.corpus, self.merges, self.merge_count or None, **asked)
        except TableOrTextError:
            yield Say("This corpus could be a table of word counts. Which is it?", "warning")
            yield Row(*(Button(title, ("read_as", form)) for form, title in _CORPUS_FORMS.items()))
            return
        yield from mark.parts()
        if replay := mark.replay():
            yield Player(*replay)


_STARTER = '''\
def train(text, merges):
    """Learn up to `merges` merges. Return them in order, as in [(b"l", b"o"), (b"lo", b"w")]."""
    learned = []
    # Your code goes here.
    return learned
'''
_FILE = "your program"


@dataclass(frozen=True)
class Program(Asked, Form):
    """A student's code, which runs only when they press the button."""

    title = "Test my program"
    purpose = "Test your own trainer or encoder, and see the smallest text on which it fails."

    code: str = _STARTER
    function: Literal["train", "encode"] = "train"

    def test(self, host: Host) -> Self:
        """Run the code, and compare its function with ours."""
        host.last_test.clear()
        try:
            host.last_test[self] = list(self._report(host))
        except BPEError as error:
            host.last_test[self] = [Say(str(error), "error")]
        return self

    def _report(self, host: Host) -> Iterator[Part]:
        trace = PRESETS["prose"].trace()
        tokenizer, merges = trace.tokenizer(), [(step.left, step.right) for step in trace.steps]
        vocabulary = dict(tokenizer.vocabulary)
        given = {"MERGES": merges, "VOCABULARY": vocabulary} if self.function == "encode" else {}
        names = _executed(self.code, given)
        if self.function not in names:
            raise BPEError(f"Your code defines no function called {self.function}.")

        def tell(text: str) -> None:
            host.tell(f"Trying your program on {quoted(text)}")

        if self.function == "train":
            return bpe.check_trainer(names["train"], progress=tell, **self.options()).parts()
        functions = names["encode"], names.get("decode")
        return bpe.check_encoder(tokenizer, *functions, progress=tell).parts()

    def views(self, host: Host, *others: Any) -> Iterator[Part]:
        yield Menu("function", "Function", {"train": "train", "encode": "encode"})
        if self.function == "train":
            yield Say("Define train(text, merges). It returns pairs, or (vocabulary, pairs).")
            yield Row(*self.inputs()[1:], fold=_ASKED)  # each text has its own number of merges
            yield Say(self.stated(), "note")
        else:
            yield Say(
                "Define encode(text), which returns ids, and if you wish decode(ids). Use GPT-2's "
                "split, and two names that are given: MERGES, a list of pairs of bytes, and "
                "VOCABULARY, each id's bytes."
            )
        yield _box("code", "Your Python", 12, role="code")
        yield Button("Test my program", ("test",), primary=True)
        yield Say("It runs in this browser, and may import regex, numpy and bpe.", "note")
        for tested, report in host.last_test.items():
            if tested == self:
                yield from report
            elif any(isinstance(part, Table) for part in report):
                # A failing text stays in view while the fault is being mended.
                yield from (Say("This is from before your last change.", "note"), *report)


def _executed(code: str, given: dict[str, Any]) -> dict[str, Any]:
    """Run a student's code as a module, and return the names that it defines."""
    if len(code) > limits.SITE_TEXT:
        return {}  # the box says that it is too full
    names = given | {"__name__": "program"}
    linecache.cache[_FILE] = (len(code), None, code.splitlines(keepends=True), _FILE)
    try:
        with contextlib.redirect_stdout(io.StringIO()):
            exec(compile(code, _FILE, "exec"), names)
    except (Exception, SystemExit) as error:  # noqa: BLE001 (any error is the student's to see)
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == _FILE]
        where = f" at line {lines[-1]}" if lines else ""  # a SyntaxError names its own line
        raise BPEError(f"Your code stopped{where}. {type(error).__name__}: {error}") from None
    return names


MENU: dict[str, Form] = {
    "train": Train(),
    "encode": Encode(),
    "exercises": Exercises(),
    "check": Check(),
    "program": Program(),
    "teachers": Teachers(),
}
# Every page as it opens, under its file's name.
PAGES = {"index": Front(), **{f"learn-{c}": Learn(chapter=c) for c in course.TITLES}, **MENU}
