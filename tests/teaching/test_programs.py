"""bpe.check_trainer and bpe.check_encoder, on right programs and on ones with a planted bug."""

import runpy
import sys
from collections import Counter
from functools import cache
from pathlib import Path

import numpy as np
import pytest

import bpe
from bpe import check_encoder, check_trainer, reference
from bpe.display.encoded import Encoded
from bpe.teaching.checker import programs
from bpe.teaching.checker.faults import CAUSES
from bpe.teaching.checker.program_encoders import check_ids
from tests.teaching.program_loading import END, SETTINGS, coders, loaded, source, trained, trainer

ROOT = Path(__file__).parents[2]
PLAIN = {"split": "gpt2", "alphabet": "bytes", "ties": "first-seen", "specials": []}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("programs")


@cache
def training_report(name, folder, old, new):
    train = trainer(name, loaded(source(name, old, new)), folder)
    return check_trainer(train, **SETTINGS[name]), train


def encoding_report(name, old="", new="", ours=None):
    ours = ours or trained(name)
    return check_encoder(ours, *coders(name, loaded(source(name, old, new)), ours))


@pytest.mark.parametrize("name", SETTINGS)
def test_a_right_program_passes_with_every_setting_left_open(name, folder):
    report = check_trainer(trainer(name, loaded(source(name)), folder))
    assert report and report.text is None and report.shown is None
    assert encoding_report(name)


@pytest.mark.parametrize(
    ("old", "new", "smallest"),
    [
        ("(counts[pair], pair)", "(counts[pair], pair[0] + pair[1])", 6),
        ("(counts[pair], pair)", "counts[pair]", 3),
        ("counts[pair] -= weights[index]", "counts[pair] -= 1", 8),
        ("list(frequencies.values())", "[1] * len(words)", 10),
        ("i += 2", "i += 1", 3),
        ("vocab_size and counts", "vocab_size", 1),
        ("len(vocab) < vocab_size", "len(vocab) <= vocab_size", 3),
        ("special_tokens)[::2]", "special_tokens)", len(END)),
        (
            '"rb") as file:\n        text = file.read().decode("utf-8")',
            '"r") as file:\n        text = file.read()',
            2,
        ),
        ("range(256)", "range(255)", 1),
    ],
)
def test_a_bug_in_a_trainer_is_shown_on_a_tiny_text(old, new, smallest, folder):
    report, train = training_report("incremental", folder, old, new)
    assert not report and len(report.text) <= smallest
    right = trainer("incremental", loaded(source("incremental")), folder)

    def outcome(function):
        try:
            return eval(report.code, {"incremental": function})
        except ValueError as error:
            return error

    assert outcome(train) != outcome(right)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("list(frequencies.values())", "[1] * len(words)", "counts-ignored"),
        ("cut_at_specials(text, special_tokens)[::2]", "[text]", "through-special"),
        ("(counts[pair], pair)", "(counts[pair], pair[0] + pair[1])", "ties"),
        ("regex.findall(PATTERN, document)", "document.split()", "split"),
        ("counts[pair] -= weights[index]", "counts[pair] -= 1", None),
    ],
)
def test_a_trainers_bug_is_named_only_if_it_is_a_known_one(old, new, cause, folder):
    report, _ = training_report("incremental", folder, old, new)
    assert next((name for name in CAUSES if CAUSES[name].advice in report.cause), None) == cause


def test_a_trainer_that_makes_one_merge_too_many_is_not_sent_after_another_fault():
    report = bpe.check_trainer(lambda text, n: reference.train(text, n + 1), split="gpt2")
    assert not report and not report.cause


def test_no_character_can_be_taken_from_the_text_that_is_reported():
    def ignores_counts(text, merges):
        return reference.learn(dict.fromkeys(reference.pretokenize(text), 1), merges)

    text = check_trainer(ignores_counts, **PLAIN).text
    assert ignores_counts(text, 40) != reference.train(text, 40)
    for place in range(len(text)):
        shorter = text[:place] + text[place + 1 :]
        assert ignores_counts(shorter, 40) == reference.train(shorter, 40)
    assert check_trainer(ignores_counts, **PLAIN).text == text


