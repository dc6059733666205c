"""The choices that decide a training run, checked once."""

import re
from abc import ABC, abstractmethod
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Literal, Self

from bpe import limits
from bpe.engine.models.alphabet import UNKNOWN_TOKEN, Alphabet, Unit, new_alphabet
from bpe.engine.pipeline.pretokenizer import PreTokenizer
from bpe.engine.pipeline.specials import numbered, special_names
from bpe.engine.pipeline.splits import Split, as_split
from bpe.engine.record import Pair
from bpe.engine.tokenizer import Tokenizer
from bpe.engine.training.extending import check_base, with_split
from bpe.engine.training.ranking import TIE_RULES
from bpe.errors import BPEError, listed, quoted, valid_text, whole_number

Algorithm = Literal["bpe", "wordpiece", "unigram"]
TokenName = int | str | bytes
Pick = tuple[TokenName, TokenName]
ALPHABETS = ("bytes", "characters")


@dataclass(frozen=True, kw_only=True)
class AnySettings(ABC):
    """What the settings of every algorithm have. `bpe.train` describes the fields."""

    algorithm: ClassVar[Algorithm]
    unknown_token: ClassVar[str] = UNKNOWN_TOKEN

    vocab_size: int | None = None
    specials: tuple[str, ...] = ()
    # What to do at each of the first steps. None leaves that step to the algorithm's rule,
    picks: tuple[Any, ...] = ()
    loose_picks: bool = False  # and with this, so does a pick that is not possible at its step

    def __post_init__(self) -> None:
        if self.vocab_size is not None:
            whole_number(self.vocab_size, "The vocabulary size", 1)

    @classmethod
    def of(cls, is_table: bool, **options: Any) -> Self:
        """Make settings for a text or for word counts, from options as `bpe.train` takes them.

        An option of None has its default.
        """
        given = {name: value for name, value in options.items() if value is not None}
        if "split" in given:
            given["split"] = as_split(given["split"])
        given["specials"] = special_names(given.get("specials", ()))
        return cls(**given)

    @property
    def reserved(self) -> tuple[str, ...]:
        """The tokens that follow the learned ones: the specials, and last any unknown token."""
        return (*(name for name in self.specials if name != self.unknown_token), self.unknown_token)

    @property
    @abstractmethod
    def pretokenizer(self) -> PreTokenizer:
        """Cuts the corpus. Its special tokens get their real ids once the steps are counted."""

    def pick_at(self, step: int) -> Any:
        """Return what was picked by hand for a step, counted from 0, or None."""
        return self.picks[step] if step < len(self.picks) else None


