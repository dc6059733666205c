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
    request: Request = {"add_generation_prompt": True, **dict.fromkeys(ATTACHMENTS), **given}
    messages = request.get("messages")
    if isinstance(messages, str | bytes) or not isinstance(messages, Sequence):
        raise BPEError(f"Give the messages as a list, such as {_EXAMPLE}, not {quoted(messages)}.")
    if not messages:
        raise BPEError("The conversation is empty. It needs at least one message.")
    if len(messages) > limits.MESSAGES:
        raise BPEError(f"The conversation has over {limits.MESSAGES:,} messages. Use fewer.")
    request["messages"] = [_checked_message(one, number) for number, one in enumerate(messages, 1)]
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
    if not isinstance(content := message.get("content", ""), str | list | tuple | dict):
        raise BPEError(f'The "content" of message {number} should be text, not {quoted(content)}.')
    return message


# The least conversation, to see what a template makes of it.
GREETING = checked_request({"messages": [{"role": "user", "content": "Hi"}]})


def read_request(text: str, name: str) -> Request:
    """Read JSON: a list of messages, a message on each line, or the body of a request to an API.

    >>> body = '{"messages": [{"role": "user", "content": ""}], "chat_template_kwargs": {"x": 1}}'
    >>> read_request(body, "chat.json")["x"]
    1
    """
    name = quoted(name, 300)
    values = _json_values(text, name)
    bodies = [{"messages": value} if isinstance(value, list) else value for value in values]
    if not any(isinstance(body, dict) and "messages" in body for body in bodies):
        bodies = [{"messages": values}]
    body, *others = bodies
    if others:
        raise BPEError(f"{name} holds more than one conversation. Give one at a time.")
    for key, remedy in _MISPLACED.items():
        if body.get(key):
            raise BPEError(
                f'{name} has "{key}" beside its "messages", where no template looks, so the count '
                f"would be wrong. Make it {remedy}."
            )
    # "extra_body" is where OpenAI's client takes what it does not know.
    for key in ("extra_body", "chat_template_kwargs"):
        if not isinstance(switches := body.pop(key, None) or {}, dict):
            raise BPEError(f'"{key}" should be a JSON object, not {quoted(switches)}.')
        body |= switches
    return checked_request({key: value for key, value in body.items() if value is not None})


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
