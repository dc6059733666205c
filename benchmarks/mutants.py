"""How many bugs check_trainer and check_encoder find: python -m benchmarks.mutants

Three differently written student programs are changed mechanically, in one place at a time. Such a
mutant is *caught* if a check fails it. One that passes is *missed* if it differs from the right
program on any of several hundred other texts, and otherwise counts as unchanged in behaviour.

It tries a seeded sample of each program's mutants, or with `--all` every one.
"""

import ast
import copy
import random
import statistics
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

from benchmarks.fresh_process import print_table
from benchmarks.texts import DATA, source
from bpe import check_encoder, check_trainer
from bpe.teaching.checker import programs

TARGET = 0.95
SAMPLE = None if "--all" in sys.argv else 100

loading: Any = import_module("tests.teaching.program_loading")  # it has no types

OPERATORS: dict[type, list[type]] = {
    ast.Lt: [ast.LtE, ast.Gt, ast.NotEq],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.Eq: [ast.NotEq, ast.LtE, ast.GtE],
    ast.In: [ast.NotIn],
    ast.NotIn: [ast.In],
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.And: [ast.Or],
}
NAMES = {"max": "min", "min": "max", "sorted": "list", "extend": "append", "strip": "lstrip"}


def variants(node: ast.AST) -> Iterator[ast.AST]:
    """Yield what could stand in a node's place, by the usual rules of mutation testing."""
    yield from (operator() for operator in OPERATORS.get(type(node), []))
    match node:
        case ast.Constant(value=bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(value=int(value)):
            yield from (ast.Constant(value + 1), ast.Constant(value - 1))
        case ast.Constant(value="utf-8"):
            yield ast.Constant("latin-1")
        case ast.Constant(value="replace"):
            yield from (ast.Constant("ignore"), ast.Constant("strict"))
        case ast.Constant(value=str(value)) if r"\p" in value:  # a pattern loses one character
            yield from (ast.Constant(value[:n] + value[n + 1 :]) for n in range(len(value)))
        case ast.Constant(value=str(value)) if len(value) < 9:
            yield ast.Constant("" if value else " ")
        case ast.Name(id=name) if name in NAMES:
            yield ast.Name(NAMES[name])
        case ast.Attribute(attr=name) if name in NAMES:
            yield ast.Attribute(node.value, NAMES[name])
        case ast.BinOp():
            yield from (ast.BinOp(node.right, node.op, node.left), node.left, node.right)
        case ast.BoolOp():
            yield from node.values
        case ast.UnaryOp():
            yield node.operand
        case ast.Tuple(elts=[first, second]):
            yield ast.Tuple([second, first])
        case ast.AugAssign():
            yield from (ast.Assign([node.target], node.value, lineno=0), ast.Pass())
        case ast.While():
            yield ast.If(node.test, node.body, [])
        case ast.For():
            yield ast.For(node.target, node.iter, [*node.body, ast.Break()], [], lineno=0)
        case ast.Break() | ast.Continue():
            yield from (ast.Pass(), ast.Break(), ast.Continue())
        case ast.If() | ast.Assign() | ast.Delete() | ast.Expr(value=ast.Call()):
            yield ast.Pass()


def mutants(text: str) -> dict[str, str]:
    """Return the source of every mutant of a program, with a description of its change."""
    tree, found = ast.parse(text), {}
    for parent in ast.walk(tree):
        for field, value in ast.iter_fields(parent):
            children = value if isinstance(value, list) else [value]
            for place, child in enumerate(children):
                for variant in variants(child) if isinstance(child, ast.AST) else ():
                    changed = copy.copy(children)
                    changed[place] = variant
                    setattr(parent, field, changed if isinstance(value, list) else variant)
                    found[ast.unparse(tree)] = ""
                setattr(parent, field, value)
    right = ast.unparse(tree)
    found.pop(right, None)
    lines = right.splitlines()
    return {
        mutant: next((line for line in mutant.splitlines() if line not in lines), "a line removed")
        for mutant in found
    }


def other_texts() -> list[str]:
    """Draw texts that owe nothing to those of the checks: prose, code, many scripts, and noise."""
    chance = random.Random(1)
    books = [(DATA / "corpora" / name).read_text("utf-8") for name in ("corpus.en", "udhr.csv")]
    books.append(source(200_000))
    texts = []
    for book in books * 40:
        start = chance.randrange(len(book) - 200)
        texts.append(book[start : start + chance.randint(5, 120)])
    parts = [*"aaeestTdmlrv019 \n\r\t'.,()|?é猫", "  ", "'ll", "'ve", "'re", *loading.SPECIALS]
    texts += ["".join(chance.choices(parts, k=chance.randint(1, 25))) for _ in range(300)]
    return [text for text in texts if programs.is_fair(text, loading.SPECIALS)]


def behaviour(name: str, names: dict[str, Any], folder: Path, texts: list[str]) -> Iterator[object]:
    """Yield what a program makes of each text. How it numbers a vocabulary is its own business."""
    ours, train = loading.trained(name), loading.trainer(name, names, folder)
    encode, decode = loading.coders(name, names, ours)

    def results(text: str) -> object:
        learned, ids = train(text, 12), ours.encode(text)
        if isinstance(learned, tuple):
            learned = sorted(learned[0].values()), list(learned[1])
        return learned, ours.unknown_id in ids or (encode(text), decode(ids), decode(ids[1:]))

    return map(programs.Program(results, "program", repr, None), texts)


def row(name: str, folder: Path, texts: list[str], totals: Counter[str]) -> list[str]:
    """Check the right program and each of its mutants."""

    def checks(names: dict[str, Any]) -> Iterator[Callable[[], programs.Report]]:
        ours, train = loading.trained(name), loading.trainer(name, names, folder)
        coders = loading.coders(name, names, ours)
        yield lambda: check_encoder(ours, *coders)
        yield lambda: check_trainer(train, **loading.SETTINGS[name])

    right, start = loading.loaded(loading.source(name)), time.process_time()
    assert all(check() for check in checks(right))
    seconds = time.process_time() - start
    expected, outcomes, lengths = list(behaviour(name, right, folder, texts)), Counter[str](), []
    changed = list(mutants(loading.source(name)).items())
    random.Random(0).shuffle(changed)
    for mutant, line in changed[:SAMPLE]:
        try:
            pending = list(checks(names := loading.loaded(mutant)))
        except Exception:  # noqa: BLE001 (it cannot even be set up, so no check is needed)
            continue
        failed = next((report for check in pending if not (report := check())), None)
        if failed is not None:
            outcomes["caught"] += 1
            lengths.append(len(failed.text or ""))
        elif all(
            a == b for a, b in zip(behaviour(name, names, folder, texts), expected, strict=True)
        ):
            outcomes["unchanged"] += 1
        else:
            outcomes["missed"] += 1
            totals[f"{name}: {line.strip()}"] = 0
    totals.update(outcomes)
    counts = [str(outcomes[outcome]) for outcome in ("caught", "missed", "unchanged")]
    return [name, *counts, f"{statistics.median(lengths):.0f}", str(max(lengths)), f"{seconds:.1f}"]


def main() -> None:
    programs.PATIENCE = 0.5  # many mutants never end. The right programs need under 0.1
    totals, texts = Counter[str](), other_texts()
    header = ["Program", "Caught", "Missed", "Unchanged", "Median text", "Longest", "Right one, s"]
    with tempfile.TemporaryDirectory() as folder:
        print_table(header, (row(name, Path(folder), texts, totals) for name in loading.SETTINGS))
    share = totals["caught"] / (totals["caught"] + totals["missed"])
    print(f"\nCaught: {share:.1%} of the mutants that behave differently. Target: {TARGET:.0%}.")
    print(*(f"Missed in {line}" for line, count in totals.items() if not count), sep="\n")


if __name__ == "__main__":
    main()
