"""Ways in which a student's program might save its merges. They share no code with bpe.

A form is a spelling of each token, a layout of the pairs, and some dressing round the whole.
"""

import base64
import csv
import io
import json
import pickle
import pprint

_PRINTING = [*range(33, 127), *range(161, 173), *range(174, 256)]
_SILENT = [byte for byte in range(256) if byte not in _PRINTING]
_STAND_INS = {b: chr(b) for b in _PRINTING} | {b: chr(256 + n) for n, b in enumerate(_SILENT)}


def _text(token):
    return token.decode(errors="replace")


SPELLINGS = {
    "bytes": lambda token: token,
    "repr": repr,
    "text": _text,
    "backslashes": lambda token: token.decode(errors="backslashreplace"),
    "latin-1": lambda token: token.decode("latin-1"),
    "gpt2": lambda token: "".join(_STAND_INS[byte] for byte in token),
    "hex": bytes.hex,
    "HEX": lambda token: "0x" + token.hex().upper(),
    "base64": lambda token: base64.b64encode(token).decode(),
    "byte values": list,
    "escapes": lambda token: repr(token)[2:-1],
    "underscores": lambda token: _text(token).replace(" ", "_"),
    "named space": lambda token: _text(token).replace(" ", "<sp>").replace("\n", "<nl>"),
    "ids": None,
}


def spelled(merges, spelling):
    """Each merge as (left, right, the new token, its id)."""
    ids = {bytes([byte]): byte for byte in range(256)}
    ids |= {left + right: id for id, (left, right) in enumerate(merges, 256)}
    spell = SPELLINGS[spelling] or ids.get
    return [(spell(a), spell(b), spell(a + b), id) for id, (a, b) in enumerate(merges, 256)]


def lines(template):
    def write(rows):
        return "".join(
            template.format(a=a, b=b, ab=ab, id=id, n=n, count=900 // n + 2, total=len(rows)) + "\n"
            for n, (a, b, ab, id) in enumerate(rows, 1)
        )

    return write


def _json(value, **options):
    return json.dumps(value, default=repr, **options)


def _key(token):
    return tuple(token) if isinstance(token, list) else token


def _csv(rows, header, **options):
    output = io.StringIO()
    writer = csv.writer(output, lineterminator="\n", **options)
    writer.writerows([header] * bool(header) + rows)
    return output.getvalue()


def _pairs(rows):
    return [(a, b) for a, b, _, _ in rows]


LINE_TEMPLATES = [
    "{a} {b}",
    "{a}\t{b}",
    "{a} {b} {id}",
    "{n} {a} {b} {count}",
    "{a} + {b} -> {ab}",
    "{n}. {a} + {b} = {ab} ({count} times)",
    "{a!r} {b!r}",
    "({a!r}, {b!r})",
    "({a}, {b}) -> {id}",
    "{id}: ({a!r}, {b!r})",
    "merge {n}/{total}: ({a!r}, {b!r}) -> {id} ({ab!r}) had {count} occurrences",
    "Step {n}: Merged '{a}' and '{b}'\nFrequency: {count}",
    "Round {n}\nchosen: ({a!r}, {b!r})\nvocabulary size is now {id}\n----------",
    "Iteration {n}\n{a} {b}",
    "Schritt {n:3d}: {a} | {b} => {ab}",
    "12:00:{n:02d} INFO trainer - best={a!r},{b!r} freq={count}",
    "left={a!r} right={b!r} new_id={id}",
    "[{a}][{b}] -> [{ab}] {id}",
    "{ab!r} <- {a!r} + {b!r}",
    "Top pairs: [(('e', 'r'), {count}), (('t', 'h'), 2)]\nMerging {a!r} + {b!r}",
]
LAYOUTS = {template: lines(template) for template in LINE_TEMPLATES} | {
    "repr": lambda rows: repr(_pairs(rows)),
    "pprint": lambda rows: "merges = " + pprint.pformat(_pairs(rows)),
    "json": lambda rows: _json(_pairs(rows)),
    "indented json": lambda rows: _json({"n": 5, "merges": _pairs(rows)}, indent=1),
    "strings": lambda rows: _json([f"{a} {b}" for a, b in _pairs(rows)], ensure_ascii=False),
    "triples": lambda rows: _json([(a, b, id) for a, b, _, id in rows]),
    "ranked": lambda rows: repr([(id, (a, b)) for a, b, _, id in rows]),
    "dictionary": lambda rows: repr({(_key(a), _key(b)): id for a, b, _, id in rows}),
    "sorted keys": lambda rows: _json({repr((a, b)): id for a, b, _, id in rows}, sort_keys=True),
    "records": lambda rows: _json([{"pair": [a, b], "new_id": id} for a, b, _, id in rows]),
    "named records": lambda rows: _json(
        [{"left": a, "right": b, "new": ab, "rank": id} for a, b, ab, id in rows], sort_keys=True
    ),
    "json lines": lambda rows: "\n".join(_json({"id": i, "a": a, "b": b}) for a, b, _, i in rows),
    "dataclasses": lambda rows: f"[{', '.join(f'Merge(x={a!r}, y={b!r})' for a, b, *_ in rows)}]",
    "csv": lambda rows: _csv([[id, a, b] for a, b, _, id in rows], ["id", "left", "right"]),
    "bare csv": lambda rows: _csv([[a, b, id] for a, b, _, id in rows], None, delimiter=";"),
    "pickle": lambda rows: pickle.dumps(_pairs(rows)),
    "pickle with vocabulary": lambda rows: pickle.dumps(
        ({byte: bytes([byte]) for byte in range(256)}, _pairs(rows))
    ),
}
# Forms that suit only tokens with no spaces, commas or brackets in them.
TYPED = {
    "brackets": lambda rows: ",".join(f"({a},{b})" for a, b in _pairs(rows)),
    "sums": lambda rows: ",".join(f"{a}+{b}" for a, b in _pairs(rows)),
    "slashes": lambda rows: " / ".join(f"{a} {b}" for a, b in _pairs(rows)),
    "numbered": lambda rows: " ".join(f"{n}. {r[0]} {r[1]}" for n, r in enumerate(rows, 1)),
    "then": lambda rows: "\nthen ".join(f"{a}+{b}" for a, b in _pairs(rows)),
    "remark": lambda rows: lines("{a} {b}")(rows).strip() + " (last merge)",
    "new tokens": lambda rows: ", ".join(ab for _, _, ab, _ in rows),
    "markdown": lambda rows: "| left | right |\n|---|---|\n" + lines("| {a} | {b} |")(rows),
    "pandas": lambda rows: _csv([[n, *r[:2]] for n, r in enumerate(rows)], ["", 0, 1]),
    "web page": lambda rows: f"<table>{lines('<tr><td>{a}</td><td>{b}</td></tr>')(rows)}</table>",
    "arrows": lines("{a}->{b}"),
    "code spans": lines("{n}. `{a}` + `{b}`"),
    "chinese": lines("合并 {a} 和 {b}"),
}
DRESSINGS = {
    "none": lambda text: text.encode(),
    "windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "powershell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "title": lambda text: f"#version: 0.2 - Homework 3\n{text}".encode(),
    "session": lambda text: f"Loaded 1 file\n\n{text}\nTraining finished in 0.3 s\n".encode(),
}


def saved(merges, spelling, layout, dressing="none"):
    content = (LAYOUTS | TYPED)[layout](spelled(merges, spelling))
    return content if isinstance(content, bytes) else DRESSINGS[dressing](content)
