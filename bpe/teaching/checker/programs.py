"""What the checks of a student's trainer and encoder share: running it, shrinking, and the report.

No list of bugs is ever complete. So a check runs the student's function and ours on many texts,
and cuts down the first text on which they differ. What is left is small enough to work by hand.
"""

import html
import io
import re
import signal
import sysconfig
import time
import traceback
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout, suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

from bpe.display import notebook
from bpe.display.player import Replay
from bpe.errors import BPEError, quoted
from bpe.teaching.checker.faults import Cause
from bpe.teaching.exhibits import Part, Player, Row, Say, Table

Watcher = Callable[[str], object] | None  # is told each text or list of ids before it is tried

SHOWN = 200  # characters of a text or a result
PATIENCE = 5.0  # seconds of CPU for one call, and as much again for every 5,000 characters
_SHRINKING = 300_000  # characters that may be tried in making one text smaller
_LIBRARIES = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))


@dataclass(frozen=True, repr=False)
class Report:
    """The outcome of a check. It is true if the program passed."""

    headline: str
    reason: str  # the first difference with its counts or ranks, or what was tried
    text: str | None = None  # the smallest failing text that was found
    yours: str = ""
    ours: str = ""
    cause: str = ""  # a known fault that gives the same results, and its cure
    code: str = ""  # a line that shows the failure
    shown: tuple[Replay, int] | None = None  # our own work, just before the first difference

    def __bool__(self) -> bool:
        return self.text is None

    def _rows(self) -> dict[str, str]:
        text = "" if self.text is None else repr(self.text)
        rows = {"Text": text, "Yours": self.yours, "Ours": self.ours}
        return {heading: _shortened(value) for heading, value in rows.items() if value}

    @property
    def explanation(self) -> str:
        """The whole report as plain text."""
        rows = self._rows() | ({"Try it": self.code} if self.code else {})
        table = [f"  {heading + ':':8}{value}" for heading, value in rows.items()]
        return "\n".join(filter(None, [self.headline, *table, self.reason, self.cause]))

    def parts(self) -> Iterator[Part]:
        """Lay out the report, for the app or the site."""
        verdict = Say(f"{self.headline} {self.reason}".strip(), "success" if self else "warning")
        yield Row(verdict, Say(self.cause, "info")) if self.cause else verdict
        if rows := self._rows():
            yield Table("The failing text", [*rows], [[*rows.values()]])
        if self.shown:
            yield Player(*self.shown)

    def player(self) -> notebook.Shown | None:
        """Give the player at the first difference. A notebook draws it; `save` writes a page."""
        return notebook.of_replay(*self.shown) if self.shown else None

    def __repr__(self) -> str:
        return self.explanation

    def _repr_html_(self) -> str:
        player = self.player()
        words = f'<pre style="white-space: pre-wrap">{html.escape(self.explanation)}</pre>'
        return words + (player._repr_html_() if player else "")


def _shortened(written: str) -> str:
    """Leave out the middle of something that is too long to read."""
    half = SHOWN // 2
    return written if len(written) <= SHOWN else f"{written[:half]} … {written[-half:]}"


def likely(causes: Iterable[Cause]) -> str:
    """Name the first two of the causes that fit, and say how to mend them."""
    fitting = list(islice(causes, 2))
    names = ", or ".join(cause.name for cause in fitting)
    advice = " ".join(dict.fromkeys(cause.advice for cause in fitting))
    return f"Likely cause: {names}. {advice}" if fitting else ""


def literal(text: str) -> str:
    """Write a text for a line of code."""
    return repr(text) if len(repr(text)) <= SHOWN else "report.text"


# Running the student's function.


class Failure(NamedTuple):
    """A call that gave no result to compare."""

    outcome: str  # what came in its place
    reason: str


class WrongShapeError(Exception):
    """A result is not the kind of value that was asked for. The message says what would be."""


class _EndlessError(BaseException):
    """Interrupts a call that runs too long. A student's `except Exception` does not catch it."""


