"""A training run as someone sets it up in a form: the corpus, the settings and the hand picks.

The app's Train page and the static site's both keep a `Setup`, so they train and speak alike.
"""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

from bpe import limits
from bpe.display import labels
from bpe.display.run import AnyRun
from bpe.display.sentences import counted
from bpe.engine.pipeline.splits import Split, as_split, pattern_split
from bpe.engine.tokenizer import Tokenizer
from bpe.engine.training.algorithms import ALGORITHMS, Method
from bpe.engine.training.corpus import Corpus
from bpe.engine.training.ranking import TIE_RULES
from bpe.engine.training.settings import Algorithm, AnySettings, Settings, token_name
from bpe.engine.work import effort
from bpe.errors import BPEError, quoted
from bpe.formats.typed_lists import read_specials
from bpe.formats.word_counts import MARKERS, read_word_table
from bpe.teaching.exhibits import Box, Input, Menu, Number, Switch
from bpe.teaching.texts.examples import HUG_PIECES, OPENING_TEXT, PRESETS, SAMPLES, TEXTBOOK

SplitChoice = Literal["gpt2", "cl100k", "o200k", "whitespace", "none", "pattern"]

SPLITS = {
    "gpt2": "GPT-2",
    "cl100k": "GPT-4 (cl100k)",
    "o200k": "GPT-4o (o200k)",
    "whitespace": "whitespace",
    "none": "no split",
    "pattern": "your own pattern",
}
_HOW_IT_SPLITS = {
    "gpt2": "split by GPT-2's word rule",
    "cl100k": "split by GPT-4's word rule",
    "o200k": "split by GPT-4o's word rule",
    "whitespace": "split at whitespace",
    "none": "not split",
    "pattern": "split by your pattern",
}

_SPLIT_HELP = (
    "Before any merging, the text is cut into chunks (pre-tokens), which are roughly words. "
    "No merge crosses a cut."
)
LABELS = {  # each setting's label in a form, and the line that explains it
    "merges": ("Merges", "The most to learn. Each adds one token."),
    "vocab_size": ("Vocabulary size", "The tokens to keep. 0 suits the size to the corpus."),
    "base": ("Start from", "Or a tokenizer, to teach it more tokens."),
    "split": ("Split (pre-tokenization)", _SPLIT_HELP),
    "base_split": ("Split (pre-tokenization)", _SPLIT_HELP),
    "pattern": ("Pattern", "A regular expression. Each match is a chunk."),
    "alphabet": ("Alphabet", "The smallest tokens. The 256 bytes can spell any text."),
    "min_count": ("Minimum count", "Stop when the best pair is rarer than this."),
    "ties": ("Ties", "Which of several equal pairs wins."),
    "end_of_word": (
        "End-of-word marker",
        "An extra token, put after each word before any merging.",
    ),
    "attach_end": ("Attach it to the last letter", "As subword-nmt does."),
    "pieces": (
        "Starting pieces",
        "Separate with spaces; single characters are added. If this is empty, training starts "
        "from the most frequent substrings: 300, or three times the vocabulary size.",
    ),
    "specials": ("Special tokens", "Kept whole, never merged. Separate with spaces or commas."),
}
NUMBERS = {  # the least and the most of each setting that is a number
    "merges": (0, limits.APP.merges),
    "vocab_size": (0, limits.UNIGRAM_VOCABULARY),
    "min_count": (1, 2**31 - 1),
}
CHOICES = {  # the values of each that is chosen from a menu, with their titles
    "source": {"text": "Text", "counts": "Word counts"},
    "base": {"": "single symbols"},  # each host adds the tokenizers that it has
    "split": SPLITS,
    "base_split": {"own": "that tokenizer's own"} | SPLITS,
    "alphabet": {"bytes": "bytes", "characters": "characters"},
    "ties": {name: rule.title for name, rule in TIE_RULES.items()},
}
_EXAMPLES = {"end_of_word": "</w>", "pieces": "hu ug hug", "specials": "<|endoftext|>"}
# The settings that decide the tokens before the first step. A pick holds only while they stay.
DECIDE_SYMBOLS = {
    "algorithm", "base", "split", "base_split", "pattern", "alphabet", "end_of_word", "attach_end",
    "specials", "pieces",
}  # fmt: skip
_FIRST_WORDS = 500  # characters of a table. With no marker among them, the rest need not be read
_EXAMPLE_LIMITS = {(one.as_typed, getattr(one.settings, "merges", 0)) for one in TEXTBOOK.values()}


