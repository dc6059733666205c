"""No wrong verdict: a right list is never wrong, and an altered list is never right."""

import json
import pickle
import random

import pandas as pd
import pytest

import bpe
from bpe.teaching.checker import diagnosis
from bpe.teaching.texts.examples import PROSE
from tests.teaching import student_files as files
from tests.teaching import student_trainers as student

SENNRICH = {"low": 5, "lower": 2, "newest": 6, "widest": 3}
HUG = {"hug": 10, "pug": 5, "pun": 12, "bun": 4, "hugs": 5}
RIGHT = [("e", "s"), ("es", "t"), ("l", "o"), ("lo", "w")]
TEXTS = [
    PROSE[:500],
    PROSE[:200] + 'He’s 12, it’s 123!\n\n\n(café, "thé") + [x_1];\n' * 5,
    "12 123, 12+12=24; 3.14 | 2,000 - (12)\n" * 4 + 'a_b __x__ #1 #2 \\n it\'s "q"\t\t' * 3,
    "日本語の本。日本の日。\nПривет, мир! привет мир 😀😀 " * 4,
]
WORDS = " ".join(filter(str.isalpha, PROSE[:700].split()))
LISTS = {text: student.correct(text, 30) for text in TEXTS}
LISTS[WORDS] = student.splits_at_whitespace(WORDS, 30)


def some_case(dice, layout):
    """A corpus, its split, a right list, and a way to save it."""
    text = WORDS if layout in files.TYPED else dice.choice(list(LISTS))
    spelling = "text" if layout in files.TYPED else dice.choice(list(files.SPELLINGS))
    dressing = "none" if layout in files.TYPED else dice.choice(list(files.DRESSINGS))
    split = "whitespace" if text is WORDS else "gpt2"
    return text, split, LISTS[text][: dice.randint(2, 25)], (spelling, layout, dressing)


def altered(dice, merges, every):
    """Insert, drop, double or change one merge. Also return the first place that differs."""
    place, tokens = dice.randrange(len(merges)), [token for pair in every for token in pair]
    other = dice.choice([dice.choice(every), (dice.choice(tokens), dice.choice(tokens))])
    middle = dice.choice([[other, merges[place]], [], [merges[place]] * 2, [other]])
    new = [*merges[:place], *middle, *merges[place + 1 :]]
    return new, next((k for k, pair in enumerate(new) if [pair] != every[k : k + 1]), None)


def shows_the_change(new, right, spelling, layout, dressing):
    """A dictionary holds a pair only once, and a spelling can make two pairs look alike."""
    if layout in ("dictionary", "sorted keys") and len({*new}) < len(new):
        return False
    pairs = ([row[:2] for row in files.spelled(merges, spelling)] for merges in (new, right))
    is_same_file = files.saved(new, spelling, layout) == files.saved(right, spelling, layout)
    return next(pairs) != next(pairs) and not is_same_file


def check_both_sides(dice, layout):
    text, split, merges, form = some_case(dice, layout)
    asked = {"split": split, "ties": "greatest", "alphabet": "bytes", "end_of_word": ""}
    saved = files.saved(merges, *form)
    result = bpe.check(text, saved, len(merges), **asked)
    assert result.verdict in ("right", "unreadable"), (form, saved, result.explanation)

    new, place = altered(dice, merges, LISTS[text])
    written = files.saved(new, *form)
    if place is not None and shows_the_change(new, LISTS[text][: len(new)], *form):
        wrong = bpe.check(text, written, **asked)
        assert wrong.verdict in ("wrong", "unreadable"), (form, written, wrong.explanation)
        # Half characters that a file has lost can hide a change until a later merge.
        is_exact = text.isascii() and layout != "new tokens"
        assert not is_exact or wrong.first_wrong in (place + 1, None), (form, written, place, wrong)
    return result.verdict


@pytest.mark.parametrize("layout", [*files.LAYOUTS, *files.TYPED])
def test_a_right_list_is_never_wrong_and_an_altered_one_is_never_right(layout, monkeypatch):
    monkeypatch.setattr(diagnosis, "findings_for", lambda *_: ())  # slow, and no verdict needs it
    dice = random.Random(layout)
    assert "right" in [check_both_sides(dice, layout) for _ in range(4)]


@pytest.mark.parametrize(
    ("submission", "first_wrong"),
    [
        ("(e,s),(w,e),(l,o)", 2),
        ("e+s,s+t,e+r", 2),
        ("e s / s t / e r", 2),
        ("1. e s 2. s t 3. e r", 2),
        ("w e\ne s\nes t\nl o", 1),
        ("e s\ne s\nes t\nl o", 2),
        ([("w", "e"), *RIGHT], 1),
        ([RIGHT[0], *RIGHT], 2),
        ("e s\nes t\nl o\nlo w\nlow er (last merge)", 5),
        ("e+s\nthen w+e", 2),
        ("a,b\ne,s\nes,t\nw,i", 3),
        ("x,y\ne,s\nw,i", 2),
        ("es, est, wi", 3),
    ],
    ids=str,
)
def test_no_merge_is_passed_over(submission, first_wrong):
    assert bpe.check(SENNRICH, submission).first_wrong == first_wrong


