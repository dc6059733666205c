"""A tokenizer: a vocabulary, and the pipeline that leads from text to ids and back.

text → specials → normalisers → splits → model → ends → ids       ids → tokens → decoders → text
"""

import warnings
from array import array
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate, chain, pairwise
from typing import Any, ClassVar, Self, SupportsIndex

from bpe.chat.request import checked_request
from bpe.chat.template import CHATML, HARMONY, ChatTemplate
from bpe.engine.drawable import Drawable, listing
from bpe.engine.models.alphabet import DROPPED, Alphabet
from bpe.engine.models.bpe import Merge, MergeList, Ranks
from bpe.engine.models.dropout import told_apart, with_dropout
from bpe.engine.models.model import Event, Family, Model, Recorder
from bpe.engine.pipeline.decoders import Decoder, Request, WordEnds
from bpe.engine.pipeline.normalisers import Normaliser, check_growth
from bpe.engine.pipeline.pretokenizer import PreTokenizer, SplitStep
from bpe.engine.pipeline.specials import Ends, Special, numbered, special_names
from bpe.engine.pipeline.splits import Runs, Split
from bpe.engine.pipeline.text import Layout, Part, Piece, readable
from bpe.engine.record import Record
from bpe.engine.work import PickledByFields, effort
from bpe.errors import BPEError, quoted, valid_text


