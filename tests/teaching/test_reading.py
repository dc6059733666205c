"""Right merges are right in whatever form they were saved, and wrong ones are not."""

import json
import pickle
import pprint
import re
import warnings
from collections import OrderedDict
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import bpe
from bpe.formats import registry
from bpe.teaching.texts.examples import PROSE
from tests.strategies import FORMAT_OPTIONS
from tests.teaching import student_files as files
from tests.teaching import student_trainers as student

SENNRICH = {"low": 5, "lower": 2, "newest": 6, "widest": 3}
PAIRS = (("e", "s"), ("es", "t"), ("l", "o"))
TEXTS = [PROSE[:500], PROSE[:200] + 'He’s 12, it’s 123!\n\n\n(café, "thé") + [x_1];\n' * 5]
RIGHT = {text: student.correct(text, 40) for text in TEXTS}


@pytest.mark.parametrize("layout", files.LAYOUTS)
def test_every_layout_is_read_whole_in_the_usual_spellings(layout):
    for spelling in ("text", "gpt2", "hex", "base64", "byte values", "ids"):
        saved = files.saved(RIGHT[TEXTS[0]][:10], spelling, layout, "session")
        result = bpe.check(TEXTS[0], saved, 10, split="gpt2")
        assert result.verdict == "right", (spelling, result.explanation)


@pytest.mark.parametrize(
    "text",
    [
        "e s\nes t\nl o",
        "\ufeff#version: 0.2\r\ne s\r\nes t\r\nl o\r\n\r\n",
        "e s\res t\rl o",
        "My merges\ne s\r\nes t\r\nl o\r\n",
        "e s\nes t\nl o\r\n",
        "  e\ts \n\n  es   t\n  l\u00a0o",
        "1. e + s\n2) es + t\n3: l + o",
        "Merge 1: e+s -> es\nMerge 2: es + t → est (9)\nStep 3: l + o = lo",
        "- e s\n- es t\n- l o",
        "e s 9\nes t 9\nl o 7",
        "e s es\nes t est\nl o lo",
        "e,s\nes,t\nl,o",
        "e, s\nes, t\nl, o",
        "e s, es t, l o",
        "(e, s), (es, t), (l, o)",
        "[e, s], [es, t], [l, o]",
        "merged,a,b\nes,e,s\nest,es,t\nlo,l,o",
        "(e, s) -> es\n(es, t) -> est\n(l, o) -> lo",
        "'e' 's'\n'es' 't'\n'l' 'o'",
        "My merges\ne s\nes t\nl o",
        "# from my second attempt\ne s\nes t\nl o",
        "```\ne s\nes t\nl o\n```",
        "step;left;right;count\n1;e;s;9\n2;es;t;9\n3;l;o;7",
        "My merges,,\n,,\nleft,right,count\ne,s,9\nes,t,9\nl,o,7\n,,\n",
        '"step","left","right"\n"1","e","s"\n"2","es","t"\n"3","l","o"',
        "count,right,left\n9,s,e\n9,t,es\n7,o,l",
        "e s\n\x1b[32mes\x1b[0m t\nl o",
        "| left | right |\n|---|---|\n| e | s |\n| es | t |\n| l | o |",
        "[('e', 's'), ('es', 't'), ('l', 'o')]",
        "[(‘e’, ‘s’), (‘es’, ‘t’), (‘l’, ‘o’)]",
        "merges = [\n    ('e', 's'),  # a tie\n    ('es', 't'),\n    ('l', 'o'),\n]",
        ">>> print(merges)\n[('e', 's'), ('es', 't'), ('l', 'o')]",
        "Learned merges: [('e', 's'), ('es', 't'), ('l', 'o')]",
        "{('e', 's'): 'es', ('es', 't'): 'est', ('l', 'o'): 'lo'}",
        "OrderedDict([(('e', 's'), 0), (('es', 't'), 1), (('l', 'o'), 2)])",
        "[('e', 's', 9), ('es', 't', 9), ('l', 'o', 7)]",
        "('e', 's')\n('es', 't')\n('l', 'o')",
        "Step 1: best pair ('e', 's'), count 9\nStep 2: best pair ('es', 't'), count 9\n"
        "Step 3: best pair ('l', 'o'), count 7\nDone.",
        '["e s", "es t", "l o"]',
        json.dumps(PAIRS, indent=2),
        json.dumps({"vocab": {"e": 0}, "merges": ["e s", "es t", "l o"]}),
        '{"e s": 0, "es t": 1, "l o": 2}',
        pprint.pformat(list(PAIRS), width=10),
    ],
)
def test_a_list_is_read_however_it_was_printed_or_typed(text):
    assert bpe.check(SENNRICH, text, 3).verdict == "right"
    assert bpe.check({"es": 3, "est": 5, "lo": 1, "xy": 2}, text, 3).first_wrong == 3


