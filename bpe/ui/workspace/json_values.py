"""Frozen dataclasses as JSON values, and back again with every field checked against its type."""

import base64
from collections.abc import Callable, Iterator
from dataclasses import fields, is_dataclass
from functools import cache
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints

import msgspec

from bpe.errors import quoted, valid_text

TextWriter = Callable[[str | bytes], object]


def plain_text(text: str | bytes) -> str:
    """Write a string as it is, and bytes in base64."""
    return base64.b64encode(text).decode() if isinstance(text, bytes) else text


def write(value: Any, write_text: TextWriter = plain_text) -> Any:
    """Turn a value into JSON values. A dataclass leaves out the fields that have their defaults."""
    if is_dataclass(value) and not isinstance(value, type):
        defaults = vars(type(value)())
        held = {field.name: getattr(value, field.name) for field in fields(value)}
        own = ((name, entry) for name, entry in held.items() if entry != defaults[name])
        return {name: write(entry, write_text) for name, entry in own}
    if isinstance(value, tuple):
        return [write(entry, write_text) for entry in value]
    return write_text(value) if isinstance(value, str | bytes) else value


def read(value: Any, kind: Any, name: str) -> Any:
    """Turn JSON values into a value of this type. A ValueError names the field that is wrong."""
    origin, options = get_origin(kind), get_args(kind)
    if isinstance(kind, type) and is_dataclass(kind) and isinstance(value, dict):
        types = _field_types(kind)
        if unknown := value.keys() - types.keys():
            raise ValueError(
                f"it has a setting, {quoted(min(unknown))}, that this version does not know"
            )
        return kind(**{key: read(entry, types[key], key) for key, entry in value.items()})
    if origin is tuple and isinstance(value, list):
        return tuple(read(entry, options[0], name) for entry in value)
    if kind in (str, bytes) and isinstance(value, str):
        return valid_text(value) if kind is str else base64.b64decode(value, validate=True)
    if origin is Annotated and not isinstance(options[1], range | msgspec.Meta):
        return read(value, options[0], name)
    if (origin is Annotated and isinstance(options[1], msgspec.Meta)) or origin is Union:
        return msgspec.convert(value, kind)
    if (
        (origin is Literal and type(value) is type(options[0]) and value in options)
        or (origin is Annotated and type(value) is int and value in options[1])
        or (kind is bool and isinstance(value, bool))
    ):
        return value
    raise ValueError(f"{name} cannot be {quoted(value)}")


def texts(value: object) -> Iterator[str | bytes]:
    """Yield every string and bytes object that a value holds, however deep."""
    if is_dataclass(value):
        for field in fields(value):
            yield from texts(getattr(value, field.name))
    elif isinstance(value, tuple):
        for entry in value:
            yield from texts(entry)
    elif isinstance(value, str | bytes):
        yield value


@cache
def _field_types(kind: type) -> dict[str, Any]:
    return get_type_hints(kind, include_extras=True)
