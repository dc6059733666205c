"""A conversation as the model gets it: its tokens, their picture, and what to say of them."""

import secrets
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise

from bpe import limits
from bpe.chat.attribution import Attributed, Passage, attribute, text_of
from bpe.chat.request import Message, Request, checked_request
from bpe.chat.template import CHATML, HARMONY
from bpe.display import views
from bpe.display.legend import Json
from bpe.engine.pipeline.specials import SpecialFinder
from bpe.engine.tokenizer import Tokenizer
from bpe.engine.work import effort
from bpe.errors import BPEError, quoted

KEY = "Filled tokens come from the messages. Hollow ones are the template's."
_HOSTED = "Hosted APIs do not publish their templates, so their counts can differ."


@dataclass(frozen=True, eq=False)
class Conversation:
    """The text and the tokens that a template makes of some messages."""

    text: str
    ids: list[int]  # of the tokenizer's `for_chat`
    sources: list[int | None]  # for each token, the place of its message, or None for the template
    typed_specials: list[int]  # the ids of the special tokens that the messages themselves spell
    untraced: tuple[int, ...]  # messages that the template rewrites, which count as its own
    costs: dict[str, int]  # the tokens that the "tools" and the "documents" add, if there are any


def encode_chat(tokenizer: Tokenizer, request: Request, specials: bool = True) -> Conversation:
    """Lay out and encode a request. A tokenizer with no template borrows one.

    >>> import bpe
    >>> tokenizer = bpe.train("Hi Hi", 1).tokenizer()
    >>> conversation = encode_chat(tokenizer, {"messages": [{"role": "user", "content": "Hi"}]})
    >>> conversation.text
    '<|im_start|>user\\nHi<|im_end|>\\n<|im_start|>assistant\\n'
    >>> len(conversation.ids), conversation.sources.count(None)
    (20, 19)
    """
    return encode(tokenizer, attribute(tokenizer.template, checked_request(request)), specials)


@effort(attributed=1)
def encode(tokenizer: Tokenizer, attributed: Attributed, specials: bool = True) -> Conversation:
    """Encode a conversation's text, with no start or end tokens: a template writes its own.

    If `specials` is false, a special token that a message spells is read as plain text. Those that
    the template writes stay special.
    """
    tokenizer, (passages, untraced, attached, without) = tokenizer.for_chat, attributed
    ids, sources = _ids_and_sources(tokenizer, passages)
    costs = {name: len(ids) - len(tokenizer.encode(text, add_ends=False)) for name, text in without}
    said = "".join(text for text, place in passages if place is not None)
    guarded = {
        special.id: special.text
        for special in tokenizer.specials
        # A message can give the unknown token without spelling it.
        if not special.always and (special.id != tokenizer.unknown_id or special.text in said)
    }
    if not specials and (spelled := [name for name in guarded.values() if name in attached]):
        raise BPEError(
            f"A tool or a document spells the special token {quoted(spelled[0])}, and only in a "
            "message can that be read as plain text. Take it out, or read it as special."
        )
    pairs = zip(ids, sources, strict=True)
    typed = list(dict.fromkeys(id for id, source in pairs if id in guarded and source is not None))
    if typed and not specials:
        ids, sources = _ids_and_sources(*_renamed(tokenizer, passages, set(guarded)))
    return Conversation(text_of(passages), ids, sources, typed, untraced, costs)


def _ids_and_sources(
    tokenizer: Tokenizer, passages: Sequence[Passage]
) -> tuple[list[int], list[int | None]]:
    """Encode the passages as one text. A token with any byte of a message is that message's."""
    explanation = tokenizer.record_encoding(text_of(passages), replay=False)
    ends = list(accumulate(len(text.encode()) for text, _ in passages))
    size, sources = sum(ends[-1:]), list[int | None]()
    for start, end in explanation.offsets:
        start = min(start, size - 1)  # a token of no width goes with the text that follows it
        touched = passages[bisect_right(ends, start) : bisect_right(ends, max(start, end - 1)) + 1]
        sources.append(next((place for _, place in touched if place is not None), None))
    return explanation.ids, sources


