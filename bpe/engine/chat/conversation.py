"""A conversation as the model gets it: its text and tokens, with the template's set apart."""

import secrets
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, groupby, pairwise
from typing import Any, NamedTuple

from bpe.chat.template import ChatTemplate, checked_messages
from bpe.engine.chat import borrowed
from bpe.engine.chat.tracing import Passage, Traced, text_of_passages, trace
from bpe.engine.pipeline.specials import SpecialFinder
from bpe.engine.tokenizer import Tokenizer
from bpe.engine.work import effort


class TokenGroup(NamedTuple):
    """Neighbouring tokens that came from one message, or from the template."""

    ids: list[int]
    message: int | None


@dataclass(frozen=True, eq=False)
class Conversation:
    """The text and the tokens that a template makes of some messages."""

    text: str
    ids: list[int]
    sources: list[int | None]  # for each token, the place of its message, or None for the template
    typed_specials: list[int]  # the ids of the special tokens that the messages themselves spell
    untraced: tuple[int, ...]  # messages that the template rewrites, which count as its own

    @property
    def overhead(self) -> int:
        """The number of tokens that the template adds."""
        return self.sources.count(None)

    def groups(self) -> list[TokenGroup]:
        """Gather the tokens by where they came from, in order."""
        tokens = zip(self.ids, self.sources, strict=True)
        runs = groupby(tokens, key=lambda token: token[1])
        return [TokenGroup([id for id, _ in run], message) for message, run in runs]


def chat_template(tokenizer: Tokenizer) -> ChatTemplate:
    """Return a tokenizer's own template, or the one that it borrows."""
    return borrowed.template_for(tokenizer.chat_template, tokenizer.specials)


def for_chat(tokenizer: Tokenizer, template: ChatTemplate) -> Tokenizer:
    """Return the tokenizer with the special tokens that a template needs.

    ChatML's are added. SentencePiece's control pieces, which no text gives, are turned on.
    """
    needed = [special.text for special in tokenizer.specials if special.never]
    if template == borrowed.CHATML and not borrowed.has_tokens(
        tokenizer.specials, borrowed.CHATML_TOKENS
    ):
        needed += borrowed.CHATML_TOKENS
    return tokenizer.with_specials(needed) if needed else tokenizer


def encode_chat(
    tokenizer: Tokenizer,
    messages: Sequence[Mapping[str, Any]],
    add_generation_prompt: bool = True,
    specials: bool = True,
) -> tuple[Tokenizer, Conversation]:
    """Lay out and encode some messages. Also return the tokenizer whose ids these are.

    >>> import bpe
    >>> tokenizer = bpe.train("Hi Hi", 1).tokenizer()
    >>> tokenizer, conversation = encode_chat(tokenizer, [{"role": "user", "content": "Hi"}], False)
    >>> [(tokenizer.decode(group.ids), group.message) for group in conversation.groups()]
    [('<|im_start|>user\\n', None), ('Hi', 0), ('<|im_end|>\\n', None)]
    >>> len(conversation.ids), conversation.overhead
    (9, 8)
    """
    template = chat_template(tokenizer)
    tokenizer = for_chat(tokenizer, template)
    traced = trace(template, checked_messages(messages), add_generation_prompt)
    return tokenizer, encode_traced(tokenizer, traced, specials)


@effort(traced=1)
def encode_traced(tokenizer: Tokenizer, traced: Traced, specials: bool = True) -> Conversation:
    """Encode a conversation's text, with no start or end tokens: a template writes its own.

    If `specials` is false, a special token that a message spells is read as plain text. Those that
    the template writes stay special.
    """
    ids, sources = _encode(tokenizer, traced.passages)
    said = text_of_passages([passage for passage in traced.passages if passage.message is not None])
    # A message can give the unknown token without spelling it.
    guarded = {
        special.id
        for special in tokenizer.specials
        if not special.always and (special.id != tokenizer.unknown_id or special.text in said)
    }
    pairs = zip(ids, sources, strict=True)
    typed = list(dict.fromkeys(id for id, source in pairs if id in guarded and source is not None))
    if typed and not specials:
        ids, sources = _encode(*_renamed(tokenizer, traced.passages, guarded))
    return Conversation(text_of_passages(traced.passages), ids, sources, typed, traced.untraced)


def _encode(
    tokenizer: Tokenizer, passages: Sequence[Passage]
) -> tuple[list[int], list[int | None]]:
    """Encode the passages as one text. A token with any byte of a message is that message's."""
    explanation = tokenizer.record_encoding(text_of_passages(passages), replay=False)
    ends = list(accumulate(len(passage.text.encode()) for passage in passages))
    size, sources = sum(ends[-1:]), list[int | None]()
    for start, end in explanation.offsets:
        start = min(start, size - 1)  # a token of no width goes with the text that follows it
        touched = passages[bisect_right(ends, start) : bisect_right(ends, max(start, end - 1)) + 1]
        sources.append(next((p.message for p in touched if p.message is not None), None))
    return explanation.ids, sources


def _renamed(
    tokenizer: Tokenizer, passages: Sequence[Passage], ids: set[int]
) -> tuple[Tokenizer, list[Passage]]:
    """Give some special tokens new names, in the tokenizer and in the template's passages only.

    The messages keep the old names, which are now plain text, and all else is encoded as before.
    """
    suffix = secrets.token_hex(8)  # no message can foresee it
    old = [special for special in tokenizer.specials if special.id in ids]
    finder = SpecialFinder({special.text: special for special in old})

    def rename(passage: Passage) -> Passage:
        ends = [start + len(name) for start, name in finder.find(passage.text)]
        cuts = pairwise([0, *ends, len(passage.text)])
        return Passage(suffix.join(passage.text[start:end] for start, end in cuts), None)

    specials = tuple(
        replace(special, text=special.text + suffix) if special.id in ids else special
        for special in tokenizer.specials
    )
    renamed = [rename(passage) if passage.message is None else passage for passage in passages]
    return replace(tokenizer, specials=specials), renamed
