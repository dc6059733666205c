"""What a notebook uses. The lab's cells are run as a kernel runs them, but without one."""

import ast
import base64
import json
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import bpe
from bpe.teaching.texts.examples import PROSE

ROOT = Path(__file__).parents[1]
HUGS = bpe.examples["hugging-face"]


def run_cell(source, names):
    """Run a cell, and return what a notebook would show for its last expression."""
    *statements, last = ast.parse(source).body
    if not isinstance(last, ast.Expr):
        return exec(source, names)
    exec(compile(ast.Module(statements, []), "<cell>", "exec"), names)
    value = eval(compile(ast.Expression(last.value), "<cell>", "eval"), names)
    method = next(m for m in ("_repr_html_", "_repr_svg_", "__repr__") if hasattr(value, m))
    return getattr(value, method)()


def run_lab(solved, monkeypatch, real):
    loaded = {name: real(name) for name in ("gpt2", "cl100k_base", "o200k_base")}
    monkeypatch.setattr(bpe, "load", loaded.__getitem__)
    names, shown = {}, []
    for cell in json.loads((ROOT / "examples" / "lab.ipynb").read_text("utf-8"))["cells"]:
        source = "".join(cell["source"])
        if cell["cell_type"] == "code":
            shown.append(run_cell(source, names) or "")
        elif solved and (solution := re.search(r"(?s)```python\n(.*?)```", source)):
            run_cell(solution[1], names)
    return names, shown


def test_the_lab_runs_before_a_student_has_written_anything(monkeypatch, real, capsys):
    names, shown = run_lab(False, monkeypatch, real)
    assert capsys.readouterr().out.count("There are no merges yet") == 2
    assert sum('class="bpe-output"' in output for output in shown) == 8
    assert list(names["tokenizers"]) == ["Mine", "GPT-2", "GPT-4", "GPT-4o"]


def test_the_checker_passes_the_labs_solutions(monkeypatch, real, capsys):
    names, _ = run_lab(True, monkeypatch, real)
    assert capsys.readouterr().out.count("Verdict: right.") == 2
    assert names["count_pairs"](names["words"])["u", "g"] == 20
    assert names["merge"](tuple("banana"), ("a", "n")) == ("b", "an", "an", "a")
    assert bpe.check_trainer(names["train_on_text"], split="whitespace")
    assert bpe.check_encoder(names["tokenizer"], names["encode"], names["decode"])


def test_tokens_and_chunks_can_be_read():
    trace = bpe.train("low low lower", 3, specials=["<s>"])
    tokenizer = trace.tokenizer()
    assert tokenizer.tokenize("<s>slow lowé") == ["<s>", "s", "low", " low", r"\xc3", r"\xa9"]
    assert tokenizer.chunks("<s>it's low") == ["it", "'s", " low"]
    assert tokenizer.chunks("<s>", specials=False) == ["<", "s", ">"]
    assert trace.tokens(1) == {
        "low": [b"lo", b"w"],
        " low": [b" ", b"lo", b"w"],
        " lower": [b" ", b"lo", b"w", b"e", b"r"],
    }
    assert bpe.train_words("a b").tokenize("a c") == ["a", "<unk>", "<eos>"]


def test_the_steps_make_a_table():
    assert pd.DataFrame(HUGS.trace().steps)["count"].tolist() == [20, 16, 15, 12]
    assert pd.DataFrame(bpe.train_unigram(HUGS.corpus, 15).steps)["removed"].dtype == object


def test_a_plain_repr_says_what_happened():
    trace = HUGS.trace()
    assert repr(trace) == "<Trace: 4 merges ('ug', 'un', 'hug', 'pun'), from 113 tokens to 50>"
    explanation = trace.tokenizer().explain("bugs")
    assert repr(explanation) == "<Explanation: 'bugs' → ['b', 'ug', 's']; tokens: 3, events: 1>"
    assert len(repr(bpe.train(PROSE, split="none"))) < 200


def test_the_examples_are_a_mapping():
    assert "wikipedia" in bpe.examples
    assert bpe.examples.get("nobody") is None
    assert bpe.examples["wikipedia"].corpus == "aaabdaaabac"


@pytest.mark.parametrize("train", [bpe.train, bpe.train_wordpiece, bpe.train_unigram])
def test_every_trace_and_explanation_draws_itself(train):
    trace = train("hug pug pun bun hugs", 12)
    for result in (trace, trace.tokenizer().explain("hugs bug")):
        outputs = result._repr_html_(), bpe.show(result)._repr_html_()
        [still] = {re.search('base64,([^"]+)', output)[1] for output in outputs}
        assert b">After 0 of " in base64.b64decode(still)


def test_encodings_with_no_merge_list_or_with_dropout_can_be_drawn():
    explanations = [
        bpe.train_words("a b").explain("a c"),
        HUGS.trace().tokenizer().explain("hug hug", dropout=0.5, seed=0),
    ]
    for explanation in explanations:
        assert 'class="bpe-output"' in explanation._repr_html_()
        drawn = re.findall(r'data-token="(\d+)"', bpe.figure(explanation, kind="tokens").svg)
        assert list(map(int, drawn)) == explanation.ids


def test_a_text_cannot_end_the_script_or_the_html_block():
    text = "</script><!--<script>\n\n"
    tokenizer = bpe.train(text * 2, split="none").tokenizer()
    for shown in (bpe.show(tokenizer, text), bpe.show({text: tokenizer}, text)):
        output = shown._repr_html_()
        assert [output.count(tag) for tag in ("<script", "</script", "<!--", "\n\n")] == [
            1,
            1,
            0,
            0,
        ]


def test_a_large_run_is_cut_to_a_stated_size():
    trace = bpe.train(PROSE * 10, 500, split="none")
    output = bpe.show(trace, step=320)._repr_html_()
    first, last = map(int, re.search(r"steps (\d+) to (\d+) of 500", output).groups())
    assert first < 320 < last == first + 200
    assert "page 1 of the text's 3" in output
    assert len(output) < 1_000_000
    assert "first 5,000 tokens" in bpe.show(trace, PROSE * 10, step=0)._repr_html_()


def test_importing_is_light_and_drawing_leaves_the_names_alone():
    program = """
import sys, bpe
heavy = {"numpy", "pandas", "plotly", "streamlit", "bpe.display"}
assert not heavy & set(sys.modules), heavy & set(sys.modules)
for _ in range(2):
    trace = bpe.examples["wikipedia"].trace()
    bpe.show(trace), bpe.figure(trace)
assert not {"pandas", "plotly", "streamlit"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", program], cwd=ROOT, check=True)
