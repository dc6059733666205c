"""The `bpe-lab` command. It gathers the subcommands, and turns any failure into one line."""

import sys
from typing import Any, NoReturn

import click

from bpe.cli import terminal
from bpe.cli.check_command import check
from bpe.cli.compare_command import compare
from bpe.cli.encode_commands import decode, encode
from bpe.cli.serve_command import serve
from bpe.cli.site_command import site
from bpe.cli.train_command import train
from bpe.cli.vocabulary_commands import convert, fetch
from bpe.errors import BPEError

INTERRUPTED = 130  # what a shell reports for Ctrl-C


class _Command(click.Group):
    """A group of commands that reports each failure in one line, with no traceback."""

    def main(self, *arguments: Any, **options: Any) -> NoReturn:
        """Run the command and exit. Click itself leaves quietly when a pipe is closed."""
        options["standalone_mode"] = False
        try:
            with terminal.plain_warnings():
                sys.exit(super().main(*arguments, **options))
        except click.UsageError as error:
            command = error.ctx.command_path if error.ctx else "bpe-lab"
            message = " ".join(error.format_message().split())
            _fail(f"{message} See '{command} --help'.", error.exit_code)
        except BPEError as error:
            _fail(str(error), 1)
        except MemoryError:
            _fail("There is not enough memory for this. Use less text.", 1)
        except click.Abort:
            terminal.tell("Interrupted.")
            sys.exit(INTERRUPTED)


def _fail(message: str, status: int) -> NoReturn:
    terminal.tell(f"Error: {message}")
    sys.exit(status)


@click.group(
    "bpe-lab",
    cls=_Command,
    commands=[serve, site, train, check, compare, encode, decode, convert, fetch],
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.pass_context
def main(context: click.Context) -> None:
    """See how a byte-pair tokenizer is learned and used. With no command, open the app.

    \b
    Examples:
      bpe-lab
      bpe-lab site -o course
      bpe-lab train book.txt --merges 500 -o book.json
      bpe-lab check book.txt submissions.zip --merges 500 -o marks.csv
      echo "Hello there" | bpe-lab encode book.json --show
      bpe-lab compare gpt2 book.json --on book.txt
      bpe-lab convert book.json -o tokenizer.json --format huggingface
    """
    if context.invoked_subcommand is None:
        serve.invoke(serve.make_context("serve", [], context))  # with its environment variables
