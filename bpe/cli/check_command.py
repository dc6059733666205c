"""`bpe-lab check`, which marks the merges that a class handed in."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from bpe.cli import arguments, terminal
from bpe.cli.train_command import read_picks
from bpe.engine.training.ranking import TIE_RULES
from bpe.engine.training.settings import ALPHABETS
from bpe.errors import BPEError, quoted
from bpe.formats import files
from bpe.teaching.checker.assignment import Assignment, TableOrTextError

if TYPE_CHECKING:
    from bpe.teaching.checker.diagnosis import Mark
    from bpe.teaching.checker.submissions import Student

_OUR_HEADER = "file,verdict,first_wrong,"


@click.command()
@click.argument("corpus", metavar="CORPUS")
@click.argument("handed_in", metavar="SUBMISSION...", nargs=-1, required=True)
@click.option("-o", "--output", metavar="CSV", help="Write a row for each student to this file.")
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
@click.option(
    "--word-counts/--text",
    default=None,
    help="Whether CORPUS is a table of words and their counts.",
)
def check(corpus: str, handed_in: tuple[str, ...], output: str | None, **options: Any) -> None:
    """Mark students' merges, and find the cause of each wrong list.

    A SUBMISSION is a file, or a folder or zip of them as course sites export. Nothing in it is
    run. The options fix what the assignment asks; where one is left out, every usual choice is
    right. A class needs --merges or --vocab-size. The exit status is 0 whenever the marking ran,
    whatever the verdicts.

    \b
    Examples:
      bpe-lab check book.txt submissions.zip --merges 200 -o marks.csv
      bpe-lab check book.txt week3/ --merges 200 --split gpt2 --ties greatest -o marks.csv
      bpe-lab check counts.txt my-merges.txt --word-counts --end-of-word '</w>'
    """
    # The checker is imported only now, so that the other commands start quickly.
    from bpe.teaching.checker import causes, marks

    if output is not None:
        arguments.check_output(output, "bpe-lab", [corpus, *handed_in])
        if os.path.isdir(output) or output.endswith(("/", os.sep)):
            raise click.UsageError("-o needs the name of a file, such as marks.csv.")
    assignment = _assignment(corpus, options)
    assignment.check()  # a fault in the assignment is reported before any marking
    students = _students(handed_in, corpus, output)
    if len(students) > 1 and not assignment.states_length:
        raise BPEError(
            "Marking a class needs the number of merges, or a list that stops early would be "
            "right. Add --merges or --vocab-size."
        )
    marked = []
    try:
        for student in students:
            marked.append(marks.mark(assignment, student))
            terminal.say(_line(marked[-1], in_full=output is None))
    except KeyboardInterrupt:
        if output and marked:  # beside the file, so that an earlier run's marks stay whole
            partial = Path(output).with_suffix(".partial.csv")
            files.write({partial: marks.as_csv(marked)})
            terminal.tell(
                f"Wrote the first {len(marked):,} of {len(students):,} marks to {partial}."
            )
        raise
    if output is not None:
        files.write({Path(output): marks.as_csv(marked)})
        terminal.say(f"Wrote {output}.")
    for total in marks.totals(marked):
        terminal.say(total)
    if len(students) > 1 and (blind_spots := causes.blind_spots(assignment)):
        terminal.say(blind_spots)


def _assignment(corpus: str, options: dict[str, Any]) -> Assignment:
    name, word_counts = terminal.name_of(corpus), options.pop("word_counts")
    blocks = files.decode_blocks(terminal.blocks(corpus), name, options.pop("encoding"))
    options["split"] = arguments.chosen_split(options["split"], options.pop("pattern"))
    options["specials"] = [*filter(None, named)] if (named := options.pop("special")) else None
    asked = Assignment.of(picks=read_picks(options.pop("pick")), **options)
    try:
        return asked.on([blocks], word_counts)
    except TableOrTextError:
        raise BPEError(
            f"{quoted(name, 300)} can be read as a table of word counts or as a text, and the "
            "right merges depend on which it is. Add --word-counts or --text."
        ) from None
    except BPEError as error:
        raise BPEError(f"In {quoted(name, 300)}: {error}") if word_counts else error from None


def _students(handed_in: tuple[str, ...], corpus: str, output: str | None) -> "list[Student]":
    """Collect the students' files. A folder may also hold the corpus, and the last run's marks."""
    from bpe.teaching.checker import documents, submissions

    paths = [Path(name) for name in dict.fromkeys(handed_in) if name != terminal.STANDARD_INPUT]
    if paths and len(paths) == len(handed_in) and not any(map(os.path.lexists, paths)):
        raise BPEError(f"There is no file or folder {quoted(handed_in[0], 300)}.")
    found = []
    for submission in submissions.from_paths(paths):
        if output and arguments.is_same_file(submission.name, output):
            if _OUR_HEADER not in repr(submission.content)[:60]:
                raise BPEError(f"{quoted(output, 300)} is a submission. Give -o another name.")
        elif not arguments.is_same_file(submission.name, corpus) or paths == [Path(corpus)]:
            found.append(submission)
    if terminal.STANDARD_INPUT in handed_in:
        data = b"".join(terminal.blocks(terminal.STANDARD_INPUT))
        found.append(documents.Submission(terminal.name_of(terminal.STANDARD_INPUT), data))
    if not found:
        raise BPEError(f"There are no files to mark in {quoted(handed_in[0], 300)}.")
    return submissions.by_student(found)


def _line(mark: "Mark", in_full: bool) -> str:
    cause = f" ({mark.cause})" if mark.cause else ""
    name = mark.file if mark.student in mark.file else f"{mark.student} ({mark.file})"
    return f"{name}: {mark.verdict}{cause}. {mark.explanation if in_full else ''}".strip()
