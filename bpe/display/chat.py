"""A conversation's picture, figures and sentences."""

from collections.abc import Sequence

from bpe import limits
from bpe.chat.template import ChatTemplate, Message
from bpe.display import views
from bpe.display.legend import Json
from bpe.engine.chat import borrowed
from bpe.engine.chat.conversation import Conversation
from bpe.engine.tokenizer import Tokenizer
from bpe.errors import quoted

KEY = "Filled tokens come from the messages. Hollow ones are the template's."
_HOSTED = "Hosted APIs do not publish their templates, so their counts can differ."


def conversation_view(tokenizer: Tokenizer, conversation: Conversation, page: int = 0) -> Json:
    """Picture one page of a conversation's tokens, with the template's drawn in outline."""
    picture = views.ids_view(tokenizer, conversation.ids, page=page)
    sources = conversation.sources[picture["first"] :][: limits.TOKENS_DRAWN]
    return picture | {"outlined": [source is None for source in sources]}


def figures(conversation: Conversation) -> dict[str, str]:
    """Count the tokens: all of them, the messages' and the template's."""
    total, overhead = len(conversation.ids), conversation.overhead
    share = f" ({overhead / total:.0%})" if total else ""
    return {
        "token" if total == 1 else "tokens": f"{total:,}",
        "from the messages": f"{total - overhead:,}",
        f"added by the template{share}": f"{overhead:,}",
    }


def origin(tokenizer: Tokenizer, template: ChatTemplate) -> str:
    """Say whose template this is. `tokenizer` already has the special tokens that it needs."""
    if template == borrowed.CHATML:
        ids = {special.text: special.id for special in tokenizer.specials}
        start, end = (f"{name} (id {ids[name]})" for name in borrowed.CHATML_TOKENS)
        return (
            "This tokenizer came with no chat template. As an illustration it borrows ChatML, "
            f"a common one, with the special tokens {start} and {end}. {_HOSTED}"
        )
    if template == borrowed.HARMONY:
        return (
            "This is an illustration of Harmony, the format that OpenAI published for its gpt-oss "
            f"models. Your system message becomes a developer message. {_HOSTED}"
        )
    return "This is the chat template that came with the tokenizer."


def typed_specials(tokenizer: Tokenizer, conversation: Conversation, specials: bool) -> str:
    """Say what became of the special tokens that the messages spell."""
    id, *others = conversation.typed_specials
    name = quoted(tokenizer.token(id).decode(errors="replace"))
    more = f" and {len(others):,} more" if others else ""
    spelled = f"A message spells the special token {name}{more}."
    if specials:
        return (
            f"{spelled} It gets id {id}, just as if the template had written it, so a user can "
            "fake the end of a turn."
        )
    return f"{spelled} It is cut up as plain text, and only the template can write id {id}."


def remarks(conversation: Conversation, messages: Sequence[Message]) -> list[str]:
    """Name the messages that the template leaves out, and those that it rewrites."""
    accounted_for = {*conversation.sources, *conversation.untraced}
    left_out = [
        place
        for place, message in enumerate(messages)
        if place not in accounted_for and _has_words(message)
    ]
    found = []
    if left_out:
        found.append(f"No token comes from {_numbers(left_out)}: the model does not see that text.")
    if conversation.untraced:
        found.append(
            f"The template rewrites {_numbers(conversation.untraced)}, so those tokens are "
            "counted as the template's."
        )
    return found


def _has_words(message: Message) -> bool:
    content = message.get("content")
    return isinstance(content, str) and bool(content.strip())


def _numbers(places: Sequence[int]) -> str:
    """Name some messages by their numbers, counted from 1.

    >>> _numbers([0]), _numbers([0, 2])
    ('message 1', 'messages 1, 3')
    """
    shown = ", ".join(str(place + 1) for place in places[:10])
    if len(places) > 10:
        shown += " and others"
    return f"message {shown}" if len(places) == 1 else f"messages {shown}"