@pytest.mark.parametrize(
    "text",
    [
        "{(101, 115): 256, (256, 116): 257}",
        "{256: (101, 115), 257: (256, 116)}",
        "[((101, 115), 256), ((256, 116), 257)]",
        "[(np.int64(101), np.int64(115), 256), (np.int64(256), np.int64(116), 257)]",
        '{"(101, 115)": 256, "(256, 116)": 257}',
        "merge 1/2: (101, 115) -> 256 (b'es') had 9 occurrences\n"
        "merge 2/2: (256, 116) -> 257 (b'est') had 9 occurrences",
    ],
)
def test_ids_are_read_with_the_ids_that_they_make(text):
    assert bpe.check(SENNRICH, text, 2).verdict == "right"


@pytest.mark.parametrize(
    "merges",
    [
        "Ġ Ã\nĠÃ ©",
        "␣ + ⟨C3⟩\n␣⟨C3⟩ + ⟨A9⟩",
        "[(32, 195), (256, 169)]",
        "32 195\n257 169",
        "{(32, 195): 1000, (1000, 169): 1001}",
        "[(' ', 'Ã'), (' Ã', '©')]",
        r"_ \xc3" + "\n" + r"_\xc3 \xa9",
        r"""[["b' '", "b'\\xc3'"], ["b' \\xc3'", "b'\\xa9'"]]""",
        r"""[[" ", "\udcc3"], [" \udcc3", "\udca9"]]""",
        b"  \xc3\n \xc3 \xa9\n",
    ],
)
def test_every_notation_for_a_space_and_half_a_character_is_understood(merges):
    assert bpe.check(" é é é à", merges, 2, split="gpt2", alphabet="bytes").verdict == "right"


def test_the_corpus_decides_whether_digits_are_text_ids_or_hex():
    assert bpe.check("121212 123", "1 2\n12 12").verdict == "right"
    assert bpe.check("ababab", "97 98\n256 256").verdict == "right"
    in_hex = bpe.check("ababab", "61 62\n6162 6162")
    assert in_hex and "hex" in in_hex.explanation


def test_ids_of_the_students_own_choosing_are_read_through_their_vocabulary():
    merges, tokens = [[7, 3], [20, 5]], {7: "e", 3: "s", 5: "t", 20: "es", 21: "est"}
    assert bpe.check(SENNRICH, {"merges": merges, "vocab": tokens}, 2).verdict == "right"
    assert bpe.check(SENNRICH, merges, 2).verdict == "unreadable"


def test_pythons_own_data_is_a_submission():
    ids = [(101, 115), (256, 116)]
    for given_as in (iter(ids), np.array(ids), OrderedDict(zip(ids, (256, 257), strict=True))):
        assert bpe.check(SENNRICH, given_as, 2).verdict == "right"
    assert bpe.check(SENNRICH, None).verdict == "unreadable"


def test_tokens_may_be_spaces_and_punctuation():
    assert bpe.check("x the the the ", "  t\n t h\n th e", 3, split="none").verdict == "right"
    table = {"##": 9, "++": 8, ',"': 7, "()": 6}
    assert bpe.check(table, '# #\n+ +\n, "\n( )', 4).verdict == "right"