@pytest.mark.parametrize("line", ["w and e", "Then I merged w with e.", "we", "# w e", "n e w"])
def test_a_line_that_could_hold_a_merge_leaves_a_right_list_unmarked(line):
    for right in (str(RIGHT), "\n".join(map(" ".join, RIGHT))):
        result = bpe.check(SENNRICH, f"{right}\n{line}")
        assert result.verdict == "unreadable" and line in result.explanation


@pytest.mark.parametrize("given", ["e s\nes t", "e s", str(RIGHT), RIGHT])
def test_a_list_from_another_corpus_is_not_marked_and_the_corpus_is_named_as_the_cause(given):
    result = bpe.check(HUG, given)
    assert result.verdict == "unreadable" and "corpus" in result.explanation


@pytest.mark.parametrize("names", ["a b", "x y", "0 1"])
def test_bare_column_names_are_blamed_only_if_a_later_merge_uses_their_token(names):
    assert bpe.check("aaabdaaabac", f"{names}\na a\naa a\naaa b").verdict == "unreadable"
    assert bpe.check("aaabdaaabac", f"{names}\na a\nd aa").verdict == "unreadable"
    with_a_blank_cell = f" {names}\n h e\n   s\n   t\nhe n"
    assert bpe.check("when she then saw the hen she", with_a_blank_cell, 4).verdict == "unreadable"
    assert bpe.check("aaabdaaabac", "a b\na a\naa ab").first_wrong == 1


@pytest.mark.parametrize(
    "text",
    ["\n        b    ", "te        in \n\nin b  inin in", "\n\nin\n\n\n  tete  te te\n\n te    \n"],
)
@pytest.mark.parametrize("count", [3, 4, 5])
def test_blank_cells_in_padded_columns_never_count_against_a_right_list(text, count):
    steps = bpe.train(text * 2, count).steps
    rows = [[token.decode() for token in (s.left, s.right, s.left + s.right)] for s in steps]
    table = pd.DataFrame(rows, columns=["left", "right", "new"]).to_string()
    assert bpe.check(text * 2, table, count).verdict in ("right", "unreadable")


@pytest.mark.parametrize("third", [("\n", "\n"), (" ", " ")])
def test_a_table_that_shows_its_line_feeds_has_lost_only_its_spaces(third):
    def marked(pairs):
        return bpe.check(" a\n\n\n\n" * 3, pd.DataFrame(pairs).to_string(), 3, split="none")

    # By hand: ↵ + ↵ occurs 9 times. Then three pairs occur 3 times, and ␣ + a comes first.
    start = [("\n", "\n"), (" ", "a")]
    assert marked([*start, ("\n\n", "\n\n")])
    assert marked([*start, third]).verdict in ("wrong", "unreadable")


def test_spaces_that_a_csv_file_has_kept_count():
    def marked(rows):
        return bpe.check("     bo " * 2 + "bo", f"left,right\n{rows}\nb,o", 2, split="gpt2")

    # By hand: ␣ + ␣ occurs 7 times, and then b + o ties with ␣ + b at 3.
    assert marked(" , ")
    assert marked("  ,  ").verdict in ("wrong", "unreadable")


def test_a_merge_of_which_nothing_is_left_to_see_is_not_taken_on_trust():
    text = "     bo " * 2 + "bo"
    wrong = [("  ", "  "), ("b", "o")]  # the first has to be ␣ + ␣
    stripped = [[token.strip() for token in pair] for pair in wrong]
    for saved in (pd.DataFrame(wrong).to_string(), stripped):
        assert bpe.check(text, saved, 2, split="gpt2").verdict == "unreadable"


def test_rows_whose_columns_have_run_together_are_not_taken_for_remarks():
    text = "self.books.append " * 3
    pairs = [(s.left.decode(), s.right.decode()) for s in bpe.train(text, 14, split="none").steps]
    rows = [f"{n:<4}{a:<12}{b:<12}{a + b}" for n, (a, b) in enumerate(pairs, 1)]
    assert bpe.check(text, "\n".join(rows), 14).verdict == "unreadable"


