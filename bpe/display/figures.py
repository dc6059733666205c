"""Finished figures, and saving them."""

import base64
import html
import io
import os
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from bpe import limits
from bpe.display import merge_tables, player
from bpe.display.legend import Json
from bpe.display.player import Phase, Replay
from bpe.display.svg import boxes, drawings
from bpe.display.svg.painter import STYLES, Style
from bpe.errors import BPEError, quoted
from bpe.formats import files


@dataclass(frozen=True, repr=False)
class Figure:
    """One picture as SVG. A notebook draws it, and `svg` is its text."""

    svg: str
    title: str
    table: merge_tables.TextTable | None = None

    def save(self, path: str | os.PathLike[str]) -> list[Path]:
        """Write an .svg file, or for a table of merges also .tex or .md, and return its path."""
        target = destination(path, [".svg", *merge_tables.WRITERS] if self.table else [".svg"])
        write = merge_tables.WRITERS.get(target.suffix.lower())
        return save({target: write(self.table) if write and self.table else self.svg})

    def image(self) -> str:
        """Write the figure as an HTML image, which survives where scripts and styles do not."""
        data = base64.b64encode(self.svg.encode()).decode()
        alt = html.escape(self.title)
        return f'<img alt="{alt}" style="max-width:100%" src="data:image/svg+xml;base64,{data}">'

    def _repr_svg_(self) -> str:
        return self.svg

    def __repr__(self) -> str:
        return f"<Figure: {self.title}>"


@dataclass(frozen=True, repr=False)
class Series:
    """The figures of a range of steps. Iterating gives them in order."""

    by_step: Mapping[int, Figure]

    def save(self, path: str | os.PathLike[str]) -> list[Path]:
        """Write numbered files, such as merge-03.svg for "merge.svg", or one .zip of them."""
        target = destination(path, [".svg", ".zip"])
        if target.suffix.lower() == ".zip":
            return save({target: self.zipped(target.stem)})
        return save({target.with_name(name): svg for name, svg in self.named(target.stem).items()})

    def named(self, stem: str) -> dict[str, str]:
        """Give each figure's text a file name. The numbers are padded, so that they sort."""
        digits = max(2, len(str(max(self.by_step))))
        return {f"{stem}-{step:0{digits}}.svg": one.svg for step, one in self.by_step.items()}

    def zipped(self, stem: str) -> bytes:
        """Put the numbered files in a zip."""
        archive = io.BytesIO()
        with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as zipped:
            for name, svg in self.named(stem).items():
                zipped.writestr(name, svg)
        return archive.getvalue()

    def __iter__(self) -> Iterator[Figure]:
        return iter(self.by_step.values())

    def __len__(self) -> int:
        return len(self.by_step)

    def _repr_html_(self) -> str:
        return "".join(f"<p>{figure.image()}</p>" for figure in self)

    def __repr__(self) -> str:
        return f"<Figures of steps {min(self.by_step):,} to {max(self.by_step):,}>"


def style_of(name: str, hide_answer: bool = False) -> Style:
    """Look up a style by the name that a user gave."""
    if not isinstance(name, str) or (known := name.replace("color", "colour")) not in STYLES:
        raise BPEError(f"There is no style {quoted(name)}. Choose 'colour' or 'print'.")
    return replace(STYLES[known], hides_answer=bool(hide_answer))


def check_length(shown: range) -> None:
    """Refuse a range of steps that would take too long to draw."""
    if len(shown) > limits.FIGURE_STEPS:
        raise BPEError(
            f"That is {len(shown):,} figures, and at most {limits.FIGURE_STEPS} are made at once. "
            "Take the steps in several ranges."
        )


def of_steps(replay: Replay, shown: range, style: Style, page: int = 0) -> Series:
    """Draw some steps of a replay, on one page of its text."""
    check_length(shown)
    built = player.build(replay, shown, page)
    drawn = zip(shown, drawings.steps(built, shown, style), strict=True)
    return Series(
        {step: _figure(box, drawings.step_title(built, step, style)) for step, box in drawn}
    )


def of_step(
    replay: Replay, step: int, style: Style, page: int = 0, phase: Phase = "choice"
) -> Figure:
    """Draw one step of a replay, as the player shows it in one of its phases."""
    done = step + 1 if phase == "result" and not style.hides_answer else step
    window = player.build(replay, range(step, done + 1), page)
    [box] = drawings.steps(window, range(step, step + 1), style, phase)
    return _figure(box, drawings.step_title(window, done, style))


def of_view(picture: Json, style: Style, with_ids: bool = True) -> Figure:
    """Draw a `tokens_view`, a `tree_view` or an `aligned_view`."""
    if picture["kind"] == "tree":
        return of_trees([picture], style)
    if picture["kind"] == "aligned":
        return _figure(drawings.aligned(picture, style), "One text under several tokenizers")
    return _figure(drawings.tokens(picture, style, with_ids), "A text as tokens")


def of_trees(trees: Sequence[Json], style: Style) -> Figure:
    """Draw several `tree_view`s side by side."""
    return _figure(drawings.trees(trees, style), "The merges that make each token")


def of_table(table: merge_tables.TextTable, style: Style) -> Figure:
    """Draw a table of merges, which can then also be saved as LaTeX or Markdown."""
    table = table.blanked() if style.hides_answer else table
    return replace(_figure(merge_tables.draw(table, style), "A table of merges"), table=table)


def _figure(box: boxes.Box, title: str) -> Figure:
    return Figure(boxes.document(box, title), title)


def destination(path: object, suffixes: Sequence[str]) -> Path:
    """Check that a user's path has one of the suffixes that can be written."""
    target = Path(files.checked_path(path))
    if target.suffix.lower() not in suffixes:
        is_png = target.suffix.lower() == ".png"
        raise BPEError(
            f"{quoted(target.name)} has to end in {' or '.join(suffixes)}."
            + (" For a PNG, use the Figure menu of the app, or convert the SVG." if is_png else "")
        )
    return target


def save(contents: Mapping[Path, str | bytes]) -> list[Path]:
    """Write some files, with text as UTF-8, and return their paths."""
    files.write({p: c.encode() if isinstance(c, str) else c for p, c in contents.items()})
    return list(contents)
