"""What an assignment asks, as a form. The app and the site both draw it."""

from dataclasses import dataclass
from typing import Any

from bpe import limits
from bpe.engine.pipeline.splits import pattern_split
from bpe.errors import BPEError
from bpe.formats.typed_lists import read_specials
from bpe.teaching.exhibits import Box, Input, Menu, Number, Switch
from bpe.teaching.training_setup import CHOICES, LABELS


@dataclass(frozen=True)
class Asked:
    """The settings that are stated. Each default leaves its setting open."""

    merge_count: int = 0
    split: str = "any"
    pattern: str = ""
    alphabet: str = "any"
    ties: str = "any"
    end_of_word: str = ""
    no_marker: bool = False
    specials: str = ""

    def inputs(self) -> list[Input]:
        """List the form's inputs. The first is the number of merges."""
        boxes = ["specials", "end_of_word"]
        if self.split == "pattern" or self.pattern:
            boxes.insert(0, "pattern")
        return [
            Number("merge_count", "Number of merges (0 if not stated)", 0, limits.APP.merges),
            *(
                Menu(name, LABELS[name][0], {"any": "not stated"} | CHOICES[name], drop=True)
                for name in ("alphabet", "ties", "split")
            ),
            *(Box(name, LABELS[name][0], placeholder="", required=False) for name in boxes),
            Switch("no_marker", "No end-of-word marker"),
        ]

    def stated(self) -> str:
        """Name the settings that are stated, so that they show while the form is folded away."""
        parts = []
        for one in self.inputs():
            if (value := getattr(self, one.name)) != getattr(Asked, one.name):
                said = one.options[value] if isinstance(one, Menu) else str(value)[:60]
                name = one.label.partition(" (")[0]
                parts.append(name if isinstance(one, Switch) else f"{name}: {said}")
        return " · ".join(parts)

    def options(self) -> dict[str, Any]:
        """Give the settings but for the number of merges, as the checkers' keyword arguments."""
        menus = {name: getattr(self, name) for name in ("split", "alphabet", "ties")}
        if self.split == "pattern":
            if not self.pattern:
                raise BPEError("There is no pattern. Give one, or choose another split.")
            menus["split"] = pattern_split(self.pattern)
        return {name: value for name, value in menus.items() if value != "any"} | {
            "end_of_word": "" if self.no_marker else self.end_of_word or None,
            "specials": read_specials(self.specials) or None,
        }
