"""A student's progress with an exercise, and all that the screen then says.

The app and the static site only draw a `Screen`, and keep the `Attempt` that each action returns.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

from bpe.display import views
from bpe.engine.record import Pair
from bpe.errors import BPEError, valid_text
from bpe.teaching.exercises.exercises import LEVELS, Exercise, Feedback, Level, TypedExercise
from bpe.teaching.exercises.kinds import KINDS, ChooseMerges, exercise
from bpe.teaching.exhibits import Button, Picture, Tone

Message = tuple[str, Tone]

TITLES = {kind: f"{number} · {KINDS[kind].title}" for number, kind in enumerate(KINDS, 1)}


@dataclass(frozen=True)
class Attempt:
    """How far a student has got with one exercise. Their answers are kept, and not the marks."""

    seed: int = 1
    level: Level = "easy"
    kind: str = "count"

    typed: str = ""  # the last answer that they checked
    chosen: tuple[int, ...] = ()  # their right merges: left id, right id, left id, …
    wrong: tuple[int, ...] = ()  # the pair that they tried last, if it was wrong
    solved: bool = False
    revealed: bool = False

    @property
    def exercise(self) -> tuple[int, Level, str]:
        """The set, level and kind that name the exercise."""
        return self.seed, self.level, self.kind

    @property
    def merges(self) -> list[Pair]:
        """The right merges so far, as pairs."""
        return _pairs(self.chosen)

    def answering(self, text: str) -> Self:
        """Check a typed answer."""
        tried = replace(self, typed=valid_text(text) or " ")  # an empty answer gets a message too
        try:
            mark = tried.mark()
        except BPEError:
            return tried
        return replace(tried, solved=self.solved or bool(mark and mark.right))

    def choosing(self, pair: Pair) -> Self:
        """Try a pair as the next merge."""
        tried = replace(self, wrong=tuple(pair))
        if not (mark := tried.mark()) or not mark.right:
            return tried
        is_last = len(self.merges) + 1 == exercise(*self.exercise).merges
        return replace(self, chosen=(*self.chosen, *pair), wrong=(), solved=self.solved or is_last)

    def revealing(self) -> Self:
        """Give up, and see the answer."""
        return replace(self, revealed=True)

    def restarted(self) -> Self:
        """Forget the answers to this exercise."""
        return type(self)(*self.exercise)

    def mark(self) -> Feedback | None:
        """Mark the last answer, if there is one."""
        task, tried = exercise(*self.exercise), _pairs(self.chosen + self.wrong)
        if isinstance(task, ChooseMerges) and tried:
            return task.mark(tried[:-1], tried[-1])
        return task.mark(self.typed) if isinstance(task, TypedExercise) and self.typed else None


def _pairs(ids: tuple[int, ...]) -> list[Pair]:
    return list(zip(ids[::2], ids[1::2], strict=False))


class Screen(NamedTuple):
    """An exercise as it stands, from top to bottom. What is empty is not drawn."""

    question: str
    corpus: Picture | None
    merges: list[Picture]
    ids: list[dict[str, str]]  # rows of ids, each under what it stands for
    note: str
    progress: str
    prompt: str
    choices: list[tuple[str, Pair]]  # a button for each
    placeholder: str  # of the box for a typed answer
    messages: list[Message]


def screen(attempt: Attempt) -> Screen:
    """Work out what a student sees."""
    task, made = exercise(*attempt.exercise), attempt.merges
    task = task.after(made) if made else task
    steps, choices = task.run.trace.steps, []
    if isinstance(task, ChooseMerges) and len(made) < task.merges:
        choices = sorted((task.named(p), p) for p in task.run.trace.log.pair_counts(len(made)))
    merges = [
        Picture(views.ids_view(task.tokenizer, [s.left_id, s.right_id], True), f"Merge {n} joins")
        for n, s in enumerate(steps if task.gives == "merges" else (), 1)
    ]
    ids = [
        {f"= {task.spelled([id])}": str(id) for id in task.symbols},
        {f"= {step.left_id} + {step.right_id}": str(step.id) for step in steps},
    ]
    return Screen(
        question=task.question,
        corpus=None if task.shown_step is None else _corpus(task, task.shown_step + len(made)),
        merges=merges,
        ids=ids if task.gives == "ids" else [],
        note=task.note,
        progress=f"Your merges: {', '.join(map(task.named, made))}" if made else "",
        prompt=f"Choose merge {len(made) + 1} of {task.merges}" if choices else "",
        choices=choices,
        placeholder=task.placeholder if isinstance(task, TypedExercise) else "",
        messages=_messages(task, attempt),
    )


def _corpus(task: Exercise, step: int) -> Picture:
    rows = task.rows(step)
    view = views.chunks_view(task.tokenizer, [ids for ids, _ in rows])
    if not isinstance(task.source, str):
        view["stretch"]["weights"] = [times for _, times in rows]
    return Picture(view, f"The corpus after merge {step}" if step else "The corpus")


def _messages(task: Exercise, attempt: Attempt) -> list[Message]:
    said: list[Message] = []
    try:
        if (mark := attempt.mark()) and mark.right:
            said.append((f"Right. {mark.reason}", "success"))
        elif mark:
            said.append((f"Not quite. {mark.reason}", "warning"))
        elif attempt.solved:
            said.append(("You have solved this one.", "success"))
    except BPEError as error:
        said.append((str(error), "error"))
    if attempt.revealed and not attempt.solved:
        answer, working = task.solve()
        said.append(("\n".join([f"Answer: {answer}", *working]), "info"))
    return said


def ways_on(attempt: Attempt, solved: Collection[str]) -> list[Button]:
    """List the buttons under an exercise, given the kinds that are solved.

    An action is "work" with a method of the attempt, or "turn" with another level and kind.
    """
    kinds, levels = list(KINDS), list(LEVELS)
    place = kinds.index(attempt.kind)
    unsolved = [kind for kind in kinds[place + 1 :] + kinds[:place] if kind not in solved]
    harder = levels[levels.index(attempt.level) + 1 :]
    ways = []
    if not attempt.solved and not attempt.revealed:
        ways.append(Button("Show the answer", ("work", "revealing")))
    elif unsolved:
        ways.append(Button("Next exercise", ("turn", attempt.level, unsolved[0]), primary=True))
    elif harder:
        ways.append(Button("Next level", ("turn", harder[0], kinds[0]), primary=True))
    return [*ways, Button("Start again", ("work", "restarted"))] if attempt.chosen else ways


def tally(solved: Collection[str]) -> str:
    """Say how many exercises of a set are solved."""
    return f"{len(solved)} of {len(KINDS)} solved"


def about_sets(level: Level) -> str:
    """Describe a level, and say what a set is."""
    return f"{LEVELS[level]} The same set number gives everyone the same exercises."