def test_what_is_left_open_must_be_one_choice_throughout():
    def train(text, merges, ties):
        return [(s.left, s.right) for s in bpe.train(text, merges, ties=ties).steps] if text else []

    def wavering(text, merges):
        return train(text, merges, "greatest" if len(text) % 2 else "first-seen")

    asked = PLAIN | {"ties": None}
    assert check_trainer(lambda *given: train(*given, "huggingface"), **asked)
    assert not check_trainer(wavering, **asked)
    assert not check_trainer(reference.train, **PLAIN | {"ties": "greatest"})
    assert not check_trainer(reference.train, **asked | {"split": "cl100k"})
    assert not check_trainer(reference.train, **PLAIN | {"specials": [END]})
    assert not check_trainer(reference.train, **PLAIN, min_count=2)


def test_a_trainer_that_cuts_words_at_the_edge_of_a_block_fails():
    def in_blocks(text, merges):
        blocks = [text[start : start + 4096] for start in range(0, len(text), 4096)]
        chunks = [chunk for block in blocks for chunk in reference.pretokenize(block)]
        return reference.learn(reference.Counter(chunks), merges)

    report = check_trainer(in_blocks, **PLAIN)
    assert 4096 < len(report.text) < 4103 and len(report.explanation) < 1500


def test_the_player_opens_just_before_the_first_wrong_merge():
    report = check_trainer(lambda text, merges: reference.train(text, min(merges, 2)), **PLAIN)
    replay, step = report.shown
    assert (step, replay.total) == (2, 3)
    assert 'class="bpe-output"' in report._repr_html_()


def test_an_error_is_reported_with_the_students_own_line(folder):
    report, _ = training_report("by_ids", folder, "while position < len(row) - 1", "while row")
    assert "IndexError" in report.yours
    assert "(row[position], row[position + 1]) == pair" in report.reason


@pytest.mark.parametrize("result", [None, "ab", [b"ab"], [(1, 2, 3)], [(900, 901)], ({0: 1}, [])])
def test_a_result_of_the_wrong_shape_is_a_report(result):
    report = check_trainer(lambda text, merges: result, **PLAIN)
    assert not report and report.yours == repr(result)


def test_a_program_that_exits_prints_or_never_ends_gives_a_report(monkeypatch, capsys):
    def endless(text):
        while True:
            print(text)
            text = text[::-1]

    monkeypatch.setattr(programs, "PATIENCE", 0.05)
    report = check_encoder(trained("by_ids"), endless)
    assert "endless" in report.reason and not report.cause
    assert "SystemExit" in check_trainer(lambda *_: sys.exit(), **PLAIN).yours
    assert "TypeError" in check_trainer(lambda text: [], **PLAIN).yours
    assert capsys.readouterr().out == ""


def test_what_is_kept_between_calls_is_named_as_the_cause():
    def train(text, merges, learned=[]):  # noqa: B006
        learned += reference.train(text, merges)
        return learned

    assert "between calls" in check_trainer(train, **PLAIN).cause


def test_a_mistake_in_the_call_is_an_error_and_no_report():
    for call in (
        lambda: check_trainer([(b"a", b"b")]),
        lambda: check_trainer(reference.train, ties="random"),
        lambda: check_encoder([(b"a", b"b")], len),
    ):
        with pytest.raises(bpe.BPEError):
            call()


@pytest.mark.parametrize("vocabulary", ["own", "gpt2"])
@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("min(known, key=self.ranks.get)", "known[0]", "left to right"),
        ("min(known,", "max(known,", "latest merge"),
        ("special_tokens or []", "[]", "special tokens read as text"),
        ("reverse=True", "reverse=False", "shorter of two"),
        ('errors="replace"', 'errors="strict"', "errors='replace'"),
        (
            'b"".join(self.vocab[id] for id in ids).decode("utf-8", errors="replace")',
            '"".join(self.vocab[id].decode(errors="replace") for id in ids)',
            "token by token",
        ),
    ],
)
def test_a_bug_in_an_encoder_is_shown_and_named(old, new, cause, vocabulary, request):
    ours = trained("incremental")
    if vocabulary == "gpt2":
        ours = request.getfixturevalue("real")("gpt2").with_specials([END * 2])
    report = encoding_report("incremental", old, new, ours)
    assert not report and len(report.text.replace(END, "§")) <= 8
    assert cause in report.cause