@pytest.mark.parametrize(
    ("text", "count", "write"),
    [
        ("    \n\n   x y \n\n  inb" * 2, 3, files.lines("{a}\t{b}")),
        ("\n\n a     \n    \nin\n  a  \nin te" * 2, 11, files.lines("[{a}][{b}] -> [{ab}] {id}")),
    ],
)
def test_a_right_list_whose_blanks_hide_its_layout_is_not_marked_down(text, count, write):
    merges = [(step.left, step.right) for step in bpe.train(text, count).steps]
    saved = write(files.spelled(merges, "text"))
    assert bpe.check(text, saved, count).verdict in ("right", "unreadable")


def test_a_row_with_an_escape_and_a_blank_cell_is_no_remark():
    text = "\n\nba ain\n inain" * 2
    rows = [(s.left.decode(), s.right.decode()) for s in bpe.train(text, 8, split="none").steps]
    table = pd.DataFrame(rows, columns=["x", "y"]).to_string(index=False)
    assert bpe.check(text, table, 8, split="none").verdict in ("right", "unreadable")


def test_a_header_that_could_be_a_merge_is_not_blamed():
    assert bpe.check({"ab": 2, "cd": 5, "ef": 3}, "a,b\nc,d\na,b").verdict == "unreadable"


def test_one_students_mark_does_not_depend_on_anothers():
    assert bpe.check(SENNRICH, [(101, 115)])
    assert bpe.check(SENNRICH, [(101, 115), (999, 998)]).verdict == "unreadable"


def test_half_characters_that_a_file_has_kept_are_told_apart():
    merges = LISTS[TEXTS[3]][:15]
    saved = files.saved([*merges[:12], *merges[13:]], "gpt2", "repr")
    assert bpe.check(TEXTS[3], saved, split="gpt2", ties="greatest").first_wrong == 13


def test_a_column_of_row_numbers_is_not_read_as_ids():
    assert bpe.check(WORDS, ",0,1\n0,h,e\n1,t,he\n2,t,he\n").first_wrong in (3, None)


@pytest.mark.parametrize(
    "submission", ["e s 256\nwid   257\n", "1. e s 2. l est", "e s\nes e (last merge)"]
)
def test_a_merge_of_tokens_that_were_never_made_is_no_remark(submission):
    assert not bpe.check(SENNRICH, submission)


def test_an_id_that_is_used_before_it_is_made_does_not_shift_the_blame():
    rows = files.spelled(LISTS[WORDS][:20], "ids")
    triples = [[left, right, id] for left, right, _, id in rows]
    triples[2][0] = 264
    assert bpe.check(WORDS, triples, split="whitespace").first_wrong in (3, None)


def test_a_table_that_is_saved_by_column_is_not_read_along_its_rows():
    assert bpe.check(SENNRICH, pd.DataFrame(RIGHT).to_json()).verdict in ("right", "unreadable")


def test_one_line_of_numbers_is_not_searched_for_a_right_merge():
    assert not bpe.check(WORDS, "[116] + [104, 101] -> [116, 104, 101]")


def test_a_second_list_that_differs_is_in_doubt():
    assert bpe.check(SENNRICH, f"{RIGHT}\n{[('w', 'e'), ('n', 'e')]}").verdict == "unreadable"


def test_a_dataframe_is_read_as_data_and_as_it_saves_itself():
    table = pd.DataFrame([("u", "g"), ("u", "n"), ("h", "ug")])
    for given in (table, table.to_csv(), table.to_csv(index=False)):
        assert bpe.check(HUG, given, 3), given


def test_the_new_tokens_alone_are_a_list():
    assert bpe.check(SENNRICH, "es, est, lo, low", 4)


def test_a_log_with_every_steps_pair_counts_is_right(data):
    counts = {"tall": 5, "tallest": 2, "faster": 6, "colder": 3, "fast": 2}
    assert bpe.check(counts, data / "faults/log-with-pair-counts.txt")


def test_a_vocabulary_is_checked_and_its_faulty_entry_named():
    text, special = "low lower<|endoftext|>low", b"<|endoftext|>"
    merges = student.correct(text, 3)
    tokens = [*(bytes([byte]) for byte in range(256)), *(a + b for a, b in merges)]

    def check(*more):
        saved = {"vocab": dict(enumerate([*tokens, *more])), "merges": merges}
        return bpe.check(text, pickle.dumps(saved), 3)

    assert check(special)
    for result, entry in ((check(), "<|endoftext|>"), (check(special, b"junk"), "junk")):
        assert (result.verdict, result.cause) == ("wrong", "vocabulary")
        assert entry in result.explanation and result.score == 3 / 4


def test_an_underscore_is_a_marker_even_if_the_corpus_holds_one():
    words = {"a_b": 3, "ab": 5, "b": 2}
    trace = bpe.train(words, 4, end_of_word="_")
    merges = "\n".join(f"{step.left.decode()} {step.right.decode()}" for step in trace.steps)
    assert bpe.check(words, merges, 4, end_of_word="_")
    assert bpe.check(words, merges, 4)