class Program:
    """A student's function. Whatever it does, a call ends in a result or a `Failure`."""

    def __init__(
        self, function: Callable[..., Any], role: str, read: Callable[[Any], Any], watch: Watcher
    ) -> None:
        if not callable(function):
            raise BPEError(
                f"Give your {role} function itself, without calling it, not {quoted(function)}."
            )
        name = getattr(function, "__name__", "")
        self.name = name if name.isidentifier() else role
        self._results: dict[tuple[Any, ...], Any] = {}  # by the arguments
        self._function, self._read, self._watch = function, read, watch
        self._has_hung, self._slowest = False, 0.0

    def __call__(self, *arguments: Any) -> Any:
        """Call the function, unless it has had these arguments before. Ids come as a tuple."""
        if arguments not in self._results:
            self._results[arguments] = self._run(*arguments)
        return self._results[arguments]

    def unsteady(self, *arguments: Any) -> str:
        """Name the cause if this call, or the first, now gives another result. Else return ""."""
        # An endless loop is stopped at another line each time, so that shows nothing.
        calls = next(iter(self._results)), arguments
        if self._has_hung or all(self._run(*call) == self(*call) for call in calls):
            return ""
        return (
            "Likely cause: the same call gives different results. Look for something that is kept "
            "between calls, such as a global or a default argument, or for a random choice."
        )

    def _run(self, given: str | tuple[int, ...], *others: int) -> Any:
        argument = given if isinstance(given, str) else list(given)
        if self._watch:
            self._watch(str(argument))
        size, start = 1 + len(given) / 5_000, time.process_time()
        # Shrinking meets an endless loop again and again, so wait less once there has been one.
        patience = min(PATIENCE, 0.05 + 5 * self._slowest) if self._has_hung else PATIENCE
        try:
            hidden = io.StringIO()  # what it prints, since it is called hundreds of times
            with redirect_stdout(hidden), redirect_stderr(hidden), _time_limit(patience * size):
                result = self._function(argument, *others)
                result = list(result) if isinstance(result, Iterator) else result
        except _EndlessError as error:
            self._has_hung = True
            return Failure("no result", f"It does not seem to end. It was {_place(error)}")
        except (Exception, SystemExit) as error:  # noqa: BLE001 (any error is the student's to see)
            raised = traceback.format_exception_only(error)[-1].strip()
            return Failure(raised, f"The error was raised {_place(error)}")
        self._slowest = max(self._slowest, (time.process_time() - start) / size)
        try:
            return self._read(result)
        except WrongShapeError as error:
            return Failure(repr(result), f"{self.name} should return {error}.")


@contextmanager
def _time_limit(seconds: float) -> Iterator[None]:
    """End an endless loop. Only the main thread on Unix has the timer that this needs."""

    def stop(*_: object) -> None:
        raise _EndlessError

    with ExitStack() as undo:
        with suppress(AttributeError, ValueError, OSError):
            undo.callback(signal.signal, signal.SIGVTALRM, signal.signal(signal.SIGVTALRM, stop))
            signal.setitimer(signal.ITIMER_VIRTUAL, seconds, 0.1)
            undo.callback(signal.setitimer, signal.ITIMER_VIRTUAL, 0)
        yield


def _place(error: BaseException) -> str:
    """Name the last line of the student's own code that was running."""
    frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename != __file__]
    own = [frame for frame in frames if not frame.filename.startswith(_LIBRARIES)]
    if not frames:
        return "by the call itself. Check the function's arguments."
    last = (own or frames)[-1]
    return f"in {last.name}, at line {last.lineno}" + (f": {last.line}" if last.line else ".")


# The texts.


def is_fair(text: str, specials: Sequence[str]) -> bool:
    """Tell whether a text has just one right answer.

    The two published forms of GPT-4's pattern differ on one that ends in a line end and a space.
    """
    end = "|".join([r"\Z", *map(re.escape, specials)])
    return not re.search(rf"[\r\n][^\S\r\n]+(?:{end})", text)


def shrink(text: str, specials: Sequence[str], fails: Callable[[str], object]) -> str:
    """Take parts out of a failing text for as long as it still fails.

    >>> shrink("the theme of the day", (), lambda text: text.count("he") > 1)
    'hehe'
    """

    def will_do(smaller: str) -> object:
        return smaller and is_fair(smaller, specials) and fails(smaller)

    # Finding the shortest failing beginning by halving is what makes a long text affordable.
    passes = 0
    while len(text) - passes > 1:
        middle = (passes + len(text)) // 2
        passes, text = (passes, text[:middle]) if will_do(text[:middle]) else (middle, text)
    work = 0
    while True:
        for smaller in _smaller(text):
            if (work := work + len(smaller)) > _SHRINKING:
                return text
            if will_do(smaller):
                text = smaller
                break
        else:
            return text


def _smaller(text: str) -> Iterator[str]:
    """Yield the text without one part of it, the largest parts first."""
    if len(text) <= 30:
        cuts = [(size, 1) for size in range(len(text) - 1, 0, -1)]
    else:
        cuts = [(len(text) >> n, len(text) >> n) for n in range(1, len(text).bit_length())]
    for size, stride in cuts:
        for start in range(0, len(text) - size + 1, stride):
            yield text[:start] + text[start + size :]
    # Two counts that tie often have to fall together, so try two places at once as well.
    yield from (text.replace(character, "") for character in dict.fromkeys(text))
    if len(text) <= 30:
        for second in range(len(text)):
            for first in range(second - 1):
                yield text[:first] + text[first + 1 : second] + text[second + 1 :]


def shared_start(yours: Sequence[object], ours: Sequence[object]) -> int:
    """Count how many items two lists have in common at their start."""
    pairs = enumerate(zip(yours, ours, strict=False))
    return next((place for place, (a, b) in pairs if a != b), min(len(yours), len(ours)))