def test_an_encoder_that_does_not_split_the_text_fails(real):
    report = encoding_report("incremental", "regex.findall(PATTERN, part)", "[part]", real("gpt2"))
    assert len(report.text) <= 3 and "across chunks" in report.cause


def test_a_right_encoder_passes_with_a_real_vocabulary_and_numpy_ids(real):
    assert encoding_report("incremental", ours=real("gpt2"))
    ours = real("cl100k_base")
    assert check_encoder(ours, lambda text: np.array(ours.encode(text), int), ours.decode)


def ids_report(ids, text="abc abc<s>"):
    """The merges are b + c, a + b and ␣ + a, with the ids 256 to 258. <s> is 259."""
    picks = [("b", "c"), ("a", "b"), (" ", "a")]
    ours = bpe.train("bc ab ac", 3, picks=picks, specials=["<s>"]).tokenizer()
    return check_ids(Encoded(ours, ours.explain(text)), ids)


@pytest.mark.parametrize(
    ("ids", "token", "step", "facts"),
    [
        ([257, 99, 258, 256, 259], 1, 0, ["merge 2, a + b", "merge 1, b + c"]),
        ([97, 256, 32, 97, 256, 259], 3, 1, ["merge 3, ␣ + a"]),
        ([97, 256, 258, 256, 60, 115, 62], 5, 0, ["special"]),
        ([97, 256, 258, 256], 5, 2, ["259"]),
        ([97, 256, 258, 256, 259, 10], 6, 2, ["10"]),
        ([97, 999], 2, 2, ["999"]),
    ],
)
def test_ids_are_told_their_first_difference(ids, token, step, facts):
    assert ids_report([97, 256, 258, 256, 259])
    report = ids_report(ids)
    assert f"Token {token} " in report.headline and report.shown[1] == step
    assert all(fact in report.reason for fact in facts)


def test_a_long_chunk_does_not_hide_the_cause():
    assert "left to right" in ids_report([10] * 400 + [257, 99], "\n" * 400 + "abc").cause


def test_in_a_long_text_the_replay_shows_the_chunk_that_differs():
    report = ids_report([10] * 5000 + [257, 99], "\n" * 5000 + "abc")
    assert report.shown[0].encoded.explanation.text == "abc"


@pytest.mark.parametrize(
    ("name", "old", "new", "outcomes"),
    [
        ("incremental", "", "", {"passed": 2}),
        ("by_ids", "", "", {"passed": 2}),
        ("incremental", "i += 2", "i += 1", {"failed": 2}),
        ("by_ids", "count > most", "count >= most", {"failed": 1, "passed": 1}),
    ],
)
def test_the_example_grader_passes_right_programs_only(
    name, old, new, outcomes, tmp_path, monkeypatch
):
    (tmp_path / "theirs.py").write_text(source(name, old, new), "utf-8")
    monkeypatch.setenv("SUBMISSION", str(tmp_path / "theirs.py"))
    monkeypatch.setattr(sys, "path", sys.path.copy())
    grader, found = runpy.run_path(ROOT / "examples" / "test_submission.py"), Counter()
    submission = grader["submission"].__wrapped__(tmp_path)
    for test in (grader["test_training"], grader["test_encoding_and_decoding"]):
        try:
            test(submission)
            found["passed"] += 1
        except pytest.fail.Exception:
            found["failed"] += 1
    assert found == outcomes


def test_an_encoder_that_never_splits_fails_even_if_no_token_crosses_a_usual_cut():
    merges = [(b"t", b"h"), (b"th", b"e")]
    unsplit = bpe.from_merges(merges, split="none")
    assert bpe.check_encoder(bpe.from_merges(merges), unsplit.encode).text == "'th"


def test_a_fault_in_the_vocabulary_is_not_blamed_on_the_alphabet():
    def train(text, merges):
        pairs = reference.train(text, merges)
        return dict(enumerate([*(bytes([n]) for n in range(255)), *map(b"".join, pairs)])), pairs

    assert repr(b"\xff") in bpe.check_trainer(train, split="gpt2", specials=[]).reason


def test_a_trainer_that_learns_nothing_is_compared_with_the_usual_settings():
    report = bpe.check_trainer(lambda text, merges: [])
    assert report.shown[0].trace.log.settings.split.kind == "gpt2"
