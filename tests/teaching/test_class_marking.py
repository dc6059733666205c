"""`bpe-lab check` on a whole class: files, folders and zips in, one row each out."""

import csv
import io
import json
import pickle
import zipfile
from pathlib import Path

import pytest
from click.testing import CliRunner

import bpe
from bpe import limits
from bpe.cli import main
from bpe.teaching.checker import marks as marking
from bpe.teaching.checker.faults import CAUSES

# By hand: u + g occurs 20 times, then u + n 16, then h + ug 15, then p + un 12.
COUNTS = "hug 10\npug 5\npun 12\nbun 4\nhugs 5\n"
RIGHT, WRONG = "u g\nu n\nh ug\n", "u g\nh ug\nu n\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("counts.txt").write_text(COUNTS)


def zipped(entries):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in entries.items():
            archive.writestr(name, content)
    return data.getvalue()


def run(*arguments):
    return CliRunner().invoke(main, ["check", "counts.txt", "--word-counts", *arguments])


def marks(*arguments):
    result = run(*arguments, "--merges", "3", "-o", "marks.csv")
    assert result.exit_code == 0, result.output
    return rows_of("marks.csv"), result.output


def rows_of(name):
    with Path(name).open(encoding="utf-8-sig", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


def verdicts(*arguments):
    return {name: row["verdict"] for name, row in marks(*arguments)[0].items()}


def test_each_student_gets_one_row_whatever_else_they_handed_in():
    handed_in = {
        "s10/merges.txt": RIGHT + "p un\n",
        "s10/train.py": "def train(text):\n    return [('p', 'u')]",
        "s2/out/merges.pkl": pickle.dumps([(b"u", b"g"), (b"u", b"n"), (b"h", b"ug")]),
        "s2/README.md": "My last merge is (h, ug).",
        "s3/work.zip": zipped({"out.txt": "u g\n", "timing.txt": "It took 3 seconds."}),
        "s4/merges.txt": WRONG,
        "s5/report.pdf": b"%PDF-1.7",
        "s6/README.md": "The first merge is (u, g).",
        "__MACOSX/s2/._merges.pkl": b"\0\5",
        "s4/.DS_Store": b"\0\0",
    }
    Path("class.zip").write_bytes(zipped(handed_in))
    rows, output = marks("class.zip")
    assert [(n, row["verdict"], row["first_wrong"], row["score"]) for n, row in rows.items()] == [
        ("s2", "right", "", "1.0"),
        ("s3/work", "incomplete", "", "0.3333"),
        ("s4", "wrong", "2", "0.3333"),
        ("s5", "unreadable", "", ""),
        ("s6", "unreadable", "", ""),
        ("s10", "overlong", "", "1.0"),
    ]
    assert rows["s2"]["file"] == "class.zip/s2/out/merges.pkl"
    assert "counts-ignored" in rows["s4"]["cause"]
    assert "2 unreadable" in output
    assert CAUSES["no-overlaps"].name in output  # no word has a letter twice in a row


GRADESCOPE = """---
submission_11:
  :submitters:
  - :name: José García
    :sid: '007'
    :email: a@example.org
  :created_at: 2026-01-01 10:00:00 Z
  :results:
    tests:
    - :name: merges
submission_12:
  :submitters:
  - :name: "\\u738B\\u4F1F"
    :sid: 42
  - :name: 'Dee O''Neil'
    :sid: 43
"""
PAGE = "<p>Mine:</p><table><tr><th>Left</th><th>Right</th></tr>{}</table>".format(
    "".join(f"<tr>\n<td>{a}</td>\n<td>{b}</td></tr>" for a, b in map(str.split, RIGHT.splitlines()))
)
SITES = {
    "canvas": (
        {
            "garcíajosé_101_9001_merges.txt": RIGHT,
            "garcíajosé_101_9002_train.py": "import re",
            "王伟_LATE_102_9003_merges-1.txt": WRONG,
            "王伟_LATE_102_9004_report_2_3_a.pdf": b"%PDF",
            "group1_103_9005_work.zip": zipped({"hw/merges_10_05_b.txt": RIGHT, "hw/a.py": ""}),
            "anon_Ab3Cd_9006_merges.txt": RIGHT,
            "LATE_anon_12345_9007_merges.txt": RIGHT,
            "lee_104_text.html": PAGE,
        },
        {
            ("garcíajosé", "101", "right"),
            ("王伟", "102", "wrong"),
            ("group1", "103", "right"),
            ("anon_Ab3Cd", "anon_Ab3Cd", "right"),
            ("anon_12345", "anon_12345", "right"),
            ("lee", "104", "right"),
        },
    ),
    "moodle": (
        {
            "José García_7_assignsubmission_file/merges.txt": WRONG,
            "José García_7_assignsubmission_onlinetext/onlinetext.html": "<p>See my file.</p>",
            "王伟_8_assignsubmission_onlinetext/onlinetext.html": PAGE,
        },
        {("José García", "7", "wrong"), ("王伟", "8", "right")},
    ),
    "gradescope": (
        {
            "export/submission_metadata.yml": GRADESCOPE,
            "export/submission_11/merges.txt": RIGHT,
            "export/submission_11/bpe.py": "",
            "export/submission_12/a.txt": WRONG,
        },
        {("José García", "007", "right"), ("王伟, Dee O'Neil", "42, 43", "wrong")},
    ),
}


@pytest.mark.parametrize("site", SITES)
def test_a_course_sites_download_gives_each_students_name_and_id(site):
    handed_in, expected = SITES[site]
    Path("class.zip").write_bytes(zipped(handed_in))
    rows = marks("class.zip")[0]
    assert {(name, row["id"], row["verdict"]) for name, row in rows.items()} == expected


def test_two_lists_from_one_student_have_to_agree():
    same = json.dumps([line.split() for line in RIGHT.splitlines()])
    handed_in = {"a/one.txt": RIGHT, "a/two.txt": WRONG, "b/one.txt": RIGHT, "b/two.json": same}
    Path("class.zip").write_bytes(zipped(handed_in))
    rows = marks("class.zip")[0]
    assert [row["verdict"] for row in rows.values()] == ["unreadable", "right"]
    assert "one.txt" in rows["a"]["explanation"] and "two.txt" in rows["a"]["explanation"]


def test_a_folder_is_marked_without_the_corpus_the_last_marks_or_a_vocabulary():
    Path("a_merges.txt").write_text("[[7, 3], [7, 4], [5, 20]]")
    tokens = {"u": 7, "g": 3, "n": 4, "h": 5, "ug": 20, "un": 21, "hug": 22}
    Path("a_vocab.json").write_text(json.dumps(tokens))
    for _ in range(2):
        assert verdicts(".") == {"a": "right"}
    assert bpe.check(COUNTS, Path("a_merges.txt"), word_counts=True)


def test_loose_lists_whose_names_do_not_say_whose_they_are_get_a_row_each():
    for name, content in {"merges.txt": RIGHT, "output.txt": WRONG, "train.py": ""}.items():
        Path(name).write_text(content)
    found = verdicts("merges.txt", "output.txt", "train.py")
    assert found == {"merges.txt": "right", "output.txt": "wrong"}


def test_one_bad_file_never_stops_the_rest():
    Path("good.txt").write_text(RIGHT)
    Path("cut.zip").write_bytes(zipped({"a.txt": RIGHT})[:40])
    Path("empty.txt").touch()
    found = verdicts("cut.zip", "missing.txt", "empty.txt", "good.txt")
    assert found == {"good": "right"} | dict.fromkeys(["cut", "missing", "empty"], "unreadable")


def test_ctrl_c_keeps_the_marks_that_were_made(monkeypatch):
    def mark_or_stop(assignment, student, mark=marking.mark):
        if student.name == "b":
            raise KeyboardInterrupt
        return mark(assignment, student)

    monkeypatch.setattr(marking, "mark", mark_or_stop)
    for name in ("a.txt", "b.txt", "marks.csv"):
        Path(name).write_text(RIGHT)
    assert "a.txt: right" in run("a.txt", "b.txt", "--merges", "3", "-o", "marks.csv").output
    assert list(rows_of("marks.partial.csv")) == ["a"]
    assert Path("marks.csv").read_text() == RIGHT


def test_a_corpus_that_could_be_a_table_has_to_be_settled():
    Path("a.txt").write_text(WRONG)  # which is right if each word counts once
    asked = CliRunner().invoke(main, ["check", "counts.txt", "a.txt"])
    assert asked.exit_code == 1 and "--word-counts" in asked.output and "--text" in asked.output
    assert "a.txt: right" in run("a.txt", "--text").output


def test_a_zip_is_held_to_its_limits_and_never_written_out(monkeypatch):
    monkeypatch.setattr(limits, "SUBMISSION", 1_000)
    deep = zipped({"a.txt": RIGHT})
    for _ in range(limits.ZIP_DEPTH):
        deep = zipped({"in.zip": deep})
    Path("deep.zip").write_bytes(deep)
    Path("class.zip").write_bytes(zipped({"big/b.txt": "u g\n" * 999, "a/b.txt": RIGHT}))
    assert list(verdicts("deep.zip", "class.zip").values()) == ["right", "unreadable", "unreadable"]
    assert not Path("a").exists()


def test_a_name_that_looks_like_a_formula_stays_text():
    Path("=1+1.txt").write_text(RIGHT)
    (name,) = verdicts("=1+1.txt")
    assert name.endswith("=1+1") and not name.startswith("=")


def test_the_options_fix_what_the_assignment_asks():
    Path("a.txt").write_text(RIGHT + "p un\nhug s\n")  # hug + s ties with p + ug, at 5
    assert "a.txt: wrong" not in run("a.txt").output
    assert "a.txt: wrong (ties)." in run("a.txt", "--ties", "first-seen").output
    assert "a.txt: wrong (marker" in run("a.txt", "--end-of-word", "</w>").output


def test_a_class_needs_the_number_of_merges():
    Path("a.txt").write_text(RIGHT)
    Path("b.txt").write_text("u g\n")
    result = run("a.txt", "b.txt")
    assert result.exit_code == 1 and "--merges" in result.output


def test_the_marks_never_replace_a_submission():
    Path("class").mkdir()
    Path("class/a.csv").write_text("u,g\n")
    assert run("class", "-o", "class/a.csv").exit_code == 1
    assert Path("class/a.csv").read_text() == "u,g\n"


@pytest.mark.parametrize(
    "table",
    [
        "{'l o w </w>': 5, 'n e w </w>': 6}",
        "low</w> 5\nnew</w> 6\n",
        "l o w </w> 5\nn e w </w> 6\n",
        "[('low</w>', 5), ('new</w>', 6)]",
        "Counter({('l', 'o', 'w', '</w>'): 5, ('n', 'e', 'w', '</w>'): 6})",
        "defaultdict(<class 'int'>, {'l o w </w>': 5, 'n e w </w>': 6})",
    ],
)
def test_training_reads_a_table_as_the_books_print_it(table):
    Path("book.txt").write_text(table)
    command = ["train", "book.txt", "--word-counts", "--merges", "1", "-o", "out.json"]
    assert "</w>" in CliRunner().invoke(main, command).output
    assert bpe.load("out.json").token(257) == b"w</w>"  # which occurs 11 times
