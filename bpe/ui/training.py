"""The Train page's corpus and run, which the other pages build on."""

from bpe import limits
from bpe.display.run import Run, Source, make_run, size_of
from bpe.engine.settings import Settings
from bpe.errors import BPEError
from bpe.ui import components, hosting, jobs, state, tasks


def source() -> Source:
    """The text or the word counts, checked against the limits."""
    chosen, limit = state.get().training, hosting.limit()
    text, has_counts = chosen.given()
    if chosen.source != "file":
        components.within_limit(text)
    check_file_size(size_of(text), limit)
    if not has_counts:
        return text
    return jobs.run(tasks.read_counts, text, size=len(text), label="Reading the counts")


def check_file_size(size: int, limit: limits.Limits) -> None:
    if limit.corpus and size > limit.corpus:
        raise BPEError(
            f"This file is over {limits.megabytes(limit.corpus)}, the limit here. "
            f"Use a part of it.{limit.beyond}"
        )


def run_of(corpus: Source, settings: Settings) -> Run:
    return jobs.run(make_run, corpus, settings, limits.APP, size=size_of(corpus), label="Training")


def current() -> Run:
    return run_of(source(), state.get().training.settings())
