"""`bpe-lab check`, which marks the merges that a class handed in."""

import contextlib
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from bpe.cli import arguments, terminal
from bpe.cli.training import read_picks
from bpe.engine.pipeline.specials import special_names
from bpe.engine.training.ranking import TIE_RULES
from bpe.engine.training.settings import ALPHABETS
from bpe.errors import BPEError, quoted
from bpe.formats import files
from bpe.teaching.checker import submissions
from bpe.teaching.checker.assignment import Assignment, whole_text
from bpe.teaching.checker.submissions import Submission

if TYPE_CHECKING:
    from bpe.teaching.checker.marks import Mark

_OUR_HEADER = b"file,verdict,first_wrong,"


@click.command()
@click.argument("corpus", metavar="CORPUS")
@click.argument("handed_in", metavar="SUBMISSION...", nargs=-1, required=True)
@click.option("-o", "--output", metavar="CSV", help="Write a row for each submission to this file.")
@click.option("--merges", type=int, metavar="N", help="How many merges were asked for.")
@click.option("--vocab-size", type=int, metavar="N", help="Or the vocabulary size asked for.")
@arguments.split_options("How text was to be cut into chunks.")
@click.option("--alphabet", type=click.Choice(ALPHABETS), help="What the first symbols are.")
@click.option("--end-of-word", metavar="MARKER", help="The marker, such as </w>; '' for none.")
@click.option(
    "--attach-end/--no-attach-end", default=None, help="Whether it is part of the last symbol."
)
@click.option("--ties", type=click.Choice(TIE_RULES), help="Who wins at equal counts.")
@click.option("--min-count", default=1, metavar="N", help="No rarer pair was to be merged.")
@click.option("--special", metavar="TOKEN", multiple=True, help="A special token; '' for none.")
@click.option(
    "--pick", nargs=2, multiple=True, metavar="LEFT RIGHT", help="A first merge that was given."
)
@click.option("--encoding", metavar="NAME", default="utf-8", help="Of a corpus that has no BOM.")
@click.option("--word-counts", is_flag=True, help="CORPUS is a table of words and their counts.")
def check(corpus: str, handed_in: tuple[str, ...], output: str | None, **options: Any) -> None:
    """Mark students' merges, and find the cause of each wrong list.

    A SUBMISSION is a file, or a folder or zip of them as course sites export. Nothing in it is
    run. The options fix what the assignment asks; where one is left out, every usual choice is
    right. The exit status is 0 whenever the marking ran, whatever the verdicts.

    \b
    Examples:
      bpe-lab check book.txt submissions.zip --merges 200 -o marks.csv
      bpe-lab check book.txt week3/ --merges 200 --split gpt2 --ties greatest -o marks.csv
      bpe-lab check counts.txt my-merges.txt --word-counts --end-of-word '</w>'
    """
    # The checker is imported only now, so that the other commands start quickly.
    from bpe.teaching.checker import marks
    from bpe.teaching.checker.trying import search

    if output is not None:
        arguments.check_output(output, "bpe-lab", [corpus, *handed_in])
        if os.path.isdir(output) or output.endswith(("/", os.sep)):
            raise click.UsageError("-o needs the name of a file, such as marks.csv.")
    assignment = _assignment(corpus, options)
    search.searcher_for(assignment)  # a fault in the assignment is reported before any marking
    if assignment.looks_like_counts():
        terminal.tell("Warning: The corpus looks like a table. If it is one, add --word-counts.")
    found = _submissions(handed_in, corpus, output)

    with terminal.progress("Marking", " files") as report:
        marked = marks.mark_class(assignment, found, report)
    if output is None:
        for mark in marked:
            terminal.say(_line(mark))
    else:
        files.write({Path(output): marks.as_csv(marked)})
        terminal.say(f"Wrote {output}.")
    if unequal := marks.unequal_lengths(marked):
        terminal.tell(f"Warning: {unequal} Give --merges to have their length checked.")
    for total in marks.totals(marked):
        terminal.say(total)


def _assignment(corpus: str, options: dict[str, Any]) -> Assignment:
    name = terminal.name_of(corpus)
    text = whole_text(files.decode_blocks(terminal.blocks(corpus), name, options["encoding"]))
    plain = ("merges", "vocab_size", "alphabet", "end_of_word", "attach_end", "ties", "min_count")
    asked = Assignment(
        corpus="",
        split=arguments.chosen_split(options["split"], options["pattern"]),
        specials=special_names(filter(None, options["special"])) if options["special"] else None,
        picks=read_picks(options["pick"]),
        **{setting: options[setting] for setting in plain},
    )
    try:
        return asked.with_texts([text], options["word_counts"])
    except BPEError as error:
        raise BPEError(f"In {quoted(name, 300)}: {error}") from None


def _submissions(handed_in: tuple[str, ...], corpus: str, output: str | None) -> list[Submission]:
    """Collect the submissions. A folder may also hold the corpus, and the last run's marks."""
    paths = [Path(name) for name in dict.fromkeys(handed_in) if name != terminal.STANDARD_INPUT]
    if paths and len(paths) == len(handed_in) and not any(map(os.path.lexists, paths)):
        raise BPEError(f"There is no file or folder {quoted(handed_in[0], 300)}.")
    found = []
    for submission in submissions.from_paths(paths):
        if output and _is_same(submission.name, output):
            if _OUR_HEADER not in bytes(submission.content[:40]):  # type: ignore[arg-type]
                raise BPEError(f"{quoted(output, 300)} is a submission. Give -o another name.")
        elif not _is_same(submission.name, corpus) or paths == [Path(corpus)]:
            found.append(submission)
    if terminal.STANDARD_INPUT in handed_in:
        data = b"".join(terminal.blocks(terminal.STANDARD_INPUT))
        found.append(Submission(terminal.name_of(terminal.STANDARD_INPUT), data))
    if not found:
        raise BPEError(f"There are no files to mark in {quoted(handed_in[0], 300)}.")
    return found


def _is_same(first: str, second: str) -> bool:
    with contextlib.suppress(OSError, ValueError):  # a file inside a zip has no path
        return os.path.samefile(first, second)
    return False


def _line(mark: "Mark") -> str:
    cause = f" ({mark.cause})" if mark.cause else ""
    return f"{mark.file}: {mark.verdict}{cause}. {mark.explanation}"