@dataclass(frozen=True, repr=False)
class Tokenizer(PickledByFields):
    """Turns text into token ids and back. `Trace.tokenizer`, `train_words` and `load` make one.

    The methods that docs/api.md lists are public. All else may change from one release to the next.
    """

    adds_ends: ClassVar[bool] = False  # what `add_ends` is by default

    vocabulary: Mapping[int, bytes]  # every token by its id, the specials too; ids may have gaps
    specials: tuple[Special, ...]
    normalisers: tuple[Normaliser, ...]
    splits: tuple[SplitStep, ...]
    model: Model
    ends: Ends = field(default_factory=Ends)
    decoders: tuple[Decoder, ...] = ()
    # What its file said that only other tools use, such as padding. It is kept for `save`.
    extras: Mapping[str, Any] = field(default_factory=dict, compare=False)
    chat_template: ChatTemplate | None = None

    def encode(
        self,
        text: str,
        specials: bool = True,
        add_ends: bool | None = None,
        *,
        dropout: float = 0.0,
        seed: int | None = None,
    ) -> list[int]:
        """Turn a text into ids.

        Args:
            text: Any text.
            specials: If false, a special token such as "<|endoftext|>" is read as plain text.
            add_ends: Whether to add the start and end tokens, if the tokenizer has any.
                By default, only a word-level tokenizer adds them.
            dropout: For BPE-dropout, the probability of skipping each merge at each step.
            seed: Makes dropout give the same ids every time.
        """
        model = with_dropout(self.model, dropout, seed)
        # 1. Take out the special tokens, normalise the rest, and split it.
        parts = self.pretokenizer.parts(valid_text(text), specials)
        # 2. Give the chunks to the model. A text repeats its words, so it gets each only once.
        if dropout:
            parts = told_apart(parts)
        distinct = dict.fromkeys(parts)
        chunks = [part for part in distinct if isinstance(part, str)]
        ids_of: dict[Part, list[int]] = dict(zip(chunks, model.encode_many(chunks), strict=True))
        for part in distinct:  # a special token has its id, and dropped text has none
            if isinstance(part, Piece):
                ids_of[part] = [part.id] if part.role == "special" else []
        # 3. Put the ids in the order of the text.
        ids = list(chain.from_iterable(map(ids_of.__getitem__, parts)))
        add_ends = self.adds_ends if add_ends is None else add_ends
        return self.ends.around(ids) if add_ends else ids

    def explain(
        self,
        text: str,
        specials: bool = True,
        add_ends: bool | None = None,
        *,
        dropout: float = 0.0,
        seed: int | None = None,
    ) -> "Explanation":
        """Encode a text, and keep the record of how, event by event."""
        add_ends = self.adds_ends if add_ends is None else add_ends
        record = self.record_encoding(valid_text(text), specials, add_ends, True, dropout, seed)
        return replace(record, tokenizer=self)

    def tokenize(
        self,
        text: str,
        specials: bool = True,
        add_ends: bool | None = None,
        *,
        dropout: float = 0.0,
        seed: int | None = None,
    ) -> list[str]:
        r"""Return the tokens of `encode` as strings, with a byte of a cut character as \xc3."""
        ids = self.encode(text, specials, add_ends, dropout=dropout, seed=seed)
        return [readable(self.vocabulary[id]) for id in ids]

    def chunks(self, text: str, specials: bool = True) -> list[str]:
        """Return the chunks (pre-tokens) that the model is given. Special tokens go past it."""
        layout = self.pretokenizer.layout(valid_text(text), specials)
        return [readable(piece.data) for piece in layout if piece.role == "chunk"]

    def decode(self, ids: Iterable[SupportsIndex], errors: str = "replace") -> str:
        """Turn ids into text. `errors` is as for `bytes.decode`."""
        data = self._decode(self.checked_ids(ids), replace_invalid=errors == "replace")
        try:
            return data.decode("utf-8", errors)
        except UnicodeDecodeError as error:
            raise BPEError(
                f"These ids are not valid UTF-8 at byte {error.start}. "
                "Use errors='replace', or decode_bytes()."
            ) from None
        except (LookupError, TypeError):
            raise BPEError(f"{quoted(errors)} is no way to handle errors. Try 'replace'.") from None

    def decode_bytes(self, ids: Iterable[SupportsIndex]) -> bytes:
        """Turn ids into the exact bytes that they stand for."""
        return self._decode(self.checked_ids(ids), replace_invalid=False)

    def token(self, id: SupportsIndex) -> bytes:
        """Return a token's bytes, with any marker such as </w>, ## or ▁ spelled out."""
        if not hasattr(id, "__index__") or id.__index__() not in self.vocabulary:
            raise BPEError(f"{quoted(id)} is not an id of this tokenizer. {self.id_range}")
        return self.vocabulary[id.__index__()]

    def token_id(self, token: str | bytes) -> int:
        """Return the id of the token with this text or these bytes."""
        spelling = token if isinstance(token, bytes) else valid_text(token).encode()
        specials = {self.vocabulary[id]: id for id in self.special_ids}
        id = specials.get(spelling, self.ordinary_ids.get(spelling))
        if id is None:
            raise BPEError(f"{quoted(token)} is not a token. Use encode() to cut it into tokens.")
        return id

    def chat(
        self,
        messages: Sequence[Mapping[str, Any]],
        add_generation_prompt: bool = True,
        *,
        tools: Sequence[Mapping[str, Any]] | None = None,
        documents: Sequence[Mapping[str, Any]] | None = None,
        **switches: Any,
    ) -> str:
        """Return the text that a chat model reads for a conversation. Pass it on to `encode`.

        Args:
            messages: Each has a "role", such as "system", "user" or "assistant", and a "content".
            add_generation_prompt: Whether to end with the opening of the assistant's reply.
            tools: The functions that the model may call, each as a JSON schema.
            documents: Texts for the model to answer from, each with a "title" and a "text".
            switches: Any other variables of the template, such as `enable_thinking=False`.
        """
        if self.template == CHATML:
            if not self._has_specials(CHATML.tokens):
                raise BPEError(
                    "This tokenizer has no chat template. Load a chat model by its Hugging Face id "
                    f"or its folder, or borrow ChatML: tokenizer.with_specials({[*CHATML.tokens]})."
                )
            warnings.warn(
                "This tokenizer has no chat template, so it borrows ChatML as an illustration. "
                "A real model's own template may give another text.",
                stacklevel=2,
            )
        request = {"messages": messages, "tools": tools, "documents": documents, **switches}
        request["add_generation_prompt"] = add_generation_prompt
        return self.template.render(checked_request(request))

    def with_specials(self, names: Iterable[str]) -> Self:
        """Return a new tokenizer that also has these special tokens, with ids after the last."""
        wanted = dict.fromkeys(special_names(names))
        present = {special.text for special in self.specials}
        new = [name for name in wanted if name not in present]
        added = numbered(new, max(self.vocabulary, default=-1) + 1)
        kept = tuple(replace(s, never=False) if s.text in wanted else s for s in self.specials)
        vocabulary = {**self.vocabulary, **{special.id: special.text.encode() for special in added}}
        return replace(self, vocabulary=vocabulary, specials=kept + added)

    def with_roles(
        self, start: str | None = None, end: str | None = None, padding: str | None = None
    ) -> Self:
        """Return a new tokenizer with this start, end and padding token, added if they are new."""
        given = {"bos_token": start, "eos_token": end, "pad_token": padding}
        roles = {role: name for role, name in given.items() if name is not None}
        new = self.with_specials(roles.values())
        ids = {special.text: (special.id,) for special in new.specials}
        ends = Ends(ids.get(start or "", self.ends.start), ids.get(end or "", self.ends.end))
        extras = {**self.extras, "roles": {**self.extras.get("roles", {}), **roles}}
        return replace(new, ends=ends, extras=extras)

    def __len__(self) -> int:
        """Count the tokens. Where ids have gaps, the highest id can be above this."""
        return len(self.vocabulary)

    def __hash__(self) -> int:
        return hash((len(self.vocabulary), self.splits))

    def __repr__(self) -> str:
        kind = "" if self.family in ("BPE", "words") else f" {self.family}"
        return f"<{type(self).__name__}: {len(self):,}{kind} tokens over {self.alphabet.unit}>"

    # The rest is for the package's own use.

    @property
    def family(self) -> Family:
        """Which algorithm cuts a chunk into tokens."""
        return self.model.family

    @property
    def uses_merges(self) -> bool:
        """Whether this is BPE, which alone has merge trees and dropout."""
        return self.family == "BPE"

    @property
    def alphabet(self) -> Alphabet:
        """The smallest tokens, in which a chunk is first spelled."""
        return self.model.alphabet

    @cached_property
    def pretokenizer(self) -> PreTokenizer:
        """The stages before the model. Text is also cut wherever the model says that it may be."""
        pattern = self.model.chunk_pattern(self.vocabulary)
        splits = (*self.splits, Runs(pattern)) if pattern else self.splits
        return PreTokenizer(splits, self.specials, self.normalisers)

    @property
    def template(self) -> ChatTemplate:
        """Its own chat template, or else Harmony if it has those tokens, or else ChatML."""
        return self.chat_template or (HARMONY if self._has_specials(HARMONY.tokens) else CHATML)

    @cached_property
    def for_chat(self) -> Self:
        """This tokenizer, able to read the special tokens that its template writes.

        Those are ChatML's if it has to borrow them, or else control pieces such as <s>.
        """
        if self.chat_template:
            lacking = [special.text for special in self.specials if special.never]
        else:
            borrows = self.template == CHATML and not self._has_specials(CHATML.tokens)
            lacking = list(CHATML.tokens) if borrows else []
        return self.with_specials(lacking) if lacking else self

    def _has_specials(self, names: Iterable[str]) -> bool:
        return {special.text for special in self.specials}.issuperset(names)

    @property
    def merges(self) -> tuple[Merge, ...]:
        """The list of merges, in order. It is empty where tokens are ranked instead."""
        return self.model.merges if isinstance(self.model, MergeList) else ()

    @property
    def counts(self) -> tuple[int, ...]:
        """Each merge's count in training, where that is known."""
        return self.model.counts if isinstance(self.model, MergeList) else ()

    @property
    def is_ranked(self) -> bool:
        """Whether this is BPE with ranked tokens in place of a list of merges."""
        return isinstance(self.model, Ranks)

    @property
    def marks_words(self) -> bool:
        """Whether a mark on the tokens, ▁ or ##, tells where each word starts."""
        return bool(self.pretokenizer.space_mark or self.alphabet.prefix)

    @property
    def only_splits_and_merges(self) -> bool:
        """Whether this is plain BPE, in which no stage changes a text or adds to it."""
        changes = any(isinstance(step, Normaliser) for step in (*self.normalisers, *self.splits))
        return self.uses_merges and not (changes or self.ends or self.decoders)

    @cached_property
    def unknown_id(self) -> int | None:
        """The token for text that has no other. Without one, such text is dropped."""
        missing = self.alphabet.missing
        return None if missing == DROPPED else missing

    @cached_property
    def special_ids(self) -> frozenset[int]:
        """The tokens that no chunk spells: special, start and end tokens, and the unknown token."""
        ids = {special.id for special in self.specials} | {*self.ends.around([]), self.unknown_id}
        return frozenset(id for id in ids if id is not None)

    @cached_property
    def ordinary_ids(self) -> dict[bytes, int]:
        """The id of every other token, by its bytes."""
        reserved = self.special_ids - set(self.alphabet.ids.values())
        return {token: id for id, token in self.vocabulary.items() if id not in reserved}

    def continues_word(self, id: int) -> bool:
        """Say whether a token begins with the prefix, as ##ing does."""
        if not self.alphabet.prefix or id in self.special_ids:
            return False
        token, prefix = self.vocabulary[id], self.alphabet.prefix.encode()
        return token != prefix and token.startswith(prefix)

    def unmarked(self, id: int) -> bytes:
        """Return the bytes of a chunk that a token covers: ing for ##ing, and 0A for <0x0A>."""
        if id in self.alphabet.fallback_bytes:
            return bytes([self.alphabet.fallback_bytes[id]])
        token = self.vocabulary[id]
        if self.continues_word(id):
            token = token.removeprefix(self.alphabet.prefix.encode())
        if id in self.model.word_ends:
            token = token.removesuffix((self.alphabet.marker or "").encode())
        return token

    def as_typed(self, id: int) -> bytes:
        """Return the text that a token stands for, with a space for each mark such as ▁."""
        mark = self.pretokenizer.space_mark or " "
        return self.unmarked(id).replace(mark.encode(), b" ")

    def checked_ids(self, ids: Iterable[SupportsIndex]) -> list[int]:
        """Return a user's ids as plain numbers, or say which is not an id."""
        if isinstance(ids, str) or not isinstance(ids, Iterable):
            raise BPEError(f"Give ids as a list of whole numbers, not {quoted(ids)}.")
        checked = []
        for position, id in enumerate(ids, 1):
            number = id.__index__() if hasattr(id, "__index__") else None
            if number is None or number not in self.vocabulary:
                raise BPEError(
                    f"{quoted(id if number is None else number)}, at position {position}, "
                    f"is not an id of this tokenizer. {self.id_range}"
                )
            checked.append(number)
        return checked

    @property
    def id_range(self) -> str:
        """A sentence that says which ids there are."""
        last = max(self.vocabulary, default=0)
        gaps = ", with gaps" if last >= len(self.vocabulary) else ""
        return f"Its ids run from {min(self.vocabulary, default=0)} to {last}{gaps}."

    @property
    def text_size(self) -> int:
        """The bytes of all its tokens, for `work.estimate`."""
        return sum(map(len, self.vocabulary.values()))

    @effort(text=lambda given: 5 if given.get("dropout") else 1)
    def record_encoding(
        self,
        text: str,
        specials: bool = True,
        add_ends: bool = False,
        replay: bool = True,
        dropout: float = 0.0,
        seed: int | None = None,
    ) -> "Explanation":
        """Do the work of `explain`. It is quicker without `replay`, if only tokens are shown.

        The result does not hold the tokenizer, so it is small enough to pass between processes.
        """
        layout = self.pretokenizer.layout(text, specials)
        if add_ends:
            layout = self.ends.around_layout(layout, self.vocabulary)
        model = with_dropout(self.model, dropout, seed)
        if dropout:
            parts = told_apart(layout.parts[index] for index in layout.order)
            layout = Layout(parts, array("i", range(len(parts))))
        recorder = Recorder(layout, self.alphabet, self.vocabulary)
        model.explain(recorder, replay)
        return Explanation(
            text=text,
            events=tuple(recorder.events),
            layout=layout,
            record=recorder.record,
            first_length=recorder.first_length,
            pretokenizer=self.pretokenizer,
            specials=specials,
            dropout=dropout,
        )

    def _decode(self, ids: list[int], replace_invalid: bool) -> bytes:
        tokens = list(map(self.vocabulary.__getitem__, ids))
        first_length = len(tokens) + sum(map(len, tokens))  # a token may be empty
        for decoder in self.decoders:
            tokens = decoder.decode(tokens, Request(ids, replace_invalid))
            check_growth(first_length, sum(map(len, tokens)))
        return b"".join(tokens)


