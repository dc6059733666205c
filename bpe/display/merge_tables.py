"""The steps of a run as a table, in LaTeX, Markdown or SVG. Tokens stay plain text in each."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from bpe import limits
from bpe.display import labels
from bpe.display.svg import boxes
from bpe.display.svg.boxes import Box
from bpe.display.svg.painter import Painter, Style
from bpe.engine.tokenizer import Tokenizer
from bpe.engine.training.algorithms import AnyTrace

Cell = str | bytes  # a number as it is written, or a token

_MERGE = ["Merge", "Left", "Right", "New token", "Id"]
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
    rows: list[list[Cell]]

    def blanked(self) -> "TextTable":
        """Keep only the header and the numbers, for an exam."""
        return TextTable(self.header, [[row[0], *[""] * (len(row) - 1)] for row in self.rows])

    @property
    def holds_tokens(self) -> list[bool]:
        """For each column, whether it holds tokens, which are set flush left."""
        return [isinstance(cell, bytes) for cell in (self.rows or [list[Cell](self.header)])[0]]


def of_steps(trace: AnyTrace, numbers: range) -> TextTable:
    """List the steps of a run that have these numbers, counted from 1."""

    def written(column: str, value: object) -> Cell:
        if isinstance(value, float):
            return f"{value:.3f}"
        return (
            value if isinstance(value, bytes) else format(value, "," if column == "count" else "")
        )

    columns = trace.step_columns
    rows = [list(map(written, columns, trace.step_row(number - 1))) for number in numbers]
    return TextTable([column.capitalize() for column in columns], rows)


def of_merges(tokenizer: Tokenizer, numbers: range) -> TextTable:
    """List the merges of a finished tokenizer that have these numbers."""
    merges = ((n, tokenizer.merges[n - 1]) for n in numbers)
    return TextTable(
        _MERGE, [[f"{n}", *map(tokenizer.token, ids), f"{ids[2]}"] for n, ids in merges]
    )


def markdown(table: TextTable) -> str:
    """Write a table as GitHub and Jupyter read it."""
    rule = [":--" if tokens else "--:" for tokens in table.holds_tokens]
    rows = [table.header, rule, *(map(_markdown_cell, row) for row in table.rows)]
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def _markdown_cell(cell: Cell) -> str:
    """Write a token as code. Readers disagree on | and ` within it, so those become entities."""
    if isinstance(cell, str):
        return cell
    text = labels.label(cell)
    if "|" not in text and "`" not in text:
        return f"`{text}`"
    return "<code>" + "".join(c if c.isalnum() else f"&#{ord(c)};" for c in text) + "</code>"


def latex(table: TextTable) -> str:
    """Write a table as a `tabular` that needs no package, for pdfLaTeX, XeLaTeX or LuaLaTeX."""
    columns = "".join("l" if tokens else "r" for tokens in table.holds_tokens)
    header = " & ".join(table.header) + r" \\"
    rows = [" & ".join(map(_latex_cell, row)) + r" \\" for row in table.rows]
    lines = [rf"\begin{{tabular}}{{{columns}}}", r"\hline", header, r"\hline", *rows, r"\hline"]
    text = "\n".join([*lines, r"\end{tabular}", ""])
    return _CHARACTER_MACRO + text if r"\bpechar{" in text else text


def _latex_cell(cell: Cell) -> str:
    if isinstance(cell, str):
        return cell
    return rf"\texttt{{{''.join(map(_latex_character, labels.label(cell)))}}}"


def _latex_character(character: str) -> str:
    if character in _LATEX or _IN_EVERY_TEX_FONT.match(character):
        return _LATEX.get(character, character)
    seat = r"\ " if unicodedata.combining(character) else ""
    return rf"{seat}\bpechar{{{ord(character):04X}}}{{{character}}}"


WRITERS = {".tex": latex, ".md": markdown}


def draw(table: TextTable, style: Style) -> Box:
    """Draw the first rows of a table."""
    painter = Painter({"tokens": {}, "glyphs": {}, "marker": None}, style, 18)

    def drawn(cell: Cell) -> Box:
        if isinstance(cell, bytes):
            return painter.word(labels.as_text(cell[:200]), 220)
        return boxes.prose(cell, 18, style.ink) if cell else Box(110, painter.height)

    header = [boxes.prose(name, 18, style.ink, bold=True) for name in table.header]
    cells = [header, *(list(map(drawn, row)) for row in table.rows[: limits.FIGURE_LINES])]
    widths = [max(cell.width for cell in column) for column in zip(*cells, strict=True)]
    parts = []
    for row in cells:
        parts.append(_row(row, widths, table.holds_tokens))
        colour = style.ink if row is header else style.bar
        parts.append(boxes.layers([boxes.line(0, 1, parts[-1].width, 1, colour)]))
    if more := len(table.rows[limits.FIGURE_LINES :]):
        parts.append(boxes.prose(f"{more:,} more are not drawn.", 14, style.soft))
    return boxes.column(parts, gap=2)


def _row(cells: Sequence[Box], widths: Sequence[float], flush_left: Sequence[bool]) -> Box:
    columns = zip(cells, widths, flush_left, strict=True)
    return boxes.row(
        [boxes.widened(c, w, "start" if left else "end") for c, w, left in columns], 28
    )
