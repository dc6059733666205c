"""Reading a conversation from JSON, in the forms in which people keep one."""

import json
import re
from typing import Any

from bpe.chat.template import EXAMPLE, Message, checked_messages
from bpe.errors import BPEError, quoted

_NOT_SPACE = re.compile(r"\S")


def read_conversation(text: str, name: str) -> list[Message]:
    """Read a list of messages, an object that has one under "messages", or a message a line.

    >>> read_conversation('{"messages": [{"role": "user", "content": "Hi"}]}', "chat.json")
    [{'role': 'user', 'content': 'Hi'}]
    """
    values = _json_values(text, name)
    conversations = [value for value in values if _is_conversation(value)]
    if not conversations:
        return checked_messages(values)
    if len(values) > 1:
        raise BPEError(f"{quoted(name, 300)} holds more than one conversation. Give one at a time.")
    [whole] = conversations
    if isinstance(whole, list):
        return checked_messages(whole)
    for key in ("tools", "system"):
        if whole.get(key):
            raise BPEError(
                f'{quoted(name, 300)} has "{key}" beside its "messages". Only messages can be '
                "laid out, so the count would be wrong. Remove it, or make it a message."
            )
    return checked_messages(whole["messages"])


def _is_conversation(value: object) -> bool:
    return isinstance(value, list) or (isinstance(value, dict) and "messages" in value)


def _json_values(text: str, name: str) -> list[Any]:
    """Read the JSON values that follow one another in a text."""
    decoder, values, end = json.JSONDecoder(), [], 0
    try:
        while start := _NOT_SPACE.search(text, end):
            value, end = decoder.raw_decode(text, start.start())
            values.append(value)
    except (ValueError, RecursionError) as error:
        raise BPEError(
            f"{quoted(name, 300)} is not JSON ({error}). Write the messages as in {EXAMPLE}."
        ) from None
    return values