@dataclass(frozen=True)
class Settings(AnySettings):
    """BPE's settings."""

    algorithm: ClassVar[Algorithm] = "bpe"

    merges: int | None = None
    split: Split = as_split("gpt2")  # noqa: RUF009 (immutable)
    alphabet: Unit = "bytes"
    end_of_word: str | None = None
    attach_end: bool = False
    ties: str = "first-seen"
    min_count: int = 1
    base: Tokenizer | None = None  # to go on from. Its own split is used, and not `split`

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.merges is not None and self.vocab_size is not None:
            raise BPEError("Give the number of merges or the vocabulary size, not both.")
        if self.merges is not None:
            whole_number(self.merges, "The number of merges", 0)
        whole_number(self.min_count, "The minimum count", 1)
        _check_choice(self.alphabet, ALPHABETS, "alphabet")
        _check_choice(self.ties, tuple(TIE_RULES), "tie rule")
        marker = self.end_of_word
        if marker is not None and (valid_text(marker) != marker or not 0 < len(marker) <= 100):
            raise BPEError("The end-of-word marker needs 1 to 100 characters, such as '</w>'.")
        if self.attach_end and marker is None:
            raise BPEError("There is no end-of-word marker to attach. Give one, such as '</w>'.")
        if self.base is not None:
            check_base(self.base)
            if marker or self.alphabet != "bytes":
                raise BPEError(
                    "A tokenizer to go on from has its own alphabet. "
                    "Leave out the alphabet and the end-of-word marker."
                )

    @classmethod
    def of(cls, is_table: bool, **options: Any) -> Self:
        options["picks"] = as_picks(options.get("picks", ()))
        settings = super().of(is_table, **options)
        if settings.base is None or options.get("split") is None:
            return settings
        return replace(settings, base=with_split(settings.base, settings.split))

    @cached_property
    def pretokenizer(self) -> PreTokenizer:
        if self.base is not None:
            return self.base.with_specials(self.specials).pretokenizer
        return PreTokenizer((self.split,), numbered(self.specials, 0))

    @property
    def reserved(self) -> tuple[str, ...]:
        if self.base is not None:
            present = {special.text for special in self.base.specials}
            return tuple(name for name in self.specials if name not in present)
        return self.specials if self.alphabet == "bytes" else super().reserved

    def alphabet_for(self, chunks: Sequence[str]) -> Alphabet:
        """Number the symbols in which a corpus is first spelled."""
        return new_alphabet(self.alphabet, chunks, self.end_of_word, self.attach_end)

    def merges_wanted(self, symbols: int, limit: limits.Limits) -> int:
        """Work out how many merges to make, given the number of tokens to start from."""
        wanted = limit.merges if self.merges is None else int(self.merges)
        if self.vocab_size is not None:
            wanted = int(self.vocab_size) - symbols - len(self.reserved)
        if wanted < 0:
            raise BPEError(
                f"A vocabulary of {self.vocab_size} is too small: the tokens to start from and the "
                f"special tokens take {symbols + len(self.reserved)}. Ask for at least that."
            )
        if wanted > limit.merges:
            raise BPEError(
                f"{wanted:,} merges is over the limit of {limit.merges:,}. "
                f"Ask for fewer.{limit.beyond}"
            )
        return wanted


def as_picks(picks: Iterable[Sequence[TokenName]]) -> tuple[Pick, ...]:
    """Check that a user's hand-picked merges are pairs. None leaves a step to the rule."""
    given = listed(picks, "the picks", [("l", "o")])
    for pick in given:
        if pick is not None and not (isinstance(pick, tuple | list) and len(pick) == 2):
            raise BPEError(f"A pick is a pair such as ('l', 'o'), not {quoted(pick)}.")
    return tuple(pick and tuple(pick) for pick in given)


def token_name(argument: str) -> TokenName:
    r"""Read one side of a typed pick as an id, as bytes or as text.

    >>> token_name("id:257"), token_name("hex:c3"), token_name("7")
    (257, b'\xc3', '7')
    """
    if re.fullmatch(r"id:[0-9]{1,10}", argument):
        return int(argument.removeprefix("id:"))
    if re.fullmatch(r"hex:([0-9a-fA-F]{2})+", argument):
        return bytes.fromhex(argument.removeprefix("hex:"))
    return argument


def find_pick(
    settings: Settings, step: int, tokens: Sequence[bytes], pairs: Container[Pair]
) -> Pair | None:
    """Find the pair that was picked by hand for a step, among those now in the corpus."""
    if (pick := settings.pick_at(step)) is None:
        return None
    lefts, rights = (ids_named(name, tokens) for name in pick)
    present = [(left, right) for left in lefts for right in rights if (left, right) in pairs]
    if len(present) == 1 or settings.loose_picks:
        return next(iter(present), None)
    name = f"Hand-picked merge {step + 1}, {quoted(pick[0])} + {quoted(pick[1])},"
    if not present:
        raise BPEError(f"{name} does not occur in the corpus at that step. Pick another pair.")
    raise BPEError(f"{name} could mean any of {present}. Give it as ids.")


def ids_named(name: TokenName, tokens: Sequence[bytes]) -> list[int]:
    """List the tokens that an id, a text or some bytes could mean."""
    if hasattr(name, "__index__"):
        return [int(name)]
    spelling = name if isinstance(name, bytes) else valid_text(name).encode()
    return [id for id, token in enumerate(tokens) if token == spelling]


def _check_choice(value: object, choices: tuple[str, ...], name: str) -> None:
    if value not in choices:
        raise BPEError(f"There is no {name} called {quoted(value)}. Use {', '.join(choices)}.")
