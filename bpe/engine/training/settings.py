"""The choices that decide a training run, checked once."""

from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from bpe import limits
from bpe.engine.models.alphabet import UNKNOWN_TOKEN, Unit
from bpe.engine.pipeline.pretokenizer import PreTokenizer
from bpe.engine.pipeline.specials import numbered, special_names
from bpe.engine.pipeline.splits import Split, as_split
from bpe.engine.record import Pair
from bpe.engine.training.ranking import TIE_RULES
from bpe.errors import BPEError, quoted, valid_text, whole_number

TokenName = int | str | bytes
Pick = tuple[TokenName, TokenName]
ALPHABETS = ("bytes", "characters")


@dataclass(frozen=True)
class Settings:
    """`bpe.train` describes the fields."""

    merges: int | None = None
    vocab_size: int | None = None
    split: Split = as_split("gpt2")  # noqa: RUF009 (immutable)
    alphabet: Unit = "bytes"
    end_of_word: str | None = None
    attach_end: bool = False
    ties: str = "first-seen"
    min_count: int = 1
    specials: tuple[str, ...] = ()
    picks: tuple[Pick, ...] = ()

    def __post_init__(self) -> None:
        if self.merges is not None and self.vocab_size is not None:
            raise BPEError("Give the number of merges or the vocabulary size, not both.")
        if self.merges is not None:
            whole_number(self.merges, "The number of merges", 0)
        if self.vocab_size is not None:
            whole_number(self.vocab_size, "The vocabulary size", 1)
        whole_number(self.min_count, "The minimum count", 1)
        _check_choice(self.alphabet, ALPHABETS, "alphabet")
        _check_choice(self.ties, tuple(TIE_RULES), "tie rule")
        special_names(self.specials)
        marker = self.end_of_word
        if marker is not None and (valid_text(marker) != marker or not 0 < len(marker) <= 100):
            raise BPEError("The end-of-word marker needs 1 to 100 characters, such as '</w>'.")
        if self.attach_end and marker is None:
            raise BPEError("There is no end-of-word marker to attach. Give one, such as '</w>'.")

    @cached_property
    def pretokenizer(self) -> PreTokenizer:
        """Cuts the corpus. Its special tokens get their real ids once the merges are counted."""
        return PreTokenizer((self.split,), numbered(self.specials, 0))

    @property
    def reserved(self) -> tuple[str, ...]:
        """The tokens that follow the merges: the specials, and last any unknown token."""
        if self.alphabet == "bytes":
            return self.specials
        return (*(name for name in self.specials if name != UNKNOWN_TOKEN), UNKNOWN_TOKEN)

    def merges_wanted(self, symbols: int, limit: limits.Limits) -> int:
        """Work out how many merges to make, given the number of symbols in the alphabet."""
        wanted = limit.merges if self.merges is None else int(self.merges)
        if self.vocab_size is not None:
            wanted = int(self.vocab_size) - symbols - len(self.reserved)
        if wanted < 0:
            raise BPEError(
                f"A vocabulary of {self.vocab_size} is too small: the alphabet and special tokens "
                f"alone take {symbols + len(self.reserved)}. Ask for at least that."
            )
        if wanted > limit.merges:
            raise BPEError(
                f"{wanted:,} merges is over the limit of {limit.merges:,}. "
                f"Ask for fewer.{limit.beyond}"
            )
        return wanted


def as_picks(picks: Iterable[Sequence[TokenName]]) -> tuple[Pick, ...]:
    """Check that a user's hand-picked merges are pairs."""
    checked = []
    for pick in picks if isinstance(picks, Iterable) else [picks]:
        if not isinstance(pick, tuple | list) or len(pick) != 2:
            raise BPEError(f"A pick is a pair such as ('l', 'o'), not {quoted(pick)}.")
        checked.append((pick[0], pick[1]))
    return tuple(checked)


def find_pick(pick: Pick, number: int, tokens: Sequence[bytes], pairs: Container[Pair]) -> Pair:
    """Find which of the pairs now in the corpus a hand-picked merge means."""
    lefts, rights = (ids_named(name, tokens) for name in pick)
    present = [(left, right) for left in lefts for right in rights if (left, right) in pairs]
    name = f"Hand-picked merge {number}, {quoted(pick[0])} + {quoted(pick[1])},"
    if not present:
        raise BPEError(f"{name} does not occur in the corpus at that step. Pick another pair.")
    if len(present) > 1:
        raise BPEError(f"{name} could mean any of {present}. Give it as ids.")
    return present[0]


def ids_named(name: TokenName, tokens: Sequence[bytes]) -> list[int]:
    """List the tokens that an id, a text or some bytes could mean."""
    if hasattr(name, "__index__"):
        return [int(name)]
    spelling = name if isinstance(name, bytes) else valid_text(name).encode()
    return [id for id, token in enumerate(tokens) if token == spelling]


def _check_choice(value: object, choices: tuple[str, ...], name: str) -> None:
    if value not in choices:
        raise BPEError(f"There is no {name} called {quoted(value)}. Use {', '.join(choices)}.")
