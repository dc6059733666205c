"""`bpe-lab site`."""

import re
from pathlib import Path

import click

from bpe import limits
from bpe.cli import terminal
from bpe.formats import catalogue

_ADDRESS = re.compile(r"https?://[\w.:@\[\]-]+(/[\w.~%+/-]*)?")  # it goes into a shell's command


@click.command()
@click.option("-o", "--output", metavar="FOLDER", required=True, help="The folder to write.")
@click.option("--runtime", metavar="FOLDER", help="A copy of Pyodide, in place of a download.")
@click.option("--with", "names", metavar="NAME", multiple=True, help="A vocabulary to put in.")
@click.option("--url", metavar="ADDRESS", help="Where it will be served. Adds the lab notebook.")
def site(output: str, runtime: str | None, names: tuple[str, ...], url: str | None) -> None:
    """Write the lesson, the player and the checkers as a site that needs no server.

    Any static host can serve the folder. Python runs in each student's browser.

    \b
    Examples:
      bpe-lab site -o course
      bpe-lab site -o course --with gpt2 --with gpt-4 --url https://example.edu/nlp/bpe
    """
    from bpe.site import building  # only now, so that the other commands start quickly

    if url is not None and not _ADDRESS.fullmatch(url):
        hint = "Give the folder's address, such as https://example.edu/bpe, with %20 for a space."
        raise click.BadParameter(hint, param_hint="--url")
    building.earlier_files(Path(output))  # refuse before anything is downloaded
    titled = {catalogue.full_name(name): name for name in catalogue.TITLES}
    vocabularies = list(dict.fromkeys(titled.get(catalogue.full_name(n), n) for n in names))
    for name in vocabularies:
        with terminal.progress(f"Downloading {name}", "B") as report:
            catalogue.load(name, report)
    with terminal.progress("Downloading Pyodide", "B") as report:
        pyodide = Path(runtime) if runtime else building.download_runtime(report)
    made = building.gather(pyodide, vocabularies, (url or "").removesuffix("index.html"))
    building.write(Path(output), made)
    size = sum(map(len, made.values())) / limits.MB
    terminal.say(f"Wrote {output} ({size:.0f} MB). Put the whole folder on any web host.")
    terminal.say(f"To try it here: python -m http.server -b 127.0.0.1 -d {output}")
