"""BPE-dropout as a replay: BPE's encoding, one chunk at a time, with the skipped merges marked."""

from typing import ClassVar

from bpe.display.replays.encoding import EncodingReplay
from bpe.display.replays.frames import Candidate, Change, CodeLine, Frame, Wording
from bpe.display.sentences import Sentence, counted, merge_of, strong, token, word
from bpe.engine.models.dropout import DropoutEvent
from bpe.engine.models.model import Event

_SKIPS_NAMED = 3


class DropoutReplay(EncodingReplay):
    """One sample of an encoding with dropout, with the members that `frames.Replay` describes."""

    wording: ClassVar[Wording] = {
        **EncodingReplay.wording,
        "candidates": "Learned pairs in this chunk",
        "history": "Steps so far",
    }
    code: ClassVar[list[CodeLine]] = []

    def frame(self, step: int) -> Frame:
        """Describe the text after `step` steps, and what the next one skips and merges."""
        frame = super().frame(step)
        if step == self.total:
            events = self.encoded.explanation.events
            skips = counted(sum(_skipped(event) for event in events), "time")
            frame["sentence"] = [frame["sentence"][0], f". A merge was skipped {skips}."]
        return frame

    def change(self, step: int) -> Change:
        """Write a step as its merge, or as the chunk in which every merge was skipped."""
        event = self.encoded.explanation.events[step - 1]
        if isinstance(event, DropoutEvent) and event.rank is None:
            return {"label": "all skipped", "sentence": [word(event.chunk)]}
        change = super().change(step)
        if _skipped(event):
            change["label"] += f", {_skipped(event):,} skipped"
        return change

    def _candidates(self, event: Event) -> list[Candidate]:
        """Mark the skipped merges. One pair can have two bars, for two places in the chunk."""
        bars = super()._candidates(event)
        taken = len(bars) if event.rank is None else min(_skipped(event), len(bars) - 1)
        for place, bar in enumerate(bars):
            bar.pop("chosen", None)
            bar.pop("mark", None)
            if place < taken:
                bar["mark"] = "skipped"
            elif place == taken:
                bar["chosen"], bar["mark"] = True, "next"
        return bars

    def _why(self, event: Event) -> Sentence:
        said: Sentence = ["In ", word(event.chunk), ", "] if isinstance(event, DropoutEvent) else []
        named = event.candidates[: min(_skipped(event), _SKIPS_NAMED)]
        for place, (_, left, right) in enumerate(named):
            said += [", " if place else strong("dropout skips "), token(left), " + ", token(right)]
        if _skipped(event) > len(named):
            said.append(f" and {_skipped(event) - len(named):,} more")
        if event.rank is None or event.left_id is None or event.right_id is None:
            return [*said, ". No other merge is possible, so this chunk stays as it is."]
        said.append(". Next: " if named else "the earliest merge is not skipped. Next: ")
        said += [*merge_of(event.left_id, event.right_id, event.id), ", which is "]
        said += [strong(f"merge {self._number(event.rank):,}"), "."]
        return (
            [*said, " What was skipped gets another chance, if it still fits."] if named else said
        )


def _skipped(event: Event) -> int:
    return event.skipped if isinstance(event, DropoutEvent) else 0
