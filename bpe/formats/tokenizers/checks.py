"""Checks on a tokenizer that a file has described stage by stage."""

from bpe import limits
from bpe.engine.pipeline import decoders, normalisers
from bpe.engine.pipeline.normal_forms import CharacterMap
from bpe.engine.pipeline.patterns import Budget, checked_pattern
from bpe.engine.pipeline.splits import Separator, Splitter
from bpe.engine.tokenizer import Tokenizer
from bpe.errors import quoted
from bpe.formats.tokenizers.reading import DamagedError


def checked(tokenizer: Tokenizer) -> Tokenizer:
    """Return the tokenizer if its stages fit together and keep within the limits."""
    stages = [*tokenizer.normalisers, *tokenizer.splits, *tokenizer.decoders]
    if len(stages) > limits.STAGES:
        raise DamagedError(f"it has over {limits.STAGES} stages")
    for stage in stages:
        _check_stage(stage)
    _check_order(tokenizer)
    used = {*tokenizer.ends.around([]), tokenizer.unknown_id} - {None}
    if not used <= tokenizer.vocabulary.keys():
        raise DamagedError("its unknown, start or end token is not in its vocabulary")
    if len(tokenizer.ends.around([])) > limits.STAGES:
        raise DamagedError(f"it has over {limits.STAGES} start and end tokens")
    if tokenizer.family in ("WordPiece", "Unigram"):
        longest = max(tokenizer.vocabulary.values(), key=len)
        if len(longest) > 4 * limits.SPECIAL_LENGTH:
            raise DamagedError(f"its token {quoted(longest)} is too long to search a text for")
    # Unigram keeps every beginning of every token, so its memory grows with their lengths squared.
    is_unigram = tokenizer.family == "Unigram"
    if (
        is_unigram
        and sum(len(t) ** 2 for t in tokenizer.vocabulary.values()) > limits.UNIGRAM_TABLE
    ):
        raise DamagedError("it has too many long tokens to search a text for")
    return tokenizer


def _check_stage(stage: object) -> None:
    match stage:
        case decoders.ReplaceInTokens(replacement):
            _check_stage(replacement)
        case normalisers.Replace(old, new):
            if not old:
                raise DamagedError("one of its stages replaces the empty text")
            _check_inserted(new)
        case normalisers.ReplacePattern(pattern, new):
            checked_pattern(pattern)
            _check_inserted(new)
        case normalisers.Prepend(text) | decoders.Join(text):
            _check_inserted(text)
        case decoders.SentencePieces(unknown_text=text):
            _check_inserted(text)
        case Separator(pattern):
            checked_pattern(pattern)
        case CharacterMap():
            stage.apply("é", Budget(1))  # a table that is cut short says so now


def _check_inserted(text: str) -> None:
    if len(text) > limits.INSERTED_TEXT:
        raise DamagedError(
            f"one of its stages inserts {quoted(text)}, "
            f"which is over {limits.INSERTED_TEXT} characters"
        )


def _check_order(tokenizer: Tokenizer) -> None:
    by_id = decoders.WordEnds | decoders.SentencePieces
    if any(isinstance(decoder, by_id) for decoder in tokenizer.decoders[1:]):
        raise DamagedError("a decoder that goes by ids is not its first")
    # If the first character becomes several chunks, `tokenizers` takes each of them for the start.
    has_cut = False
    for step in tokenizer.splits if tokenizer.normalisers else ():
        has_cut = has_cut or isinstance(step, Splitter)
        if has_cut and isinstance(step, normalisers.Prepend) and step.only_at_start:
            raise DamagedError(
                "it has Metaspace with the scheme 'first' after a normaliser and a split, "
                "which is not supported"
            )
    # A split on stand-ins can cut a character in two, which only bytes can cope with.
    on_bytes = [isinstance(step, Separator) and step.on_stand_ins for step in tokenizer.splits]
    if any(on_bytes) and (tokenizer.alphabet.unit != "bytes" or on_bytes != sorted(on_bytes)):
        raise DamagedError("it has a stage after ByteLevel that is not supported there")
