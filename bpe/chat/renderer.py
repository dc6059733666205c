"""The child process that renders chat templates, in the Jinja dialect that transformers uses.

It reads one JSON request a line, and answers each with one line: {"text": …} or {"error": …}.
It is run as a script and imports nothing of ours, so that it starts quickly.
"""

import contextlib
import faulthandler
import io
import json
import signal
import sys
import traceback
from datetime import datetime
from functools import lru_cache
from typing import Any, NoReturn

import jinja2
from jinja2 import ext, nodes, parser, sandbox


class RefusalError(Exception):
    """The template itself has called `raise_exception`."""


class GenerationTag(ext.Extension):
    """Reads {% generation %}, which marks the assistant's words for training and adds no text."""

    tags = {"generation"}  # noqa: RUF012 (Jinja's own attribute)

    def parse(self, parser: parser.Parser) -> nodes.Node:
        line = next(parser.stream).lineno
        body = parser.parse_statements(("name:endgeneration",), drop_needle=True)
        return nodes.Scope(body, lineno=line)


def _refuse(message: object) -> NoReturn:
    raise RefusalError(message)


def _to_json(value: object, ensure_ascii: bool = False, indent: Any = None, **options: Any) -> str:
    """Write JSON as it is. Jinja's own `tojson` would escape < and > for HTML."""
    return json.dumps(value, ensure_ascii=ensure_ascii, indent=indent, **options)


@lru_cache(maxsize=16)
def _compiled(source: str) -> jinja2.Template:
    environment = sandbox.ImmutableSandboxedEnvironment(
        trim_blocks=True, lstrip_blocks=True, extensions=[GenerationTag, ext.loopcontrols]
    )
    environment.filters["tojson"] = _to_json
    environment.globals["raise_exception"] = _refuse
    return environment.from_string(source)


def answer(request: dict[str, Any]) -> dict[str, str]:
    """Render a template, or say what went wrong, in words that follow "The chat template"."""
    now = datetime.fromisoformat(request["now"])
    variables = {"strftime_now": lambda format: now.strftime(format), **request["variables"]}
    text, most = io.StringIO(), request["characters"]
    try:
        for piece in _compiled(request["source"]).generate(variables):
            if text.tell() + len(piece) > most:
                return {"error": f"wrote over {most:,} characters, and was stopped."}
            text.write(piece)
        return {"text": text.getvalue()}
    except RefusalError as error:
        return {"error": f"refuses this conversation: {_clipped(error)}"}
    except jinja2.TemplateSyntaxError as error:
        return {"error": f"is not valid Jinja, at line {error.lineno}: {_clipped(error.message)}"}
    except jinja2.exceptions.SecurityError as error:
        return {"error": f"tried something that the sandbox forbids: {_clipped(error)}"}
    except MemoryError:
        return {"error": "needed too much memory, and was stopped."}
    except Exception as error:  # noqa: BLE001 (a template can raise whatever Python can)
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == "<template>"]
        where = f", at line {lines[-1]}" if lines else ""
        return {"error": f"fails on this conversation{where}: {_clipped(error)}"}


def _clipped(message: object) -> str:
    """Make a template's words safe to print: one short line, with no control character."""
    words = " ".join(str(message)[:500].split())
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in words)


def main() -> None:
    """Answer requests until the parent closes the pipe."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    if sys.platform == "linux":  # other systems lack a limit on memory, or do not enforce it
        import resource

        with contextlib.suppress(ValueError):  # a lower limit is in force already
            resource.setrlimit(resource.RLIMIT_AS, (int(sys.argv[1]),) * 2)
    for line in sys.stdin.buffer:
        request = json.loads(line)
        # This watchdog ends the process even in the middle of one long operation, such as 9**9**9.
        faulthandler.dump_traceback_later(request["seconds"], exit=True)
        reply = json.dumps(answer(request))
        faulthandler.cancel_dump_traceback_later()
        print(reply, flush=True)


if __name__ == "__main__":
    main()
