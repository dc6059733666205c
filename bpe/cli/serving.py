"""`bpe-lab serve`."""

import click

from bpe.errors import quoted
from bpe.formats import catalogue

NOTHING = "none"


@click.command()
@click.option("--port", type=click.IntRange(1, 65535), metavar="N", help="The port to listen on.")
@click.option("--no-browser", is_flag=True, help="Do not open a browser.")
@click.option("--classroom", is_flag=True, help="Listen on the network, and print the address.")
@click.option(
    "--allow",
    metavar="NAME",
    multiple=True,
    help="A vocabulary that visitors may use on a server they can reach, or 'none'. Can be "
    f"repeated.  [default: {', '.join(catalogue.NAMES)}]",
)
def serve(port: int | None, no_browser: bool, classroom: bool, allow: tuple[str, ...]) -> None:
    """Open the app.

    \b
    Examples:
      bpe-lab serve --port 8600 --no-browser
      bpe-lab serve --classroom --allow gpt2 --allow FacebookAI/roberta-base
    """
    allowed = _allowed(tuple(dict.fromkeys(allow))) if allow else None
    from bpe.ui.server import serve as run  # Streamlit is slow to load, and only this needs it

    run(port=port, browser=not no_browser, classroom=classroom, allow=allowed)


def _allowed(names: tuple[str, ...]) -> tuple[str, ...]:
    if names == (NOTHING,):
        return ()
    for name in names:
        if not catalogue.is_name(name):
            raise click.UsageError(
                f"Cannot allow {quoted(name)}. Give {', '.join(catalogue.NAMES)}, a Hugging Face "
                f"id in the form owner/name, or '{NOTHING}' on its own."
            )
    return names