def test_without_a_stated_number_the_first_sentence_counts_the_merges():
    assert "4" in bpe.check(SENNRICH, RIGHT).explanation.split(".")[0]


@pytest.mark.parametrize(("asked", "verdict"), [(None, "right"), (4, "right"), (6, "incomplete")])
def test_a_lone_notebook_is_the_list(tmp_path, asked, verdict):
    (path := tmp_path / "ana.ipynb").write_text(notebook(RIGHT))
    assert bpe.check(SENNRICH, path, asked).verdict == verdict


def notebook(merges):
    output = {"output_type": "stream", "name": "stdout", "text": [f"{merges}\n"]}
    return json.dumps({"nbformat": 4, "cells": [{"cell_type": "code", "outputs": [output]}]})


WRONG = [*RIGHT[:2], ("w", "e"), ("l", "o")]
TOKENS = [*"deilnorstw", "es", "est", "lo", "low"]
VOCABULARY, JUNK = (json.dumps({t: n for n, t in enumerate(v)}) for v in (TOKENS, [*TOKENS, "zz"]))


@pytest.mark.parametrize(
    ("handed_in", "verdict"),
    [
        ({"hw.ipynb": notebook(RIGHT), "exercises.txt": "l o\nlo w"}, "unreadable"),
        ({"hw.ipynb": notebook(WRONG), "expected.txt": str(RIGHT)}, "wrong"),
        ({"bpe.py": "def train():\n  pass", "tests/fixtures/merges.txt": str(RIGHT)}, "unreadable"),
        ({"merges.txt": str(WRONG), "tests/fixtures/merges.txt": str(RIGHT)}, "wrong"),
        ({"reference-merges.txt": str(RIGHT), "reference-vocab.json": VOCABULARY}, "right"),
        ({"hw.ipynb": notebook(RIGHT), "merges.txt": str(RIGHT)}, "right"),
        ({"hw.ipynb": notebook(WRONG[2:])}, "unreadable"),  # it may be a run on a toy corpus
        ({"merges.txt": str(RIGHT), "vocab.json": JUNK}, "wrong"),
        ({"merges.txt": str(RIGHT), "vocab.json": VOCABULARY, "debug_vocab.json": JUNK}, "right"),
        ({"merges.txt": str(RIGHT), "tests/vocab.json": JUNK}, "right"),
        ({"merges.txt": "# HW 1\ne s\nes t\nl o\nlo w\n"}, "right"),
        ({"new.txt": "256 b'es'\n257 b'est'\n258 b'lo'\n259 b'low'\n"}, "right"),
    ],
)
def test_no_file_stands_in_for_another_of_the_students(tmp_path, handed_in, verdict):
    for name, content in handed_in.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content)
    assert bpe.check(SENNRICH, tmp_path, 4).verdict == verdict


def as_csv(rows, **dialect):
    return pd.DataFrame(rows).to_csv(index=False, header=False, **dialect)


def as_log(pairs):
    step = "Step {}\n  Most frequent pair: {}\n  Count: 12\n  New token: {!r}\n"
    return "\n".join(step.format(n, pair, "".join(pair)) for n, pair in enumerate(pairs, 1))


AWKWARD = 'if a:\n    b, c\n    d, e\n    """e-mail, 12"""\n    """12, e-mail"""\n' * 2


@pytest.mark.parametrize(
    ("write", "is_plain"),
    [
        (lambda pairs: json.dumps([" ".join(pair) for pair in pairs]), True),
        (lambda pairs: as_csv(pairs, sep=";"), True),
        (lambda pairs: as_csv([(pair, 9) for pair in pairs]), True),
        (as_log, True),
        (lambda pairs: "".join(f"- - {a}\n  - {b}\n" for a, b in pairs), False),
        (lambda pairs: pd.DataFrame(pairs).to_string(), False),
    ],
)
@pytest.mark.parametrize("split", ["none", "gpt2", "whitespace"])
def test_tokens_of_blanks_and_signs_are_not_taken_for_the_layout(write, is_plain, split):
    steps = bpe.train(AWKWARD, 20, split=split).steps
    for count in (6, len(steps)):
        pairs = [(step.left.decode(), step.right.decode()) for step in steps[:count]]
        result = bpe.check(AWKWARD, write(pairs), count)
        assert result or (result.verdict == "unreadable" and not is_plain), result.explanation


def test_a_headline_above_a_list_of_bytes_is_no_merge():
    assert bpe.check("éé", "# My merges\n[(b'\\xc3', b'\\xa9')]", 1)


def test_a_few_records_with_short_names_are_no_vocabulary():
    printed = "Homework 3\n[Merge(x=101, y=115), Merge(x=256, y=116), Merge(x=108, y=111)]"
    assert bpe.check(SENNRICH, printed, 3)
