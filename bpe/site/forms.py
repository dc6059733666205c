"""The site's pages beside the lesson. Each is a form: its fields, its buttons, and its views.

The fields are named as in the app's workspace, so one `Link` can set up either host.
"""

import contextlib
import io
import linecache
import traceback
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from typing import Any, ClassVar, Literal, Self

import bpe
from bpe import limits
from bpe.analysis import encoding
from bpe.api import check_encoder, check_trainer
from bpe.display import stage_views, views
from bpe.display.encoded import Encoded
from bpe.display.encoding_replays import encoding_replay
from bpe.display.run import AnyRun
from bpe.engine.training.algorithms import TITLES
from bpe.errors import BPEError, quoted
from bpe.formats import catalogue
from bpe.formats.typed_lists import read_specials
from bpe.teaching import training_setup
from bpe.teaching.checker.assignment import TableOrTextError
from bpe.teaching.exercises import attempts
from bpe.teaching.exercises.attempts import Attempt
from bpe.teaching.exercises.exercises import LEVELS, SEEDS, Level
from bpe.teaching.exhibits import (
    Box,
    Button,
    Figures,
    Fold,
    Input,
    Menu,
    Number,
    Part,
    Picture,
    Player,
    Row,
    Say,
    Switch,
    Table,
    Tone,
    check_inputs,
)
from bpe.teaching.texts.examples import PRESETS
from bpe.teaching.training_setup import CHOICES, LABELS, NUMBERS, Setup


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


_box = partial(Box, placeholder="", required=False, most=limits.SITE_TEXT)

# Train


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
        bases = CHOICES["base"] | host.titles
        examples = {key: one.title for key, one in PRESETS.items() if one.base in bases}
        used = [name for name in self.in_use() if name != "base" or self.base or host.titles]
        if any(getattr(self, name) == "pattern" for name in used if name.endswith("split")):
            used.append("pattern")
        hints = {name: hint for name, (_, hint) in LABELS.items()} | {"base": ""}  # no uploads here
        settings = (Row(self._setting(name, bases), Say(hints[name], "note")) for name in used)
        name = "counts" if self.source == "counts" else "text"
        return Row(
            _box(name, f"{CHOICES['source'][name]} to learn from", 3, required=True),
            Menu("source", "Learn from", CHOICES["source"]),
            Menu("example", "Example", {"": "Choose one…"} | examples),
            Fold("Settings", Menu("algorithm", "Algorithm", dict(TITLES.items())), *settings),
        )

    def _setting(self, name: str, bases: Mapping[str, str]) -> Input:
        label, choices = LABELS[name][0], CHOICES | {"base": bases}
        if name in NUMBERS:
            return Number(name, label, *NUMBERS[name])
        if name in choices:
            return Menu(name, label, choices[name])
        return Switch(name, label) if name == "attach_end" else _box(name, label)

    def views(self, host: Host, *others: Any) -> Iterator[Part]:
        """Lay out the page."""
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
    return training_setup.train(source, setup.chosen_settings(base))


# Encode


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
        """Set some fields. Other tokens send the replay back to its start."""
        new = replace(self, **fields)
        return replace(new, step=0) if fields.keys() & {"name", "text", "specials"} else new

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
            yield Picture(stage_views.stages_view(encoded, *selected))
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


# Exercises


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

    def attempt(self, kind: str = "") -> Attempt:
        """Find the attempt at one exercise of this set, or at the open one."""
        new = Attempt(self.seed, self.level, kind or self.exercise)
        return next((one for one in self.tried if one.exercise == new.exercise), new)

    def change(self, host: Host, **fields: Any) -> Self:
        """Set some fields. Another exercise brings its own answer into the box."""
        new = replace(self, **fields)
        return new if "answer" in fields else replace(new, answer=new.attempt().typed.strip())

    def turn(self, host: Host, level: Level, kind: str) -> Self:
        """Open another exercise."""
        return self.change(host, level=level, exercise=kind)

    def check(self, host: Host) -> Self:
        """Mark the answer in the box."""
        return self.work(host, "answering", self.answer)

    def work(self, host: Host, method: str, *given: Any) -> Self:
        """Go on with the attempt, by one of its methods."""
        attempt = getattr(self.attempt(), method)(*given)
        others = (one for one in self.tried if one.exercise != attempt.exercise)
        return replace(self, tried=(*others, attempt))

    def views(self, host: Host, *others: Any) -> Iterator[Part]:
        """Lay out the page."""
        yield Row(
            Menu("exercise", "Exercise", attempts.TITLES),
            Menu("level", "Level", {level: level.capitalize() for level in LEVELS}),
            Number("seed", "Set", SEEDS[0], SEEDS[-1]),
        )
        attempt = self.attempt()
        shown = attempts.screen(attempt)
        yield Say(shown.question, "info")
        if shown.corpus:
            yield shown.corpus
        yield from map(Figures, shown.ids)
        yield Row(*(Picture(one.picture | {"foldMenu": True}, one.title) for one in shown.merges))
        yield Say(shown.note, "note")
        yield from map(Say, (shown.progress, shown.prompt))
        yield Row(*(Button(name, ("work", "choosing", pair)) for name, pair in shown.choices))
        if shown.placeholder:
            box = _box("answer", "Your answer", placeholder=shown.placeholder, role="answer")
            yield Row(box, Button("Check", ("check",), primary=not attempt.solved))
        yield from (Say(*message) for message in shown.messages)
        solved = [kind for kind in attempts.TITLES if self.attempt(kind).solved]
        yield Row(*attempts.ways_on(attempt, solved))
        yield Say(f"{attempts.tally(solved)}. {attempts.about_sets(self.level)}", "note")


