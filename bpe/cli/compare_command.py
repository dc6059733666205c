"""`bpe-lab compare`: how many tokens some files take under each of several tokenizers."""

from math import isnan
from pathlib import Path
from typing import TYPE_CHECKING

import click

from bpe.cli import arguments, terminal
from bpe.formats import files

if TYPE_CHECKING:
    import pandas as pd

_SAVERS = 10  # tokens listed as saving most


@click.command()
@click.argument("names", metavar="TOKENIZER...", nargs=-1, required=True)
@click.option(
    "--on", metavar="FILE", multiple=True, required=True, help="A text file. Can be repeated."
)
@click.option("-o", "--output", metavar="OUT", help="Also write the table to this CSV file.")
@arguments.split_options(arguments.FOR_BARE_FILES)
@click.option("--encoding", metavar="NAME", default="utf-8", help="Of files that have no BOM.")
def compare(
    names: tuple[str, ...],
    on: tuple[str, ...],
    output: str | None,
    split: str | None,
    pattern: str | None,
    encoding: str,
) -> None:
    """Count the tokens of files under several tokenizers.

    A TOKENIZER is a file, a folder or a vocabulary's name. A FILE may be of any size, and - is
    standard input. For two tokenizers, this also lists the tokens that save most.

    \b
    Examples:
      bpe-lab compare gpt2 cl100k_base o200k_base --on hindi.txt --on app.py -o table.csv
      bpe-lab compare cl100k_base extended.json --on hindi.txt
    """
    from bpe.analysis import tallies  # here, so that other commands do not wait for pandas

    if output is not None:
        arguments.check_output(output, "bpe-lab", [*on, *names])  # a format of one file
        files.check_writable(Path(output))  # which, unlike a tokenizer, cannot go into a folder
    texts = {terminal.name_of(file): terminal.text(file, encoding, "Encoding") for file in on}
    for_bare_files = arguments.chosen_split(split, pattern)
    tokenizers = {name: arguments.load(name, None, for_bare_files) for name in names}

    found = tallies.tally_files(tokenizers, texts)
    report = tallies.side_by_side(found)
    _print(report.table[["file", "tokenizer", *tallies.COSTS, *tallies.SHARES]])
    terminal.say(report.sentence)
    if output is not None:
        files.write({Path(output): report.csv({})})
        terminal.tell(f"Wrote {output}.")
    if len(tokenizers) == 2:
        both = (tallies.Measured(n, one, (*found[n].values(),)) for n, one in tokenizers.items())
        saved = tallies.savings(*both)
        terminal.say(saved.sentence)
        if len(saved.table):
            terminal.say("")
            _print(saved.table.head(_SAVERS))


def _print(table: "pd.DataFrame") -> None:
    """Print a table, with numbers to the right and text to the left."""
    from bpe.analysis.tallies import number_forms

    columns, forms = [], number_forms(table)
    for name in table.columns:
        form = forms.get(name, "")
        cells = [name, *("-" if form and isnan(x) else format(x, form) for x in table[name])]
        width = max(map(len, cells))
        columns.append([cell.rjust(width) if form else cell.ljust(width) for cell in cells])
    for row in zip(*columns, strict=True):
        terminal.say("  ".join(row))
    terminal.say("")
