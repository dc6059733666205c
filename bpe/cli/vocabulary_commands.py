"""`bpe-lab convert` and `bpe-lab fetch`."""

from pathlib import Path

import click

from bpe import api
from bpe.cli import arguments, terminal
from bpe.errors import BPEError
from bpe.formats import catalogue, registry


@click.command()
@click.argument("source", metavar="TOKENIZER")
@click.option("-o", "--output", metavar="OUT", required=True, help="The file or folder to write.")
@click.option("--format", type=click.Choice(registry.WRITABLE), required=True)
@arguments.split_options(arguments.FOR_BARE_FILES)
@click.option("--start", metavar="TOKEN", help="A special token to put before every text.")
@click.option("--end", metavar="TOKEN", help="A special token to put after every text.")
@click.option("--padding", metavar="TOKEN", help="The special token that fills out a batch.")
def convert(
    source: str,
    output: str,
    format: str,
    split: str | None,
    pattern: str | None,
    **roles: str | None,
) -> None:
    """Write a tokenizer in another format.

    A format that cannot hold it is refused. What a format merely leaves out is named in a warning.

    \b
    Examples:
      bpe-lab convert book.json -o model/ --format huggingface --end "</s>" --padding "<pad>"
      bpe-lab convert gpt2 -o gpt2-files/ --format gpt2
      bpe-lab convert ranks.tiktoken --split cl100k -o ranks.json --format bpe-lab
    """
    tokenizer = arguments.load(source, arguments.chosen_split(split, pattern))
    named = api.names_vocabulary(source)
    read = [catalogue.place(source)] if named else registry.files_at(Path(source))
    arguments.check_output(output, format, [str(path.absolute()) for path in read])
    if any(name is not None for name in roles.values()):
        tokenizer = tokenizer.with_roles(**roles)
    arguments.save(tokenizer, output, format)


@click.command()
@click.argument("names", metavar="[NAME]...", nargs=-1)
@click.pass_context
def fetch(context: click.Context, names: tuple[str, ...]) -> None:
    """Download vocabularies for a room with no network.

    NAME is one such as gpt-4o, bert-base-uncased or owner/name@revision; by default, gpt2,
    cl100k_base and o200k_base. They are kept in the folder that BPE_LAB_HOME names, else in your
    cache folder. A copy of that folder works on any machine.

    \b
    Examples:
      bpe-lab fetch
      bpe-lab fetch bert-base-uncased t5-small xlm-roberta-base
    """
    failed = False
    for name in dict.fromkeys(names or catalogue.NAMES):
        try:
            with terminal.progress(f"Downloading {name}", "B") as report:
                path = catalogue.fetch(name, report)
            catalogue.read(name)  # better to find a damaged copy now than in class
        except BPEError as error:
            terminal.tell(f"Error: {error}")
            failed = True
        else:
            terminal.say(f"{name}: {path}")
    if failed:
        context.exit(1)