@pytest.mark.parametrize(
    "layout", ["{a} {b}", "Step {n}: Merged '{a}' and '{b}'\nFrequency: {count}"]
)
def test_a_file_that_lost_something_says_what_and_still_shows_a_fault(layout):
    text = TEXTS[1]
    result = bpe.check(text, files.saved(RIGHT[text], "text", layout), 40)
    assert result.verdict == "right"
    assert "U+FFFD" in result.explanation
    faulty = files.saved(student.ignores_word_counts(text, 40), "text", layout)
    assert bpe.check(text, faulty, split="gpt2").cause == "counts-ignored"


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize("split", ["cl100k", "none"])
def test_unescaped_tokens_may_end_in_spaces_and_line_ends(split, end):
    text = "so be it.\n\nso be it, so it is.\n\n\n".replace("\n", end) * 3
    pairs = [(step.left, step.right) for step in bpe.train(text, 12, split=split).steps]
    assert bpe.check(text, b"".join(a + b" " + b + b"\n" for a, b in pairs), 12, split=split)


@pytest.mark.parametrize(
    "write",
    [
        lambda token: token.decode(errors="ignore"),
        lambda token: files.SPELLINGS["text"](token).strip(),
    ],
)
def test_a_token_that_came_out_empty_shows_what_was_lost(write):
    text = TEXTS[1].replace("\n", "")  # so that something is left of every merge
    assert bpe.check(text, [[*map(write, pair)] for pair in student.correct(text, 40)], 40)


@pytest.mark.parametrize(("old", "new"), [(" ", "_"), ("\ufffd", "?")])
def test_a_sign_that_may_stand_for_something_else_is_not_blamed(old, new):
    text = "a_b? é a_b? é a_é " * 3
    pairs = [
        [files.SPELLINGS["text"](t).replace(old, new) for t in pair]
        for pair in student.correct(text, 8)
    ]
    assert bpe.check(text, pairs, 8).verdict in ("right", "unreadable")


def test_ids_that_are_numbered_in_an_unknown_way_are_not_called_wrong():
    rows = files.spelled(RIGHT[TEXTS[0]], "ids")
    for renumber in (lambda id: id + 3, lambda id: id if id < 256 else 2 * id):
        pairs = [[*map(renumber, row[:2])] for row in rows]
        assert bpe.check(TEXTS[0], pairs, 40).verdict in ("right", "unreadable")


@pytest.mark.parametrize("spelling", ["text", "gpt2"])
def test_a_token_that_is_the_name_of_a_section_is_a_token(spelling):
    text = "vocab vocab vocabs, corpus corpus: pairs pairs: ties ties:" * 2
    merges = student.never_splits(text, 30), student.correct(text, 30)
    for pairs in merges:
        assert bpe.check(text, files.saved(pairs, spelling, "{a} {b}"), len(pairs))


def test_a_last_line_of_nothing_but_spaces_is_a_merge():
    assert bpe.check("ababababab    x", "a b\nab ab\n   \n", 3, split="gpt2").verdict == "right"


def test_lines_whose_spaces_an_editor_stripped_are_not_called_wrong():
    text = TEXTS[0]
    stripped = "\n".join((a + b" " + b).decode().strip() for a, b in RIGHT[text])
    assert bpe.check(text, stripped, 40).verdict == "unreadable"


def test_a_log_of_counts_and_states_is_not_taken_for_the_merges():
    log = (
        "Pair counts: Counter({('e', 's'): 9, ('s', 't'): 9, ('w', 'e'): 8, ('l', 'o'): 7})\n"
        "Best: ('e', 's')\n{'l o w': 5, 'l o w e r': 2, 'n e w es t': 6, 'w i d es t': 3}\n"
        "Pair counts: Counter({('es', 't'): 9, ('l', 'o'): 7, ('o', 'w'): 7})\n"
        "Best: ('es', 't')\n{'l o w': 5, 'l o w e r': 2, 'n e w est': 6, 'w i d est': 3}\n"
    )
    assert bpe.check(SENNRICH, log, 2).verdict == "right"
    assert (
        bpe.check(SENNRICH, log.replace("Best: ('es', 't')", "Best: ('w', 'i')")).first_wrong == 2
    )


