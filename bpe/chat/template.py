"""A chat template: a small Jinja program that comes with a model, and lays out its messages."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from bpe import limits
from bpe.errors import BPEError, quoted, valid_text

Message = dict[str, Any]  # "role" and "content", and whatever else a template reads


@dataclass(frozen=True)
class ChatTemplate:
    """A template's source, and the special tokens that it knows by name, such as `bos_token`."""

    source: str
    named_tokens: tuple[tuple[str, str], ...] = ()
    borrowed: str = ""  # the name of the format, if the template is ours and not the model's

    def render(
        self, messages: Sequence[Message], add_generation_prompt: bool, now: datetime | None = None
    ) -> str:
        """Return the text for some checked messages. `now` is for templates that write the date."""
        from bpe.chat.sandbox import shared_pool  # only now, so that `import bpe` stays quick

        if len(self.source) > limits.TEMPLATE_LENGTH:
            raise BPEError(f"The chat template has over {limits.TEMPLATE_LENGTH:,} characters.")
        variables = {
            **dict(self.named_tokens),
            "messages": messages,
            "add_generation_prompt": bool(add_generation_prompt),
            "tools": None,
            "documents": None,
        }
        return valid_text(shared_pool().render(self.source, variables, now or datetime.now()))


EXAMPLE = '[{"role": "user", "content": "Hello"}]'
_REASONING_KEYS = ("reasoning_content", "thinking", "reasoning")


def checked_messages(messages: object) -> list[Message]:
    """Check a conversation, and return a copy of it in the form that templates expect."""
    if isinstance(messages, str | bytes) or not isinstance(messages, Sequence):
        raise BPEError(f"Give the messages as a list, such as {EXAMPLE}, not {quoted(messages)}.")
    if not messages:
        raise BPEError("The conversation is empty. It needs at least one message.")
    if len(messages) > limits.MESSAGES:
        raise BPEError(f"The conversation has over {limits.MESSAGES:,} messages. Use fewer.")
    checked = [_checked(message, number) for number, message in enumerate(messages, 1)]
    try:
        written = valid_text(json.dumps(checked, ensure_ascii=False))
    except (TypeError, ValueError, RecursionError) as error:
        raise BPEError(f"Messages can hold only what JSON can: {error}.") from None
    if len(written) > limits.CONVERSATION:
        raise BPEError(f"The conversation has over {limits.CONVERSATION:,} characters. Shorten it.")
    return list(json.loads(written))


def _checked(given: object, number: int) -> Message:
    if not isinstance(given, Mapping):
        raise BPEError(f"Message {number} is {quoted(given)}. Write messages as in {EXAMPLE}.")
    # As transformers does, leave out what is None, and offer any reasoning under both its names.
    message = {key: value for key, value in given.items() if value is not None}
    reasoning = [message[key] for key in _REASONING_KEYS if key in message]
    if reasoning:
        message = {"thinking": reasoning[0], **message, "reasoning_content": reasoning[0]}
    if not isinstance(message.get("role"), str) or not message["role"]:
        raise BPEError(f'Message {number} needs a "role", such as "system", "user" or "assistant".')
    if "content" not in message and "tool_calls" not in message and not reasoning:
        raise BPEError(f'Message {number} needs a "content": its text.')
    if not isinstance(message.get("content", ""), str | list | tuple | dict):
        raise BPEError(
            f'The "content" of message {number} should be text, not {quoted(message["content"])}.'
        )
    return message
