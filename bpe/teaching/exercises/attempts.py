"""A student's progress with an exercise, and the exhibit that shows it.

The app and the static site draw `statement` and then `work`, and keep each new `Attempt`.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Self

from bpe.display import views
from bpe.engine.record import Pair
from bpe.errors import valid_text
from bpe.teaching.exercises.exercises import LEVELS, Exercise, Level, TypedExercise
from bpe.teaching.exercises.kinds import KINDS, ChooseMerges, exercise
from bpe.teaching.exhibits import Box, Button, Figures, Part, Picture, Row, Say

TITLES = {kind: f"{number} · {KINDS[kind].title}" for number, kind in enumerate(KINDS, 1)}
ABOUT_SETS = "The same set number gives everyone the same exercises."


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
    def task(self) -> Exercise:
        """The exercise, going on from the student's own merges."""
        task = exercise(*self.exercise)
        return task.after(_pairs(self.chosen)) if self.chosen else task

    def answering(self, text: str) -> Self:
        """Check a typed answer."""
        tried = replace(self, typed=valid_text(text) or " ")  # an empty answer gets a message too
        return replace(tried, solved=self.solved or tried.mark().tone == "success")

    def choosing(self, pair: Pair) -> Self:
        """Try a pair as the next merge."""
        tried = replace(self, wrong=tuple(pair))
        if tried.mark().tone != "success":
            return tried
        is_last = len(_pairs(self.chosen)) + 1 == self.task.merges
        return replace(self, chosen=(*self.chosen, *pair), wrong=(), solved=self.solved or is_last)

    def after(self, button: str, *pair: int) -> Self:
        """Go on as a button asks: "choose" a pair, "reveal" the answer, or "restart"."""
        if button == "choose":
            return self.choosing((pair[0], pair[1]))
        return replace(self, revealed=True) if button == "reveal" else type(self)(*self.exercise)

    def among(self, tried: Iterable[Self]) -> Self:
        """Find the attempt at the same exercise. Without one, give this one."""
        return next((one for one in tried if one.exercise == self.exercise), self)

    def added_to(self, tried: Iterable[Self]) -> tuple[Self, ...]:
        """Put this attempt in place of any earlier one at the same exercise."""
        return *(one for one in tried if one.exercise != self.exercise), self

    def mark(self) -> Say:
        """Mark the last answer. Before the first, there is nothing to say."""
        task, tried = exercise(*self.exercise), _pairs(self.chosen + self.wrong)
        if isinstance(task, ChooseMerges) and tried:
            return task.mark(tried[:-1], tried[-1])
        if isinstance(task, TypedExercise) and self.typed:
            return task.mark(self.typed)
        return Say("You have solved this one.", "success") if self.solved else Say("")


def _pairs(ids: tuple[int, ...]) -> list[Pair]:
    return list(zip(ids[::2], ids[1::2], strict=False))


def statement(attempt: Attempt) -> Iterator[Part]:
    """Lay out the question, and all that it gives."""
    task, made = attempt.task, _pairs(attempt.chosen)
    yield Say(task.question, "info")
    if task.shown_step is not None:
        step = task.shown_step + len(made)
        rows = task.rows(step)
        corpus = views.chunks_view(task.tokenizer, [ids for ids, _ in rows])
        if not isinstance(task.source, str):
            corpus["stretch"]["weights"] = [times for _, times in rows]
        yield Picture(corpus, f"The corpus after merge {step}" if step else "The corpus")
    steps = task.run.trace.steps
    if task.gives == "ids":
        yield Figures({f"= {task.spelled([id])}": str(id) for id in task.symbols})
        yield Figures({f"= {step.left_id} + {step.right_id}": str(step.id) for step in steps})
    elif task.gives == "merges":
        pairs = (views.ids_view(task.tokenizer, [s.left_id, s.right_id], True) for s in steps)
        yield Row(
            *(Picture(pair, f"Merge {n} joins", small=True) for n, pair in enumerate(pairs, 1))
        )
    yield Say(task.note, "note")
    if made:
        yield Say(f"Your merges: {', '.join(map(task.named, made))}")


def work(attempt: Attempt, tried: Iterable[Attempt]) -> Iterator[Part]:
    """Lay out the place for the answer, its mark and the ways on. `tried` has all the attempts.

    A button's action is "check" for the typed answer, "work" with what `Attempt.after` takes, or
    "turn" with another level and kind.
    """
    task, made = attempt.task, len(_pairs(attempt.chosen))
    if isinstance(task, TypedExercise):
        box = Box("answer", "Your answer", 1, task.placeholder, required=False, role="answer")
        yield Row(box, Button("Check", ("check",), primary=not attempt.solved))
    elif made < task.merges:
        yield Say(f"Choose merge {made + 1} of {task.merges}")
        pairs = sorted(task.run.trace.log.pair_counts(made), key=task.named)
        yield Row(*(Button(task.named(pair), ("work", "choose", *pair)) for pair in pairs))
    yield attempt.mark()
    if attempt.revealed and not attempt.solved:
        answer, working = task.solve()
        yield Say("\n".join([f"Answer: {answer}", *working]), "info")
    solved = {one.kind for one in tried if one.solved and one.exercise[:2] == attempt.exercise[:2]}
    yield Row(*_ways_on(attempt, solved))
    yield Say(f"{len(solved)} of {len(KINDS)} solved", "note")


def _ways_on(attempt: Attempt, solved: set[str]) -> Iterator[Button]:
    kinds, levels = list(KINDS), list(LEVELS)
    place = kinds.index(attempt.kind)
    unsolved = [kind for kind in kinds[place + 1 :] + kinds[:place] if kind not in solved]
    if not attempt.solved and not attempt.revealed:
        yield Button("Show the answer", ("work", "reveal"))
    elif unsolved:
        yield Button("Next exercise", ("turn", attempt.level, unsolved[0]), primary=True)
    elif harder := levels[levels.index(attempt.level) + 1 :]:
        yield Button("Next level", ("turn", harder[0], kinds[0]), primary=True)
    if attempt.chosen:
        yield Button("Start again", ("work", "restart"))
