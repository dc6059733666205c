"""A visitor's answers on Practice and Learn.

They are apart from the workspace, so that a teacher who has worked an exercise can share its link.
"""

from dataclasses import dataclass, replace

from bpe.teaching.exercises.attempts import Attempt
from bpe.teaching.exercises.exercises import Level


@dataclass(frozen=True)
class Reply:
    """The option that the visitor chose for one chapter's question."""

    chapter: str = ""
    option: str = ""


@dataclass(frozen=True)
class Answers:
    """All of a visitor's attempts and replies."""

    attempts: tuple[Attempt, ...] = ()
    replies: tuple[Reply, ...] = ()

    def attempt(self, seed: int, level: Level, kind: str) -> Attempt:
        """Find the attempt at an exercise, or make an empty one."""
        found = (one for one in self.attempts if one.exercise == (seed, level, kind))
        return next(found, Attempt(seed, level, kind))

    def with_attempt(self, attempt: Attempt) -> "Answers":
        """Put this attempt in place of any earlier one at the same exercise."""
        others = (one for one in self.attempts if one.exercise != attempt.exercise)
        return replace(self, attempts=(*others, attempt))

    def reply(self, chapter: str) -> str:
        """Find the option chosen in a chapter. It is empty if there is none yet."""
        return next((one.option for one in self.replies if one.chapter == chapter), "")

    def with_reply(self, reply: Reply) -> "Answers":
        """Put this reply in place of any earlier one in the same chapter."""
        others = (one for one in self.replies if one.chapter != reply.chapter)
        return replace(self, replies=(*others, reply))

    def merged(self, newer: "Answers") -> "Answers":
        """Join the answers from two tabs. The newer ones win, but what is solved stays solved."""
        both = self
        for attempt in newer.attempts:
            if attempt.solved or not self.attempt(*attempt.exercise).solved:
                both = both.with_attempt(attempt)
        for reply in newer.replies:
            both = both.with_reply(reply)
        return both
