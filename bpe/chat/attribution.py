"""Finds which parts of a conversation's text came from the messages, and which from the template.

Searching the text for each message would go wrong: a user may type "user", or a template may trim
a message. So the template is run again, on messages with invisible marks round their words. If the
new text is the old one plus marks, the marks show exactly where each message went.
"""

import json
import re
import time
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import datetime
from itertools import chain
from typing import NamedTuple

from bpe import limits
from bpe.chat.request import ATTACHMENTS, Message, Request
from bpe.chat.template import ChatTemplate
from bpe.errors import BPEError

_PRIVATE_USE = range(0xF0000, 0x110000)
_MOST_TRIES = 2 * limits.APP_MESSAGES  # enough to try each message of the app's by itself
_KEYWORD = re.compile(r"</?\w+>|/\w+")  # such as </think> or /no_think


class Passage(NamedTuple):
    """A part of a conversation's text."""

    text: str
    message: int | None  # the place of the message that it came from, or None for the template


class Attributed(NamedTuple):
    """A conversation's text, in passages."""

    passages: tuple[Passage, ...]
    untraced: tuple[int, ...]  # messages that could not be followed, and count as the template's
    attached: str  # the request's tools and documents, in JSON
    without: tuple[tuple[str, str], ...]  # "tools" or "documents", and the text without them


def attribute(template: ChatTemplate, request: Request) -> Attributed:
    """Render a checked request, and say where each part of the text came from."""
    tracer = _Tracer(template, request)
    waiting = list(range(len(request["messages"])))
    # Marks change the text if the template trims a message or cuts it at a keyword. Such a message
    # is tried again with the marks further in.
    for mark in (tracer.mark_whole, tracer.mark_trimmed, tracer.mark_between_keywords):
        waiting = tracer.follow(waiting, mark)
    attached, without = {name: request[name] for name in ATTACHMENTS if request[name]}, []
    for name in attached:
        with suppress(BPEError):  # a template may insist on them
            without.append((name, tracer.render({name: None})))
    written = json.dumps(attached, ensure_ascii=False)
    return Attributed(tracer.passages, tuple(waiting), written, tuple(without))


Marking = Callable[[str, int], str]  # puts marks into the text of the message at some place


class _Tracer:
    """Marks more and more of the messages, and keeps the passages of the last try that worked."""

    def __init__(self, template: ChatTemplate, request: Request) -> None:
        self._template, self._request, self._now = template, request, datetime.now()
        self._messages: list[Message] = request["messages"]
        self._text = self.render({})
        self._deadline = time.monotonic() + limits.TEMPLATE_SECONDS
        self._keywords = set(
            _KEYWORD.findall(" ".join([template.source, *dict(template.others).values()]))
        )
        used = set(self._text)
        self._mark = next((c for c in map(chr, _PRIVATE_USE) if c not in used), "\ufdd0")
        self.passages: tuple[Passage, ...] = (Passage(self._text, None),)

    def render(self, changes: Request) -> str:
        """Render the request with some changes, always at the same time of day."""
        return self._template.render(self._request | changes, self._now)

    def mark_whole(self, text: str, place: int) -> str:
        """Put marks round a text. If the mark were *, "Hi" in message 3 would become "*3*Hi**"."""
        mark = self._mark
        return f"{mark}{place}{mark}{text}{mark}{mark}" if text else ""

    def mark_trimmed(self, text: str, place: int) -> str:
        """Put marks round a text, but inside any whitespace at its ends."""
        return text.replace(text.strip(), self.mark_whole(text.strip(), place), 1)

    def mark_between_keywords(self, text: str, place: int) -> str:
        """Put marks round each stretch between the keywords that the template mentions."""
        marked, done = [], 0
        for keyword in _KEYWORD.finditer(text):
            if keyword[0] in self._keywords:
                marked += [self.mark_trimmed(text[done : keyword.start()], place), keyword[0]]
                done = keyword.end()
        return "".join(marked) + self.mark_trimmed(text[done:], place)

    def follow(self, places: list[int], mark: Marking) -> list[int]:
        """Mark as many of these messages as can be marked this way, and return the others.

        They are tried all together, and a batch that fails is halved.
        """
        batches, failed = deque([places] if places else []), list[int]()
        for _ in range(_MOST_TRIES):
            if not batches or time.monotonic() > self._deadline:
                break
            batch = batches.popleft()
            if self._try_marking(batch, mark):
                continue
            if half := len(batch) // 2:
                batches += [batch[:half], batch[half:]]
            else:
                failed += batch
        return sorted(chain(failed, *batches))

    def _try_marking(self, places: list[int], mark: Marking) -> bool:
        marked = list(self._messages)
        for place in places:
            marked[place] = _marked(marked[place], place, mark)
        try:
            passages = self._read(self.render({"messages": marked}))
        except BPEError:
            return False
        if passages is not None:
            self._messages, self.passages = marked, passages
        return passages is not None

    def _read(self, marked: str) -> tuple[Passage, ...] | None:
        """Cut a marked text into passages. Return None if the marks changed it or were parted."""
        mark = self._mark
        cuts = re.split(f"{mark}([0-9]{{1,9}}){mark}([^{mark}]*){mark}{mark}", marked)
        passages = [Passage(cuts[0], None)]
        for place, inside, after in zip(cuts[1::3], cuts[2::3], cuts[3::3], strict=True):
            if int(place) >= len(self._messages):
                return None
            passages += [Passage(inside, int(place)), Passage(after, None)]
        if text_of_passages(passages) != self._text:
            return None
        return tuple(passage for passage in passages if passage.text)


def _marked(message: Message, place: int, mark: Marking) -> Message:
    """Copy a message with marks in its content, which is a text or a list of parts with texts."""

    def marked(value: object) -> object:
        match value:
            case str():
                return mark(value, place)
            case list():
                return list(map(marked, value))
            case dict() if "text" in value:
                return value | {"text": marked(value["text"])}
        return value

    said = ("content", "reasoning_content", "thinking")
    return {key: marked(value) if key in said else value for key, value in message.items()}


def text_of_passages(passages: Sequence[Passage]) -> str:
    """Join passages into their text."""
    return "".join(passage.text for passage in passages)
