"""Reading a chapter of the lesson as a host does."""

from bpe.teaching import exhibits
from bpe.teaching.lesson import course
from bpe.teaching.lesson.chapter import Choices


def chapter(name, real=(), **chosen):
    """`real` has the vocabularies on disk, under their names."""
    return course.chapter(name, Choices(**chosen), course.specimens_for(name, dict(real).get))


def prose(name, real=()):
    return chapter(name, real)[0]


def shown(name, kind, real=(), **chosen):
    """List an exhibit's parts of one kind, with those inside rows."""
    rows = (
        part.parts if isinstance(part, exhibits.Row) else [part]
        for part in chapter(name, real, **chosen)[1]
    )
    return [part for row in rows for part in row if isinstance(part, kind)]


def tokens_in(stretch):
    """The tokens that a picture draws."""
    starts = [place for place, gap in enumerate(stretch["gaps"]) if gap]
    ends = [*starts[1:], None]
    return [bytes(stretch["bytes"][start:end]) for start, end in zip(starts, ends, strict=True)]
