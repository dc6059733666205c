"""Finished figures and tables of steps, and saving them. `svg.drawings` draws them."""

import base64
import html
import io
import os
import re
import unicodedata
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from bpe.display import labels
from bpe.display.svg.painter import STYLES, Style
from bpe.engine.tokenizer import Tokenizer
from bpe.engine.training.trace import AnyTrace
from bpe.errors import BPEError, quoted
from bpe.formats import files


@dataclass(frozen=True, repr=False)
class Figure:
    """One picture as SVG. A notebook draws it, and `svg` is its text."""

    svg: str
    title: str
    table: "TextTable | None" = None

    def save(self, path: str | os.PathLike[str]) -> list[Path]:
        """Write an .svg file, or for a table of merges also .tex or .md, and return its path."""
        target = destination(path, [".svg", *_WRITERS] if self.table else [".svg"])
        return save({target: self.text(target.suffix.lower())})

    def text(self, suffix: str) -> str:
        """Give the contents of a file with this suffix."""
        write = _WRITERS.get(suffix)
        return write(self.table) if write and self.table else self.svg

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
        with zipfile.ZipFile(archive := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as zipped:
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


# Tables, in LaTeX or Markdown. Tokens stay plain text in both.

_LATEX = {
    **{sign: f"\\{sign}" for sign in "#$%&_{}"},
    **{sign: f"{sign}{{}}" for sign in "-,!?"},  # which TeX would join with the next sign
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "'": r"\textquotesingle{}",
    "`": r"\textasciigrave{}",
    '"': r"\symbol{34}",
    "␣": r"\textvisiblespace{}",
    "▁": r"\rule{0.5em}{0.15em}",
    "↵": r"$\hookleftarrow$",
    "⇥": r"$\rightarrow\!\mid$",
    "⟨": r"$\langle$",
    "⟩": r"$\rangle$",
    "…": r"\ldots{}",
    "·": r"\textperiodcentered{}",
}
_IN_EVERY_TEX_FONT = re.compile(r"[ -~À-ÏÑ-ÖØ-Ýß-ïñ-öø-ýÿ]")
# pdfLaTeX stops at a character that it does not know. XeLaTeX leaves out one that its font lacks.
_CHARACTER_MACRO = r"""% A character that the font lacks is printed as its code point.
\providecommand{\bpechar}[2]{\ifdefined\Umathchar\iffontchar\font"#1 #2\else
  $\langle$U+#1$\rangle$\fi\else$\langle$U+#1$\rangle$\fi}
"""


class TextTable(NamedTuple):
    """Some rows under a header. The first column numbers them."""

    header: list[str]
    rows: list[list[str | bytes]]  # each cell is a number as it is written, or a token

    @property
    def holds_tokens(self) -> list[bool]:
        """For each column, whether it holds tokens, which are set flush left."""
        return [isinstance(cell, bytes) for cell in (self.rows[0] if self.rows else self.header)]


def steps_table(trace: AnyTrace, numbers: range) -> TextTable:
    """List the steps of a run that have these numbers, counted from 1."""

    def written(column: str, value: object) -> str | bytes:
        form = ".3f" if isinstance(value, float) else "," if column == "count" else ""
        return value if isinstance(value, bytes) else format(value, form)

    columns = trace.step_columns
    rows = [list(map(written, columns, trace.step_row(number - 1))) for number in numbers]
    return TextTable([column.capitalize() for column in columns], rows)


def merges_table(tokenizer: Tokenizer, numbers: range) -> TextTable:
    """List the merges of a finished tokenizer that have these numbers."""
    header, merges = ["Merge", "Left", "Right", "New token", "Id"], tokenizer.merges
    listed = ((n, merges[n - 1]) for n in numbers)
    return TextTable(header, [[f"{n}", *map(tokenizer.token, m), f"{m[2]}"] for n, m in listed])


def _markdown(table: TextTable) -> str:
    """Write a table as GitHub and Jupyter read it."""
    rule = [":--" if tokens else "--:" for tokens in table.holds_tokens]
    rows = [table.header, rule, *(map(_markdown_cell, row) for row in table.rows)]
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def _markdown_cell(cell: str | bytes) -> str:
    """Write a token as code. Readers disagree on | and ` within it, so those become entities."""
    if isinstance(cell, str):
        return cell
    text = labels.label(cell)
    if "|" not in text and "`" not in text:
        return f"`{text}`"
    return "<code>" + "".join(c if c.isalnum() else f"&#{ord(c)};" for c in text) + "</code>"


def _latex(table: TextTable) -> str:
    """Write a table as a `tabular` that needs no package, for pdfLaTeX, XeLaTeX or LuaLaTeX."""
    columns = "".join("l" if tokens else "r" for tokens in table.holds_tokens)
    header = " & ".join(table.header) + r" \\"
    rows = [" & ".join(map(_latex_cell, row)) + r" \\" for row in table.rows]
    lines = [rf"\begin{{tabular}}{{{columns}}}", r"\hline", header, r"\hline", *rows, r"\hline"]
    text = "\n".join([*lines, r"\end{tabular}", ""])
    return _CHARACTER_MACRO + text if r"\bpechar{" in text else text


def _latex_cell(cell: str | bytes) -> str:
    if isinstance(cell, str):
        return cell
    return rf"\texttt{{{''.join(map(_latex_character, labels.label(cell)))}}}"


def _latex_character(character: str) -> str:
    if character in _LATEX or _IN_EVERY_TEX_FONT.match(character):
        return _LATEX.get(character, character)
    seat = r"\ " if unicodedata.combining(character) else ""
    return rf"{seat}\bpechar{{{ord(character):04X}}}{{{character}}}"


_WRITERS = {".tex": _latex, ".md": _markdown}
