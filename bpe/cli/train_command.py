"""`bpe-lab train`. It checks the options and the output file before it reads the corpus."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import click
from click.core import ParameterSource

from bpe import limits
from bpe.analysis import ceiling
from bpe.cli import arguments, terminal
from bpe.display.sentences import STOPPED_AT, counted
from bpe.engine.training import algorithms
from bpe.engine.training.algorithms import ALGORITHMS, TITLES, AnySettings, AnyTrace
from bpe.engine.training.corpus import ChunkCounts, count, count_documents
from bpe.engine.training.extending import ANOTHER_SPLIT
from bpe.engine.training.ranking import TIE_RULES
from bpe.engine.training.settings import ALPHABETS, Pick, Settings, token_name
from bpe.engine.training.trace import StopReason
from bpe.engine.training.words import WordSettings, train_words
from bpe.errors import BPEError, quoted
from bpe.formats import registry
from bpe.formats.notes import noted
from bpe.formats.word_counts import WordTable, added_up, read_word_table

# The options that each kind of training takes, by the names that its settings have for them.
_TAKES: dict[str, tuple[str, ...]] = {
    **{
        name: (*method.options, "algorithm", "pattern", "padding")
        for name, method in ALGORITHMS.items()
    },
    "words": ("vocab_size", "min_count", "lowercase", "delimiter", "unknown"),
}


@click.command(context_settings={"show_default": True})
@click.argument("corpus", metavar="FILE...", nargs=-1, required=True)
@click.option("-o", "--output", metavar="OUT", required=True, help="The file or folder to write.")
@click.option("--format", type=click.Choice(registry.WRITABLE), default="bpe-lab")
@click.option("--algorithm", type=click.Choice(TITLES, case_sensitive=False), default="bpe")
@click.option("--from", "base", metavar="TOKENIZER", help="A byte-level BPE to go on from.")
@click.option("--merges", type=int, metavar="N", help="The most merges to learn.")
@click.option("--vocab-size", type=int, metavar="N", help="Alphabet + merges + special tokens.")
@arguments.split_options(
    "How text is cut into chunks, which no merge crosses.  [default: gpt2, or that of --from]"
)
@click.option("--alphabet", type=click.Choice(ALPHABETS), default="bytes")
@click.option("--end-of-word", metavar="MARKER", help="End each chunk with a marker, such as </w>.")
@click.option("--attach-end", is_flag=True, help="Make the marker part of the last symbol.")
@click.option(
    "--ties", type=click.Choice(TIE_RULES), default="first-seen", help="Who wins at equal counts."
)
@click.option("--min-count", default=1, metavar="N", help="Take no pair or word that is rarer.")
@click.option(
    "--special",
    "specials",
    metavar="TOKEN",
    multiple=True,
    help="A special token. Can be repeated.",
)
@click.option(
    "--pick",
    "picks",
    nargs=2,
    multiple=True,
    metavar="LEFT RIGHT",
    help="A first merge, by hand: each token as its text, id:257 or hex:c3. Can be repeated.",
)
@click.option(
    "--piece", "pieces", multiple=True, help="For Unigram: a piece to start from. Can be repeated."
)
@click.option("--encoding", metavar="NAME", default="utf-8", help="Of files that have no BOM.")
@click.option("--word-counts", is_flag=True, help="Each FILE is a table of words and their counts.")
@click.option("--words", is_flag=True, help="Build a word-level tokenizer, which has no merges.")
@click.option("--lowercase", is_flag=True, help="With --words: lower-case every word.")
@click.option("--delimiter", help="With --words: what separates words, if not whitespace.")
@click.option("--unknown", default="<unk>", help="With --words: the unknown token; '' for none.")
@click.option("--start", metavar="TOKEN", help="The token that goes before a text.")
@click.option("--end", metavar="TOKEN", help="The token that goes after.  [with --words: <eos>]")
@click.option("--padding", metavar="TOKEN", help="The token that fills up a batch.")
@click.pass_context
def train(
    context: click.Context,
    /,
    corpus: tuple[str, ...],
    output: str,
    format: str,
    words: bool,
    word_counts: bool,
    encoding: str,
    **options: Any,
) -> None:
    """Learn a tokenizer from text files.

    Give --merges or --vocab-size; Unigram and --words need neither. No chunk crosses from one FILE
    to the next, and - is standard input.

    \b
    Examples:
      bpe-lab train book.txt --merges 500 -o book.json
      bpe-lab train *.py --vocab-size 8000 --split cl100k -o tokenizer.json --format huggingface
      bpe-lab train hindi.txt --from cl100k_base --merges 2000 -o hindi --format huggingface
      bpe-lab train counts.csv --word-counts --alphabet characters --merges 8 -o low.json
      bpe-lab train book.txt --algorithm wordpiece --vocab-size 2000 -o wordpiece.json
      bpe-lab train book.txt --words --lowercase --vocab-size 5000 -o words.json
    """
    _check_options(context, "words" if words else options["algorithm"])
    settings = _word_settings(options) if words else _settings(options, word_counts)
    _check_fit(settings, format)
    texts = [terminal.text(file, encoding) for file in corpus]
    arguments.check_output(output, format, corpus)

    sample = ceiling.Sample()
    if word_counts:
        table = _read_tables(corpus, texts)
        if type(settings) is Settings:  # BPE's, the only kind with a marker
            settings = _with_marker(settings, table, format)
        chunks = count(table.counts, settings.pretokenizer, limits.LIBRARY)
    else:
        documents = map(sample.taken_from, texts)
        chunks = count_documents(documents, settings.pretokenizer, limits.LIBRARY)
    if isinstance(settings, WordSettings):
        arguments.save(train_words(chunks, settings), output, format)
        return
    step_name = ALGORITHMS[settings.algorithm].trace.step_name
    with terminal.progress("Training", f" {step_name}s") as report:
        trace = algorithms.train(chunks, settings, report)
    roles = options["start"] or None, options["end"] or None, options["padding"] or None
    arguments.save(trace.tokenizer().with_roles(*roles), output, format)
    _summarise(trace)
    if not ALGORITHMS[settings.algorithm].own_split and (
        better := ceiling.better_split(sample.text, settings.pretokenizer)
    ):
        terminal.tell(f"Note: {better.sentence} Try --split {better.name}.")


def _check_options(context: click.Context, kind: str) -> None:
    """Refuse an option that this kind of training would ignore."""
    for option in context.command.params:
        name = option.name or ""
        kinds = [other for other, names in _TAKES.items() if name in names]
        if (
            kinds
            and kind not in kinds
            and context.get_parameter_source(name) is not ParameterSource.DEFAULT
        ):
            needed = kind == "bpe"  # the default, which the user did not ask for
            other = kinds[0] if needed else kind
            flag = "--words" if other == "words" else f"--algorithm {other}"
            fault = "needs" if needed else "does not go with"
            raise click.UsageError(f"{option.opts[0]} {fault} {flag}.")


def _settings(options: dict[str, Any], word_counts: bool) -> AnySettings:
    method = ALGORITHMS[options["algorithm"]]
    if "merges" in method.options and (options["merges"] is None) == (
        options["vocab_size"] is None
    ):
        raise click.UsageError("Give either --merges or --vocab-size.")
    split = arguments.chosen_split(options["split"], options["pattern"])
    base = arguments.load(options["base"], None, split) if options["base"] else None
    read = {
        "base": base,
        "split": split,
        "picks": read_picks(options["picks"]),
        "pieces": options["pieces"] or None,
    }
    settings = method.settings_from(word_counts, options | read)
    if getattr(settings, "base", None) is not base:
        terminal.tell(f"Note: {ANOTHER_SPLIT}")
    return settings


def _word_settings(options: dict[str, Any]) -> WordSettings:
    plain = {name: options[name] for name in ("vocab_size", "min_count", "lowercase", "delimiter")}
    tokens: dict[str, Any] = {name: options[name] or None for name in ("unknown", "start", "end")}
    if options["end"] is None:
        del tokens["end"]
    return WordSettings(**(plain | tokens))


def _with_marker(settings: Settings, table: WordTable, format: str) -> Settings:
    """Train with the end-of-word marker that a table shows, unless the options name another."""
    if table.end_of_word is None or settings.end_of_word is not None:
        return settings
    marked = replace(settings, end_of_word=table.end_of_word, attach_end=bool(table.attach_end))
    _check_fit(marked, format)
    terminal.tell(
        f"Note: Every word ends in {table.end_of_word}, so that is the end-of-word marker."
    )
    return marked


def read_picks(given: Sequence[tuple[str, str]]) -> tuple[Pick, ...]:
    """Read the values of `--pick`."""
    return tuple((token_name(left), token_name(right)) for left, right in given)


def _check_fit(settings: AnySettings | WordSettings, format: str) -> None:
    """Try the settings and the format on an empty corpus, where they fail at once if they must."""
    if isinstance(settings, WordSettings):
        noted(registry.write, train_words(ChunkCounts(), settings), format)
        return
    # Much depends on the corpus, but with bytes the smallest vocabulary is known already.
    size = settings.vocab_size if getattr(settings, "alphabet", "") == "bytes" else None
    corpus_free: dict[str, Any] = {"pieces": None} if hasattr(settings, "pieces") else {}
    settings = replace(settings, vocab_size=size, picks=(), **corpus_free)
    noted(registry.write, algorithms.train(ChunkCounts(), settings).tokenizer(), format)


def _read_tables(corpus: Sequence[str], texts: Sequence[Iterator[str]]) -> WordTable:
    """Read each FILE as word counts, and add them up."""
    tables = []
    for name, blocks in zip(map(terminal.name_of, corpus), texts, strict=True):
        text = "".join(blocks)
        try:
            tables.append(read_word_table(text))
        except BPEError as error:
            raise BPEError(f"In {quoted(name, 300)}: {error}") from None
    return added_up(tables)


def _summarise(trace: AnyTrace) -> None:
    steps = counted(len(trace.steps), trace.step_name)
    tokens = trace.log.corpus_tokens(len(trace.steps))
    ratio = f", a compression ratio of {trace.corpus_bytes / tokens:.2f}" if tokens else ""
    terminal.say(
        f"{steps}: {trace.corpus_bytes:,} bytes are now {counted(tokens, 'token')}{ratio}."
    )
    if trace.stop_reason is not StopReason.REACHED:
        terminal.tell(f"Warning: Training stopped early, at {STOPPED_AT[trace.stop_reason]}.")
