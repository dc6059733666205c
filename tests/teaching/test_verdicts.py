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
    monkeypatch.setattr(diagnosis, "_findings", lambda *_: ())  # slow, and no verdict needs it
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


def test_a_header_that_could_be_a_merge_is_not_blamed():
    assert bpe.check({"ab": 2, "cd": 5, "ef": 3}, "a,b\nc,d\na,b").verdict == "unreadable"


def test_one_students_mark_does_not_depend_on_anothers():
    assert bpe.check(SENNRICH, [(101, 115)])
    assert bpe.check(SENNRICH, [(101, 115), (999, 998)]).verdict == "unreadable"


def test_half_characters_that_a_file_has_kept_are_told_apart():
    merges = LISTS[TEXTS[3]][:15]
    saved = files.saved([*merges[:12], *merges[13:]], "gpt2", "repr")
    assert bpe.check(TEXTS[3], saved, split="gpt2", ties="greatest").first_wrong == 13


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
        assert entry in result.explanation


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
        ({"hw.ipynb": notebook(WRONG), "expected.txt": str(RIGHT)}, "unreadable"),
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
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(content)
    assert bpe.check(SENNRICH, tmp_path, 4).verdict == verdict
