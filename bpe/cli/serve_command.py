"""`bpe-lab serve`."""

import re

import click

from bpe.errors import quoted
from bpe.formats import catalogue

NOTHING = "none"
_PATH = re.compile(r"/?([\w~-][\w.~-]*(/|$))*", re.ASCII)


@click.command()
@click.option("--port", type=click.IntRange(1, 65535), metavar="N", help="The port to listen on.")
@click.option("--no-browser", is_flag=True, help="Do not open a browser.")
@click.option("--classroom", is_flag=True, help="Listen on the network, and print the address.")
@click.option(
    "--allow",
    metavar="NAME",
    multiple=True,
    help="A vocabulary that visitors may use on a server they can reach, or 'none'. Can be "
    f"repeated.  [default: {', '.join(catalogue.TITLES)}]",
)
@click.option(
    "--host", metavar="ADDRESS", help="The IPv4 address to listen on: 0.0.0.0 in a container."
)
@click.option(
    "--base-path",
    metavar="PATH",
    envvar=["BPE_LAB_BASE_PATH", "STREAMLIT_SERVER_BASE_URL_PATH"],
    help="Serve the app under a path, such as /bpe.",
)
def serve(
    port: int | None,
    no_browser: bool,
    classroom: bool,
    allow: tuple[str, ...],
    host: str | None,
    base_path: str | None,
) -> None:
    """Open the app.

    \b
    Examples:
      bpe-lab serve --port 8600 --no-browser
      bpe-lab serve --classroom --allow gpt2 --allow FacebookAI/roberta-base
    """
    allowed = _allowed(tuple(dict.fromkeys(allow))) if allow else None
    if base_path and not _PATH.fullmatch(base_path):
        raise click.UsageError(
            f"Cannot serve under {quoted(base_path)}. Give a path such as /bpe or /nlp/bpe-lab."
        )
    from bpe.ui.server import serve as run  # only this command needs the app

    run(
        port=port,
        browser=not no_browser,
        classroom=classroom,
        allow=allowed,
        host=host,
        base_path=base_path,
    )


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
