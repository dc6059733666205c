"""A request: the messages, tools, documents and switches that a chat template is given."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

from bpe import limits
from bpe.errors import BPEError, quoted, valid_text

Message = dict[str, Any]  # "role" and "content", and whatever else a template reads
Request = dict[str, Any]  # a template's variables: "messages", "tools", "enable_thinking"…

ATTACHMENTS = ("tools", "documents")
_EXAMPLE = '[{"role": "user", "content": "Hello"}]'
_REASONING_KEYS = ("reasoning_content", "thinking", "reasoning")
_NOT_SPACE = re.compile(r"\S")
# What some APIs take beside the messages, but no template does.
_MISPLACED = {"system": 'a message with the role "system"', "functions": 'a list of "tools"'}


def checked_request(given: Mapping[str, Any]) -> Request:
    """Check a request, and return a copy of it in the form that templates expect.

    >>> checked_request({"messages": [{"role": "user", "content": "Hi"}]})["add_generation_prompt"]
    True
    """
    request = {"add_generation_prompt": True, **dict.fromkeys(ATTACHMENTS), **given}
    request["messages"] = _checked_messages(given["messages"])
    request["add_generation_prompt"] = bool(request["add_generation_prompt"])
    for name in ATTACHMENTS:
        items = [] if request[name] is None else request[name]
        if not isinstance(items, list | tuple) or not all(isinstance(i, dict) for i in items):
            raise BPEError(f"Give the {name} as a list of JSON objects, not {quoted(items)}.")
    try:
        written = valid_text(json.dumps(request, ensure_ascii=False))
    except (TypeError, ValueError, RecursionError) as error:
        raise BPEError(f"A conversation can hold only what JSON can: {error}.") from None
    if len(written) > limits.CONVERSATION:
        raise BPEError(f"The conversation has over {limits.CONVERSATION:,} characters. Shorten it.")
    return dict(json.loads(written))


def _checked_messages(messages: object) -> list[Message]:
    if isinstance(messages, str | bytes) or not isinstance(messages, Sequence):
        raise BPEError(f"Give the messages as a list, such as {_EXAMPLE}, not {quoted(messages)}.")
    if not messages:
        raise BPEError("The conversation is empty. It needs at least one message.")
    if len(messages) > limits.MESSAGES:
        raise BPEError(f"The conversation has over {limits.MESSAGES:,} messages. Use fewer.")
    return [_checked_message(message, number) for number, message in enumerate(messages, 1)]


def _checked_message(given: object, number: int) -> Message:
    if not isinstance(given, Mapping):
        raise BPEError(f"Message {number} is {quoted(given)}. Write messages as in {_EXAMPLE}.")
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


def read_request(text: str, name: str) -> Request:
    """Read JSON: a list of messages, a message on each line, or the body of a request to an API.

    >>> body = '{"messages": [{"role": "user", "content": ""}], "chat_template_kwargs": {"x": 1}}'
    >>> read_request(body, "chat.json")["x"]
    1
    """
    values = _json_values(text, quoted(name, 300))
    if not any(isinstance(value, list) or _is_body(value) for value in values):
        return checked_request({"messages": values})
    if len(values) > 1:
        raise BPEError(f"{quoted(name, 300)} holds more than one conversation. Give one at a time.")
    body = values[0] if _is_body(values[0]) else {"messages": values[0]}
    for key, remedy in _MISPLACED.items():
        if body.get(key):
            raise BPEError(
                f'{quoted(name, 300)} has "{key}" beside its "messages", where no template looks, '
                f"so the count would be wrong. Make it {remedy}."
            )
    body |= _switches(body, "extra_body")  # where OpenAI's client takes what it does not know
    body |= _switches(body, "chat_template_kwargs")
    return checked_request({"messages": None} | {k: v for k, v in body.items() if v is not None})


def _is_body(value: object) -> bool:
    return isinstance(value, dict) and "messages" in value


def _switches(body: Request, key: str) -> Request:
    """Take a group of settings out of a request."""
    group = body.pop(key, None) or {}
    if not isinstance(group, dict):
        raise BPEError(f'"{key}" should be a JSON object, not {quoted(group)}.')
    return group


def read_tools(text: str) -> list[Any] | None:
    """Read tool definitions in JSON: a list of them, or one after another.

    >>> read_tools('{"name": "a"} {"name": "b"}'), read_tools(" ")
    ([{'name': 'a'}, {'name': 'b'}], None)
    """
    values = _json_values(text, "The tool definition")
    return (values[0] if len(values) == 1 and isinstance(values[0], list) else values) or None


def _json_values(text: str, name: str) -> list[Any]:
    """Read the JSON values that follow one another in a text."""
    decoder, values, end = json.JSONDecoder(), [], 0
    try:
        while start := _NOT_SPACE.search(text, end):
            value, end = decoder.raw_decode(text, start.start())
            values.append(value)
    except (ValueError, RecursionError) as error:
        raise BPEError(f"{name} is not JSON: {error}.") from None
    return values