def _renamed(
    tokenizer: Tokenizer, passages: Sequence[Passage], ids: set[int]
) -> tuple[Tokenizer, list[Passage]]:
    """Give some special tokens new names, in the tokenizer and in the template's passages only.

    The messages keep the old names, which are now plain text, and all else is encoded as before.
    """
    suffix = secrets.token_hex(8)  # no message can foresee it
    finder = SpecialFinder({one.text: one for one in tokenizer.specials if one.id in ids})

    def rename(text: str) -> str:
        ends = [start + len(name) for start, name in finder.find(text)]
        return suffix.join(text[start:end] for start, end in pairwise([0, *ends, len(text)]))

    specials = (replace(s, text=s.text + suffix) if s.id in ids else s for s in tokenizer.specials)
    renamed = [(rename(text) if place is None else text, place) for text, place in passages]
    return replace(tokenizer, specials=tuple(specials)), renamed


# What is shown of it


def conversation_view(tokenizer: Tokenizer, conversation: Conversation, page: int = 0) -> Json:
    """Picture one page of a conversation's tokens, with the template's drawn in outline."""
    picture = views.ids_view(tokenizer.for_chat, conversation.ids, page=page)
    sources = conversation.sources[picture["first"] :][: limits.TOKENS_DRAWN]
    return picture | {"outlined": [source is None for source in sources]}


def figures(conversation: Conversation) -> dict[str, str]:
    """Count the tokens: all of them, the messages', the template's, and those for any tools."""
    total, overhead = len(conversation.ids), conversation.sources.count(None)
    share = f" ({overhead / total:.0%})" if total else ""
    return {
        "token" if total == 1 else "tokens": f"{total:,}",
        "from the messages": f"{total - overhead:,}",
        f"added by the template{share}": f"{overhead:,}",
        **{f"of those for the {name}": f"{cost:,}" for name, cost in conversation.costs.items()},
    }


def origin(tokenizer: Tokenizer) -> str:
    """Say whose template lays out this tokenizer's conversations."""
    if tokenizer.template == CHATML:
        start, end = (f"{name} (id {tokenizer.for_chat.token_id(name)})" for name in CHATML.tokens)
        return (
            "This tokenizer came with no chat template. As an illustration it borrows ChatML, "
            f"a common one, with the special tokens {start} and {end}. {_HOSTED}"
        )
    if tokenizer.template == HARMONY:
        return (
            "This is an illustration of Harmony, the format that OpenAI published for its gpt-oss "
            f"models. Your system message becomes a developer message. {_HOSTED}"
        )
    return "This is the chat template that came with the tokenizer."


def typed_specials(tokenizer: Tokenizer, conversation: Conversation, specials: bool) -> str:
    """Say what became of the special tokens that the messages spell."""
    id, *others = conversation.typed_specials
    name = quoted(tokenizer.for_chat.token(id).decode(errors="replace"))
    more = f" and {len(others):,} more" if others else ""
    spelled = f"A message spells the special token {name}{more}."
    if specials:
        return (
            f"{spelled} It gets id {id}, just as if the template had written it, so a user can "
            "fake the end of a turn."
        )
    return f"{spelled} It is cut up as plain text, and only the template can write id {id}."


def remarks(conversation: Conversation, messages: Sequence[Message]) -> list[str]:
    """Name what the template leaves out, and the messages that it rewrites."""
    found = [
        f"This template has no place for {name}: the model does not see them."
        for name, cost in conversation.costs.items()
        if not cost
    ]
    texts = enumerate(message.get("content") for message in messages)
    with_words = {place for place, text in texts if isinstance(text, str) and text.strip()}
    if left_out := sorted(with_words - {*conversation.sources, *conversation.untraced}):
        found.append(f"No token comes from {_numbers(left_out)}: the model does not see that text.")
    if untraced := conversation.untraced:
        found.append(f"The template rewrites {_numbers(untraced)}, whose tokens count as its own.")
    return found


def _numbers(places: Sequence[int]) -> str:
    """Name some messages by their numbers, counted from 1, as in "messages 1, 3"."""
    shown = ", ".join(str(place + 1) for place in places[:10])
    more = " and others" if places[10:] else ""
    return f"messages {shown}{more}" if places[1:] else f"message {shown}"
