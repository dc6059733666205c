"""Writing the Vocabulary page's files. A worker process runs these, so Streamlit stays out."""

from bpe.analysis import listing
from bpe.engine.tokenizer import Tokenizer
from bpe.engine.work import Progress, effort
from bpe.formats import registry
from bpe.formats.notes import Noted, noted


@effort(tokenizer=1)
def export(tokenizer: Tokenizer, format: str, roles: tuple[str, ...]) -> Noted[dict[str, bytes]]:
    """Write a tokenizer in one format. `roles` are its new start, end and padding token, or ""."""
    if any(roles):
        tokenizer = tokenizer.with_roles(*(name or None for name in roles))
    return noted(registry.write, tokenizer, format)


@effort(tokenizer=1)
def table(tokenizer: Tokenizer, progress: Progress) -> bytes:
    """Write the table of all of a tokenizer's tokens as CSV."""
    return listing.vocabulary_csv(tokenizer, progress=progress)
