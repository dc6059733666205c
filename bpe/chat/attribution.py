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
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

from bpe import limits
from bpe.chat.request import ATTACHMENTS, Message, Request
from bpe.chat.template import ChatTemplate
from bpe.errors import BPEError

_PRIVATE_USE = range(0xF0000, 0x110000)
_MOST_TRIES = 2 * limits.APP_MESSAGES  # enough to try each message of the app's by itself
_KEYWORD = re.compile(r"</?\w+>|/\w+")  # such as </think> or /no_think
_SAID = ("content", "reasoning_content", "thinking", "text")  # the keys of a message's words

Marking = Callable[[int, str], str]  # puts marks into a text of the message at some place
Passage = tuple[str, int | None]  # a text, and its message's place, or None for the template's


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
            without.append((name, tracer.render(request | {name: None})))
    written = json.dumps(attached, ensure_ascii=False)
    return Attributed(tracer.passages, tuple(waiting), written, tuple(without))


class _Tracer:
    """Marks more and more of the messages, and keeps the passages of the last try that worked."""

    def __init__(self, template: ChatTemplate, request: Request) -> None:
        self.render = partial(template.render, now=datetime.now())  # always at the same time of day
        self._request, self._text = request, self.render(request)
        self._deadline = time.monotonic() + limits.TEMPLATE_SECONDS
        sources = " ".join([template.source, *dict(template.others).values()])
        self._keywords, used = set(_KEYWORD.findall(sources)), set(self._text)
        self._mark = next((c for c in map(chr, _PRIVATE_USE) if c not in used), "\ufdd0")
        self.passages: tuple[Passage, ...] = ((self._text, None),)

    def mark_whole(self, place: int, text: str) -> str:
        """Put marks round a text. If the mark were *, "Hi" in message 3 would become "*3*Hi**"."""
        return f"{self._mark}{place}{self._mark}{text}{self._mark * 2}" if text else ""

    def mark_trimmed(self, place: int, text: str) -> str:
        """Put marks round a text, but inside any whitespace at its ends."""
        return text.replace(text.strip(), self.mark_whole(place, text.strip()), 1)

    def mark_between_keywords(self, place: int, text: str) -> str:
        """Put marks round each stretch between the keywords that the template mentions."""
        marked, done = [], 0
        for keyword in _KEYWORD.finditer(text):
            if keyword[0] in self._keywords:
                marked += [self.mark_trimmed(place, text[done : keyword.start()]), keyword[0]]
                done = keyword.end()
        return "".join(marked) + self.mark_trimmed(place, text[done:])

    def follow(self, places: list[int], mark: Marking) -> list[int]:
        """Mark as many of these messages as can be marked this way, and return the others.

        They are tried all together, and a batch that fails is halved.
        """
        batches, failed = deque([places] if places else []), list[int]()
        for _ in range(_MOST_TRIES):
            if not batches or time.monotonic() > self._deadline:
                break
            if self._try_marking(batch := batches.popleft(), mark):
                continue
            if half := len(batch) // 2:
                batches += [batch[:half], batch[half:]]
            else:
                failed += batch
        return sorted(chain(failed, *batches))

    def _try_marking(self, places: list[int], mark: Marking) -> bool:
        """Mark some more messages, and keep the result unless the marks have changed the text."""
        messages: list[Message] = list(self._request["messages"])
        for place in places:
            messages[place] = _marked(messages[place], partial(mark, place))
        request, m = self._request | {"messages": messages}, self._mark
        try:
            cuts = re.split(f"{m}([0-9]{{1,9}}){m}([^{m}]*){m}{m}", self.render(request))
        except BPEError:
            return False
        passages: list[Passage] = [(cuts[0], None)]
        for number, inside, after in zip(cuts[1::3], cuts[2::3], cuts[3::3], strict=True):
            passages += [(inside, int(number)), (after, None)]
        if is_same := text_of(passages) == self._text:
            self._request, self.passages = request, tuple(p for p in passages if p[0])
        return is_same


def _marked(value: Any, mark: Callable[[str], str]) -> Any:
    """Copy a message with marks in its content, which is a text or a list of parts with texts."""
    match value:
        case str():
            return mark(value)
        case list():
            return [_marked(part, mark) for part in value]
        case dict():
            return value | {key: _marked(value[key], mark) for key in _SAID if key in value}
    return value


def text_of(passages: Sequence[Passage]) -> str:
    """Join passages into their text."""
    return "".join(text for text, _ in passages)