def merge_tokenizer(
    vocabulary: Mapping[int, bytes], specials: tuple[Special, ...], split: Split, model: MergeList
) -> Tokenizer:
    """Put together a BPE tokenizer of the kind that training makes: one split, and merges."""
    marker = model.alphabet.marker
    decoders = (WordEnds(marker, model.word_ends),) if marker else ()
    return Tokenizer(vocabulary, specials, (), (split,), model, decoders=decoders)


# How a text was encoded: its events, its ids, and where each token came from.

Span = tuple[int, int, int]  # a token's id, and its first byte and end


@dataclass(frozen=True, eq=False, repr=False)
class Explanation(Drawable):
    """The record of one encoding. Its public names are `text`, `events`, `ids` and `offsets`."""

    text: str
    events: tuple[Event, ...]
    layout: Layout
    record: Record
    first_length: int  # of the text in tokens, before any event
    pretokenizer: PreTokenizer
    specials: bool  # whether special tokens were looked for
    dropout: float = 0.0  # the probability with which each merge was skipped
    tokenizer: Tokenizer | None = None  # `Tokenizer.explain` adds it, so that this can be drawn

    def __repr__(self) -> str:
        tokens = [self.tokenizer.vocabulary[id] for id in self.ids] if self.tokenizer else []
        counts = f"tokens: {len(self.ids):,}, events: {len(self.events):,}"
        return f"<Explanation: {quoted(self.text, 40)} → [{listing(tokens)}]; {counts}>"

    @cached_property
    def ids(self) -> list[int]:
        """The ids that `encode` returns."""
        ids = [[id for id, _, _ in spans] for spans in self.piece_spans]
        return list(chain.from_iterable(map(ids.__getitem__, self.layout.order)))

    @property
    def has_ends(self) -> bool:
        """Whether start or end tokens were added."""
        return any(piece.role == "added" for piece in self.layout.pieces())

    @property
    def text_size(self) -> int:
        """The length of the text, for `work.estimate`."""
        return len(self.text)

    @cached_property
    def offsets(self) -> list[tuple[int, int]]:
        """For each token, where it starts and ends among the UTF-8 bytes of the text as given.

        Tokens never overlap. One that came from nothing, such as a start token, has no width.
        """
        offsets, done = [], 0
        for start, end in self.sources:
            first = max(start, done)
            done = max(end, first)
            offsets.append((first, done))
        return offsets

    @cached_property
    def sources(self) -> list[tuple[int, int]]:
        """Like `offsets`, but tokens overlap where a normaliser made several of one character."""
        sizes = [0 if piece.role == "added" else len(piece.data) for piece in self.layout.pieces()]
        spans, done = [], 0
        for index in self.layout.order:
            spans += [(done + start, done + end) for _, start, end in self.piece_spans[index]]
            done += sizes[index]
        alignment = self.pretokenizer.alignment(self.text, self.specials)
        if alignment is None:
            return spans
        sources, done = [], 0
        for start, end in spans:
            source = (alignment.starts[start], alignment.ends[end - 1]) if start < end else None
            sources.append(source or (done, done))
            done = max(done, sources[-1][1])
        return sources

    @cached_property
    def piece_spans(self) -> list[list[Span]]:
        """The final tokens of each distinct piece, with their bytes counted from its start."""
        return [self._spans(piece) for piece in self.layout.pieces()]

    def _spans(self, piece: Piece) -> list[Span]:
        if piece.role == "dropped":
            return []
        if piece.role != "chunk":
            return [(piece.id, 0, len(piece.data) if piece.role == "special" else 0)]
        start, end = self.record.span(piece.text)
        tokens = self.record.tokens(len(self.events), start, end)
        byte = [0, *accumulate(self.record.alphabet.widths(piece.text))]
        return [
            (tokens[first], byte[first - start], byte[after - start])
            for first, after in pairwise([*tokens, end])
            if tokens[first] != DROPPED
        ]