def test_a_right_beginning_that_is_printed_twice_does_not_hide_a_later_mistake():
    log = "First two: [('e', 's'), ('es', 't')]\nAll: [('e', 's'), ('es', 't'), ('w', 'i')]"
    assert bpe.check(SENNRICH, log).first_wrong == 3


def test_a_notebook_gives_its_output_and_a_web_page_its_text():
    cell = {"cell_type": "code", "source": ["print('w', 'i')"], "outputs": [{"text": ["e s\n"]}]}
    assert bpe.check(SENNRICH, json.dumps({"cells": [cell]}), 1).verdict == "right"
    assert bpe.check(SENNRICH, "<p>e s<br>es t</p><p>l&nbsp;o</p>", 3).verdict == "right"


@pytest.mark.parametrize(
    ("submission", "quoted"),
    [
        ("I could not finish this", "I could not finish this"),
        ("e s\nes t x y\nl o", "es t x y"),
        ("e s\nes t\n  l  ??? o'", "  l  ??? o'"),
        ("[('e', 's'), ('es', 't')", "[('e', 's'), ('es', 't')"),
        ("[('e', 's'), ('es', 't'), ('l'", "[('e', 's'), ('es', 't'), ('l'"),
        ("[('e', 's'), <broken>]", "[('e', 's'), <broken>]"),
        ("[('e', 's'), ..., ('l', 'o')]", "..."),
        ("e,s,9\nsome words,t,9\nl,o,7", "some words,t,9"),
        ("e s\n...\nl o", "..."),
        ("[('e', 's'), ('a', 'b', 'c', 'd'), ('l', 'o')]", "('a', 'b', 'c', 'd')"),
        ("merge 1: ('e', 's')\nmerge 3: ('l', 'o')\nmerge 5: ('n', 'e')", "merge 1: ('e', 's')"),
        ("Merging 101 + 115\nMerging None + None", "Merging None + None"),
        ("101 115\n116 None", "116 None"),
        ("MU====== OM======\nMVZQ==== OQ======", "MU====== OM======"),
        ("[('e', '')]", "('e', '')"),
        ("[(101, 115), (999, 998)]", "(999, 998)"),
        ([(101, 115), (None, 116)], "(None, 116)"),
        (repr([(97, 97), *((n, n) for n in range(256, 300))]), "(97, 97)"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_what_cannot_be_read_is_unreadable_and_is_quoted(submission, quoted):
    result = bpe.check(SENNRICH, submission)
    assert (result.verdict, result.first_wrong, result.cause) == ("unreadable", None, None)
    assert f"“{quoted}”" in result.explanation


def test_each_kind_of_file_that_holds_no_list_is_given_its_own_reason():
    handed_in = ["", '{"a": 0, "b": 1, "ab": 2}', "def train(text):\n    return [('w', 'i')]"]
    handed_in += [b"%PDF-1.7 ('w', 'i')", pickle.dumps(len), pickle.dumps(PAIRS)[:-4]]
    results = [bpe.check(SENNRICH, submission) for submission in handed_in]
    assert {result.verdict for result in results} == {"unreadable"}
    assert len({result.explanation for result in results}) == len(handed_in)


def test_a_list_over_the_limit_is_unreadable(monkeypatch):
    monkeypatch.setattr(bpe.limits, "APP", replace(bpe.limits.APP, merges=2))
    result = bpe.check(SENNRICH, PAIRS)
    assert result.verdict == "unreadable" and " 2 " in result.explanation


def written(template, head="", tail=""):
    return lambda rows: head + files.lines(template)(rows) + tail


def pairs_of(rows):
    return [row[:2] for row in rows]


OTHER_FORMS = {
    "bars": written("{a}|||{b}"),
    "student number": written("{a} {b}", head="Homework\n20231234\n"),
    "sizes first": written("{a} {b}", head="296 40\n"),
    "short header": written("{a!r},{b!r}", head="a,b\n"),
    "empty rows": written("{a}\t{b}\n\t", head="Homework 3\t\n\t\nleft\tright\n"),
    "last remark": written("{a} {b}", tail="EOF\n"),
    "vocabulary first": lambda rows: (
        written("{id} {ab}", "Vocabulary:\n")(rows) + written("{a} {b}", "Merges:\n")(rows)
    ),
    "one line": lambda rows: " ".join(f"{a}+{b}" for a, b in pairs_of(rows)),
    "columns": lambda rows: json.dumps(
        {"left": [row[0] for row in rows], "right": [row[1] for row in rows]}
    ),
    "dumped twice": lambda rows: json.dumps(json.dumps(pairs_of(rows))),
    "numpy": lambda rows: str(np.array(pairs_of(rows))),
}


@pytest.mark.parametrize("form", OTHER_FORMS)
def test_unusual_layouts_and_stray_lines_hide_neither_a_right_list_nor_a_mistake(form):
    text, merges = TEXTS[0], RIGHT[TEXTS[0]]
    saved = OTHER_FORMS[form](files.spelled(merges, "gpt2"))
    assert bpe.check(text, saved, 40, split="gpt2").verdict == "right"
    saved = OTHER_FORMS[form](files.spelled([*merges[:20], merges[-1], *merges[20:-1]], "gpt2"))
    result = bpe.check(text, saved, 40, split="gpt2", ties="greatest")
    assert result.first_wrong == 21 or result.verdict == "unreadable"


def frame(rows, *names):
    return pd.DataFrame([row[: len(names)] for row in rows], columns=names)


PADDED_FORMS = {
    "pandas": lambda rows: frame(rows, "left", "right").to_string(),
    "new tokens too": lambda rows: frame(rows, "left", "right", "new", "id").to_string(index=False),
    "short names": lambda rows: frame(rows, "a", "b", "token").to_string(),
    "flush left": written("{n:<4}{a:<12}{b:<12}{ab}", head="The merges that I learned:\n"),
    "flush right": written("{a:>12}{b:>12}{count:>6}"),
    "sums": written("{n:>3}: {a:>8} + {b:<8} -> {ab}"),
    "markdown": written("| {a:<8} | {b:<8} |", head="| left | right |\n|---|---|\n"),
}


@pytest.mark.parametrize("count", [8, 30])
@pytest.mark.parametrize("text", [TEXTS[0], TEXTS[0] + " x   ---- y" * 30])
@pytest.mark.parametrize("form", PADDED_FORMS)
def test_columns_that_are_padded_with_spaces_hide_neither_a_right_list_nor_a_mistake(
    form, text, count
):
    def marked(merges):
        saved = PADDED_FORMS[form](files.spelled(merges, "text"))
        return bpe.check(text, saved, count, split="gpt2", ties="greatest", word_counts=False)

    merges = student.correct(text, count)
    # A row of nothing but spaces looks the same for a right merge and for a wrong one.
    has_blank_row = any(not (left + right).strip() for left, right in merges)
    assert marked(merges).verdict == ("unreadable" if has_blank_row else "right")
    result = marked([*merges[:5], merges[-1], *merges[5:-1]])
    assert result.first_wrong == 6 or result.verdict == "unreadable"


@pytest.mark.parametrize("form", PADDED_FORMS)
def test_padded_columns_whose_tokens_hold_spaces_are_not_called_wrong(form):
    text = TEXTS[0]
    saved = PADDED_FORMS[form](files.spelled(student.never_splits(text, 40), "text"))
    assert bpe.check(text, saved, 40).verdict in ("right", "unreadable")


@pytest.mark.parametrize("layout", ["{a} {b}", "{a!r} {b!r}", "repr", "csv"])
def test_a_list_that_windows_saved_in_its_own_encoding_is_read(layout):
    text = "l’été, l’élève a été fêté: 5 €. " * 4
    steps = bpe.train(text, 12, alphabet="characters").steps
    saved = files.saved([(step.left, step.right) for step in steps], "text", layout)
    assert bpe.check(text, saved.decode().encode("cp1252"), 12).verdict == "right"


def test_characters_may_stand_beside_the_ids_of_new_tokens():
    assert bpe.check(SENNRICH, [("e", "s"), (256, "t"), ("l", "o")], 3).verdict == "right"


def test_a_list_that_lost_its_order_in_saving_is_not_called_wrong():
    assert bpe.check(TEXTS[0], sorted(RIGHT[TEXTS[0]])).verdict == "unreadable"
    assert bpe.check(TEXTS[0], set(RIGHT[TEXTS[0]])).verdict == "unreadable"


def test_a_flat_list_of_ids_is_read_to_its_end():
    flat = [id for row in files.spelled(RIGHT[TEXTS[0]], "ids") for id in row[:2]]
    assert bpe.check(TEXTS[0], repr(flat), 40).verdict == "right"
    assert bpe.check(TEXTS[0], repr([*flat[:-2], 101, 101]), 40).first_wrong == 40


@pytest.mark.parametrize("protocol", range(6))
def test_a_pickle_of_plain_data_is_read_alone_or_with_its_vocabulary(protocol):
    vocabulary = {256: "es", 257: "est", 258: "lo"}
    for value in (list(PAIRS), (vocabulary, list(PAIRS)), {"merges": PAIRS, "vocab": vocabulary}):
        assert bpe.check(SENNRICH, pickle.dumps(value, protocol), 3).verdict == "right"


def test_a_pickle_that_refers_to_itself_or_doubles_at_each_level_is_refused(monkeypatch):
    monkeypatch.setattr(bpe.limits, "SUBMISSION", 10_000)
    loop, wide = [], ["a"] * 50
    loop.append(loop)
    for _ in range(8):
        wide = [wide] * 50
    for value in (loop, wide):
        assert bpe.check(SENNRICH, pickle.dumps(value)).verdict == "unreadable"


def test_pasted_code_is_never_run(tmp_path):
    code = f"[('e', 's'), (open({str(tmp_path / 'ran')!r}, 'w').name, 'c')]"
    assert bpe.check(SENNRICH, code).verdict == "unreadable"
    assert not list(tmp_path.iterdir())


@given(st.text("es'\"()[]{},: \n\\+->#12…") | st.text() | st.binary())
def test_anything_at_all_gets_a_verdict(submission):
    assert bpe.check(SENNRICH, submission).explanation


@pytest.mark.parametrize("format", [name for name in registry.WRITABLE if name != "words"])
def test_a_tokenizer_file_of_any_format_gives_its_merges(format, tmp_path):
    text = "the théâtre, the thé, the other"
    trace = bpe.train(text, 9, **FORMAT_OPTIONS.get(format, {}))
    with warnings.catch_warnings(action="ignore"):
        paths = bpe.save(trace.tokenizer(), tmp_path, format)
    assert bpe.check(text, paths[0], 9).verdict == bpe.check(text, tmp_path, 9).verdict == "right"


def test_a_tokenizer_file_brings_its_own_pattern_and_special_tokens():
    text = "ab1ab1<s>ab1b1<s>b1"
    trace = bpe.train(text, 3, split=re.compile("..."), specials=["<s>"])
    assert bpe.check(text, trace.tokenizer()).verdict == "right"


def test_the_collected_submissions_are_all_right(data):
    for case in json.loads((data / "submissions/expected.json").read_text()):
        asked = dict(case.get("assignment", {}), word_counts=case.get("word_counts", False))
        if "pattern" in asked:
            asked["split"] = re.compile(asked.pop("pattern"))
        result = bpe.check(case["corpus"], data / "submissions" / case["file"], **asked)
        assert result.verdict == case["verdict"], case