@dataclass(frozen=True)
class HandPick:
    """A choice made by hand: a pair to merge, or a piece to remove, at one step."""

    step: int = 0  # the number of steps before it
    tokens: tuple[str, ...] = ()  # each as `bpe-lab train --pick` takes it, such as "hex:6c6f"

    def __str__(self) -> str:
        names = map(token_name, self.tokens)
        return " + ".join(f"id {n}" if isinstance(n, int) else labels.label(n) for n in names)


@dataclass(frozen=True)
class Setup:
    """All that decides a training run, as it was typed or chosen, and the step that is shown."""

    source: str = "text"  # which corpus is in use: "text" or "counts"
    text: str = OPENING_TEXT
    counts: str = "low 5, lower 2, newest 6, widest 3"
    example: str = ""  # the key of the example that this is, until it is changed

    algorithm: Algorithm = "bpe"
    merges: int = 500
    base: str = ""  # the name of a tokenizer to go on from
    split: SplitChoice = "gpt2"
    base_split: Literal["own", SplitChoice] = "own"  # in place of `split`, if there is a base
    pattern: str = r"\w+|\s+"
    alphabet: Literal["bytes", "characters"] = "bytes"
    end_of_word: str = ""
    attach_end: bool = False
    ties: str = "first-seen"
    min_count: int = 2
    specials: str = ""
    vocab_size: int = 0  # for an algorithm that has no merges; 0 leaves it to the corpus
    pieces: str = ""  # Unigram's starting vocabulary, separated by spaces
    # In the order in which they were made. One hides the earlier ones from its own step on.
    picks: tuple[HandPick, ...] = ()

    step: int = 0

    @property
    def method(self) -> Method:
        """The chosen algorithm."""
        return ALGORITHMS[self.algorithm]

    @property
    def step_name(self) -> str:
        """What the chosen algorithm calls one step."""
        return self.method.trace.step_name

    @property
    def has_base(self) -> bool:
        """Whether training goes on from a tokenizer. Only BPE can."""
        return "base_split" in self.in_use()

    def given(self) -> tuple[str, bool]:
        """Give the corpus in use, and whether it is a table of word counts."""
        return (self.counts, True) if self.source == "counts" else (self.text, False)

    def in_use(self) -> list[str]:
        """Name the fields that the chosen algorithm reads. A form shows these."""
        names = [name for name in self.method.options if hasattr(Setup, name) and name != "picks"]
        if "merges" in names:
            names.remove("vocab_size")
        if "alphabet" not in names:  # the other algorithms come with a split of their own
            names.remove("split")
        if self.base and "base" in names:
            own = {"alphabet", "end_of_word", "attach_end"}
            names = ["base_split" if name == "split" else name for name in names if name not in own]
        return names

    def setting_inputs(self, bases: Mapping[str, str]) -> list[Input]:
        """List the form's inputs. `bases` are the titles of the tokenizers to go on from."""
        used, inputs = self.in_use(), list[Input]()
        if "pattern" in (getattr(self, name) for name in used if name.endswith("split")):
            used.append("pattern")
        for name, (label, hint) in LABELS.items():
            if name not in used:
                continue
            if name == "ties" and (rule := TIE_RULES.get(self.ties)):
                hint = f"Of equal pairs, the one that {rule.winner} wins, as in {rule.used_by}."
            if name in NUMBERS:
                inputs.append(Number(name, label, *NUMBERS[name], hint=hint))
            elif name in CHOICES:
                options = {**CHOICES[name], **(bases if name == "base" else {})}
                inputs.append(Menu(name, label, options, drop=True, hint=hint))
            elif name == "attach_end":
                inputs.append(Switch(name, label, hint=hint))
            else:
                example, most = _EXAMPLES.get(name, ""), limits.SITE_TEXT
                inputs.append(Box(name, label, 1, example, required=False, most=most, hint=hint))
        return inputs

    def chosen_settings(self, base: Tokenizer | None = None) -> AnySettings:
        """Build the chosen algorithm's settings. `base` is the tokenizer that `self.base` names."""
        options: dict[str, Any] = {name: getattr(self, name) for name in self.in_use()}
        if options.get("base") and base is None:
            raise BPEError(
                f"This cannot go on from {quoted(self.base)}. Start from single symbols."
            )
        split = options.pop("base_split", None) or options.get("split", "own")
        options |= {
            "base": base if options.get("base") else None,
            "split": None if split == "own" else chosen_split(split, self.pattern),
            "end_of_word": options.get("end_of_word") or None,
            "attach_end": bool(options.get("attach_end") and self.end_of_word),
            "specials": read_specials(self.specials),
            "vocab_size": options.get("vocab_size") or None,
            "pieces": self.starting_pieces(),
            "picks": self._picks_by_step(),
            "loose_picks": bool(self.picks),
        }
        return self.method.settings_from(self.given()[1], options)

    def for_bpe(self) -> Self:
        """Choose BPE. Another algorithm's picks do not come along."""
        return self if self.algorithm == "bpe" else replace(self, algorithm="bpe", picks=())

    def starting_pieces(self) -> tuple[str, ...] | None:
        """Give the pieces that Unigram starts from: those typed, or the course's for its corpus."""
        if self.pieces.split():
            return tuple(dict.fromkeys(self.pieces.split()))
        is_courses = self.given() == (PRESETS["hugging-face-unigram"].as_typed, True)
        return HUG_PIECES if is_courses else None

    def headline(self, base_title: str = "") -> str:
        """Say in one sentence what there is to watch."""
        if not self.has_base:
            return self.method.purpose
        return (
            f"{base_title or self.base} goes on merging the most frequent pair of its own tokens: "
            "press Play to watch it learn new ones."
        )

    def sentence(self, base_title: str = "") -> str:
        """Say in words all the settings that decide the run.

        >>> Setup(merges=3, split="none", min_count=1).sentence()
        'Up to 3 merges, from bytes, not split. Ties: first seen.'
        >>> Setup(algorithm="unigram", vocab_size=40, source="counts").sentence()
        'Unigram: from the most frequent substrings, down to 40 tokens.'
        """
        used, parts, is_table = self.in_use(), [], self.given()[1]
        if "merges" in used:
            parts.append(f"up to {counted(self.merges, 'merge')}")
        if "min_count" in used and self.min_count > Setup.min_count:
            parts[-1] += f" of pairs seen {self.min_count:,} times or more"
        if "alphabet" in used:
            parts.append(f"from {self.alphabet}")
        if "base_split" in used:
            parts.append(f"from the tokens of {base_title or self.base}")
        if "pieces" in used:
            pieces, whose = self.starting_pieces(), "your" if self.pieces else "the course's"
            start = f"{whose} {counted(len(pieces), 'piece')}" if pieces else ""
            parts.append(f"from {start or 'the most frequent substrings'}")
        if "vocab_size" in used:
            size = counted(self.vocab_size, "token") if self.vocab_size else ""
            parts.append(f"down to {size or 'a size that suits the corpus'}")
        if "base_split" in used and self.base_split != "own":
            parts.append(f"{_HOW_IT_SPLITS[self.base_split]}, so its old texts can get other ids")
        elif not is_table and "base_split" not in used:  # a table's words are chunks already
            parts.append(_HOW_IT_SPLITS[self.split] if "split" in used else self.method.own_split)
        if "end_of_word" in used and self.end_of_word:
            how = "attached marker" if self.attach_end else "marker"
            parts.append(f"with the {how} {quoted(self.end_of_word, 12)}")
        if specials := read_specials(self.specials):
            parts.append(f"with {counted(len(specials), 'special token')}")
        said = ", ".join(parts) + "."
        if "ties" in used:
            said += f" Ties: {TIE_RULES[self.ties].title}."
        return f"U{said[1:]}" if self.algorithm == "bpe" else f"{self.method.title}: {said}"

    def of_example(self, key: str) -> dict[str, Any]:
        """Give the fields that set up an example. A sample text keeps the chosen algorithm."""
        example, settings = PRESETS[key], PRESETS[key].settings
        source = "text" if isinstance(example.corpus, str) else "counts"
        algorithm = self.algorithm if key in SAMPLES else settings.algorithm
        fields: dict[str, Any] = {"source": source, source: example.as_typed, "example": key}
        fields |= {"algorithm": algorithm, "base": example.base, "vocab_size": 0, "pieces": ""}
        fields |= {"specials": " ".join(settings.specials), "picks": (), "step": 0}
        if isinstance(settings, Settings):
            fields |= {"merges": settings.merges, "ties": settings.ties}
        if type(settings) is Settings:
            fields |= {
                "base_split" if example.base else "split": settings.split.kind,
                "alphabet": settings.alphabet,
                "end_of_word": settings.end_of_word or "",
                "attach_end": settings.attach_end,
                "min_count": settings.min_count,
            }
        if settings.picks:
            by_hand = example.trace().by_hand
            fields["picks"] = tuple(HandPick(n - 1, settings.picks[n - 1]) for n in by_hand)
        return fields

    def follow(self, old: Self, changed: set[str]) -> Self:
        """Drop the picks, the step, and an example's name and limit, if they no longer apply."""
        new, is_new_corpus = self, self.corpus_key() != old.corpus_key()
        if is_new_corpus or changed & {"ties", *DECIDE_SYMBOLS}:
            new = replace(new, example="")
        if is_new_corpus or changed & DECIDE_SYMBOLS:
            new = replace(new, picks=())
        if "base" in changed:
            new = replace(new, base_split="own")
        if changed & {"algorithm", "base"} or _is_replaced(old._typed(), new._typed()):
            new = replace(new, step=0)
        if is_new_corpus and old.has_examples_limit():
            new = replace(new, merges=Setup.merges)
        # A table's marker becomes the setting when it first appears, so it can be cleared again.
        marker = new._table_marker() if is_new_corpus and not new.end_of_word else None
        if marker and marker != old._table_marker():
            new = replace(new, end_of_word=marker[0], attach_end=marker[1])
        return new

    def _table_marker(self) -> tuple[str, bool] | None:
        """Give the marker that ends every word of a table, and whether it is attached."""
        with suppress(BPEError):  # a fault in the table is reported where it is trained on
            text, is_table = self.given()
            if is_table and any(marker in text[:_FIRST_WORDS] for marker in MARKERS):
                table = read_word_table(text)
                return (table.end_of_word, bool(table.attach_end)) if table.end_of_word else None
        return None

    def corpus_key(self) -> object:
        """Give a value that changes whenever the corpus in use does."""
        return self.given()

    def has_examples_limit(self) -> bool:
        """Tell whether this is a textbook's corpus, stopped at the book's last merge."""
        return (self._typed(), self.merges) in _EXAMPLE_LIMITS

    def _typed(self) -> str:
        return {"text": self.text, "counts": self.counts}.get(self.source, "")

    # Picks are kept by their tokens' bytes, and only at the steps that were really picked. So when
    # the tie rule changes, all the other steps follow the new rule.

    def with_pick(self, run: AnyRun, step: int, *ids: int) -> Self:
        """Merge this pair or remove this piece at this step, and let training go on from there."""
        tokens = tuple(map(run.trace.spelling, ids))
        if step < len(run.trace.steps) and tokens == run.trace.taken(step):
            return replace(self, step=step + 1)
        pick = HandPick(step, tuple(f"hex:{token.hex()}" for token in tokens))
        needed = min(step + 1, limits.APP.merges) if "merges" in self.in_use() else 0
        merges = max(self.merges, needed)
        return replace(self, picks=(*self.picks, pick), merges=merges, step=step + 1)

    def without_last_pick(self) -> Self:
        """Undo the latest pick. Any that it hid come back."""
        return (
            replace(self, picks=self.picks[:-1], step=self.picks[-1].step) if self.picks else self
        )

    def undo_label(self, run: AnyRun) -> str:
        """Name the button that undoes the latest pick, if any pick makes a difference."""
        hides_any = len(self._standing_picks()) < len(self.picks)
        if not self.picks or not (run.trace.by_hand or hides_any or self.lapsed(run)):
            return ""
        return f"Undo the pick at {self.step_name} {self.picks[-1].step + 1:,}"

    def lapsed(self, run: AnyRun) -> str:
        """Say which picks the run had to pass over, as they were not possible at their steps."""
        steps = run.trace.steps
        return " ".join(
            f"Your pick {pick} is not possible at {self.step_name} {pick.step + 1:,} with these "
            "settings, so the rule chose there."
            for pick in self._standing_picks()
            if pick.step < len(steps) and not steps[pick.step].picked
        )

    def _standing_picks(self) -> list[HandPick]:
        """List the picks that no later one hides, in the order of their steps."""
        standing: list[HandPick] = []
        for pick in self.picks:
            while standing and standing[-1].step >= pick.step:
                standing.pop()
            standing.append(pick)
        return standing

    def _picks_by_step(self) -> tuple[Any, ...]:
        """Write the picks as the engine takes them, with None at the other steps."""
        size = 2 if "merges" in self.method.options else 1
        by_step = {
            pick.step: tuple(map(token_name, pick.tokens))
            for pick in self._standing_picks()
            if len(pick.tokens) == size and pick.step < limits.APP.merges
        }
        picks = map(by_step.get, range(max(by_step, default=-1) + 1))
        return tuple(pick[0] if pick and size == 1 else pick for pick in picks)


@effort(text=1)
def read_counts(text: str) -> Corpus:
    """Read a table of word counts."""
    return tuple(read_word_table(text).counts.items())


def chosen_split(choice: str, pattern: str) -> Split:
    """Make the split that was chosen from a menu of `SPLITS`, beside a box for a pattern."""
    return pattern_split(pattern) if choice == "pattern" else as_split(choice)


def _is_replaced(old: str, new: str) -> bool:
    """Tell whether a text was pasted over another, and not just edited: both its ends are gone.

    >>> _is_replaced("low lower", "low and lower"), _is_replaced("low lower", "new")
    (False, True)
    """
    quarter = len(old) // 4
    return not (new.startswith(old[:quarter]) or new.endswith(old[len(old) - quarter :]))
