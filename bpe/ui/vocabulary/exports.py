"""Writing the Vocabulary page's files. A worker process runs these, so Streamlit stays out."""

from bpe.analysis import listing
from bpe.engine.tokenizer import Tokenizer
from bpe.engine.work import Progress, effort
from bpe.formats import registry
from bpe.formats.tokenizers.export import Export


@effort(tokenizer=1)
def export(tokenizer: Tokenizer, format: str, progress: Progress) -> Export:
    """Write a tokenizer in one format."""
    return registry.checked_export(tokenizer, format)


@effort(tokenizer=1)
def table(tokenizer: Tokenizer, progress: Progress) -> bytes:
    """Write the table of all of a tokenizer's tokens as CSV."""
    return listing.vocabulary_csv(tokenizer, progress=progress)