# Check my merges, and Test my program


@dataclass(frozen=True)
class Asked(Form):
    """What an assignment asks for, as far as it is known."""

    split: str = "any"
    alphabet: str = "any"
    ties: str = "any"
    end_of_word: str = ""
    no_marker: bool = False
    specials: str = ""

    def options(self) -> dict[str, Any]:
        """Give the settings that are stated, as the checkers' keyword arguments."""
        menus = {name: getattr(self, name) for name in ("split", "alphabet", "ties")}
        return {name: value for name, value in menus.items() if value != "any"} | {
            "end_of_word": "" if self.no_marker else self.end_of_word or None,
            "specials": read_specials(self.specials) or None,
        }

    def settings(self, *more: Input) -> Iterator[Part]:
        """Lay out the settings, folded away, and then name those that are stated."""
        menus = []
        for name in ("split", "alphabet", "ties"):
            named = {key: title for key, title in CHOICES[name].items() if key != "pattern"}
            menus.append(Menu(name, LABELS[name][0], {"any": "not stated"} | named))
        boxes = [_box(name, LABELS[name][0]) for name in ("specials", "end_of_word")]
        inputs = (*more, *menus, *boxes, Switch("no_marker", "No end-of-word marker"))
        yield Fold("What the assignment asks", *inputs)
        stated = []
        for one in inputs:
            if (value := getattr(self, one.name)) != getattr(type(self), one.name):
                said = one.options[value] if isinstance(one, Menu) else value
                stated.append(one.label if isinstance(one, Switch) else f"{one.label}: {said}")
        yield Say(" · ".join(stated), "note")


@dataclass(frozen=True)
class Check(Asked):
    """A corpus, and the merges that a student learned from it."""

    title = "Check my merges"
    purpose = "Give a corpus and your merges, and find out where and why they go wrong."

    corpus: str = PRESETS["hugging-face"].as_typed
    corpus_form: Literal["text", "counts"] = "counts"
    merges: str = "u g\nh ug\nu n"  # from a trainer that forgets the counts
    merge_count: int = 0
    known_text: str = ""  # a corpus that could be a table, but was said to be text

    def read_as(self, host: Host, form: Literal["text", "counts"]) -> Self:
        """Settle how a corpus that could be a table is read."""
        return replace(self, corpus_form=form, known_text=self.corpus if form == "text" else "")

    def views(self, host: Host, *others: Any) -> Iterator[Part]:
        """Lay out the page."""
        yield Row(_box("corpus", "Corpus", 4), _box("merges", "Your merges", 4))
        yield Menu("corpus_form", "The corpus is", CHOICES["source"])
        count = Number("merge_count", "Number of merges (0 if not stated)", 0, limits.APP.merges)
        yield from self.settings(count)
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
            yield Row(
                *(Button(title, ("read_as", form)) for form, title in CHOICES["source"].items())
            )
            return
        tones: dict[str, Tone] = {"right": "success", "legal": "info", "unreadable": "error"}
        yield Say(mark.explanation, tones.get(mark.verdict, "warning"))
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
class Program(Asked):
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
            report = check_trainer(names["train"], progress=tell, **self.options())
        else:
            functions = names["encode"], names.get("decode")
            report = check_encoder(tokenizer, *functions, progress=tell)
        yield Say(f"{report.headline} {report.reason}", "success" if report else "warning")
        if report.rows:
            headings, values = zip(*report.rows, strict=True)
            yield Table("The failing text", headings[:3], [values[:3]])
        yield Say(report.cause, "info")
        if replay := report.replay():
            yield Player(*replay)

    def views(self, host: Host, *others: Any) -> Iterator[Part]:
        """Lay out the page."""
        yield Menu("function", "Function", {"train": "train", "encode": "encode"})
        if self.function == "train":
            yield Say("Define train(text, merges). It returns pairs, or (vocabulary, pairs).")
            yield from self.settings()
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


FORMS: dict[str, type[Form]] = {
    "train": Train,
    "encode": Encode,
    "exercises": Exercises,
    "check": Check,
    "program": Program,
}
