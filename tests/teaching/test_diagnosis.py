import json
import pickle
import re
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import bpe
from bpe.analysis.listing import trace_csv
from bpe.engine.training import ranking
from bpe.teaching.checker import bench, causes, diagnosis
from bpe.teaching.checker.assignment import HOMEWORK, Assignment
from bpe.teaching.texts.examples import PROSE
from tests.teaching import student_trainers as student

# Something for every fault to trip on: repeats, runs, accents, capitals, CR LF and a special token.
TEXT = (
    PROSE[:700]
    + "<|endoftext|>re. The café, the thé, the été, déjà, né.... Zzzzzz, hmmmmm.\r\n\r\nIn the" * 5
    + "<|endoftext|>qk-qk-kj-kj-kj-qkj-qkj-qk" * 4
    + " v<|endoftext|>x" * 9
)
CS336 = {"split": "gpt2", "alphabet": "bytes", "ties": "greatest"}
FAULTS = [
    (student.first_of_a_tie, "ties"),
    (student.smallest_of_a_tie, "ties"),
    (student.splits_at_whitespace, "split"),
    (student.never_splits, "across-words"),
    (student.runs_words_together, "across-words"),
    (student.keeps_the_special, "through-special"),
    (student.deletes_the_special, "through-special"),
    (student.ignores_word_counts, "counts-ignored"),
    (student.skips_overlaps, "no-overlaps"),
    (student.strides_by_two, "every-second"),
    (student.counts_once, "stale"),
    (student.forgets_to_subtract, "stale"),
    (student.drops_the_merged_words, "stale"),
    (student.uses_characters, "characters"),
    (student.lower_cases, "lower-case"),
    (student.reads_in_text_mode, "line-ends"),
    (student.replaces_in_strings, "str-replace"),
    (student.skips_the_last_pair, "last-pair"),
    (student.drops_the_last_symbol, "last-symbol"),
    (student.assigns_counts, "assigned"),
    (student.counts_a_pair_once_a_word, "once-a-word"),
    (student.merges_the_first_only, "first-only"),
]
SENNRICH = {"low": 5, "lower": 2, "newest": 6, "widest": 3}


@pytest.fixture
def afresh():
    """Keeps results that were made under a changed limit from other tests, and theirs from it."""
    bench.bench_for.cache_clear()
    yield
    bench.bench_for.cache_clear()
    diagnosis.findings_for.cache_clear()


@cache
def learned(trainer):
    return trainer(TEXT, 60)


def likeliest(result):
    return result.cause.split(" or ")[0]


def replayed(result):
    replay, step = result.replay()
    return [(each.left, each.right) for each in replay.trace.steps], step


@pytest.mark.parametrize(("trainer", "cause"), FAULTS)
def test_each_wrong_trainer_gets_its_own_cause_and_first_wrong_merge(trainer, cause):
    merges, right = learned(trainer), learned(student.correct)
    result = bpe.check(TEXT, merges, 60, **CS336)
    assert (result.verdict, likeliest(result)) == ("wrong", cause)
    spelled = [tuple(t if isinstance(t, bytes) else t.encode() for t in pair) for pair in merges]
    assert result.first_wrong == next(k for k in range(60) if spelled[k] != right[k]) + 1
    assert result.fit.best == right[result.first_wrong - 1]


@pytest.mark.parametrize(("trainer", "cause"), FAULTS)
def test_with_no_assignment_a_setting_is_named_and_a_fault_is_still_found(trainer, cause):
    result = bpe.check(TEXT, learned(trainer))
    if cause in ("ties", "split", "characters") or trainer is student.never_splits:
        assert result.verdict == "right"
    else:
        assert likeliest(result) == cause


@pytest.mark.parametrize(("trainer", "cause"), [f for f in FAULTS[2:] if f[1] != "characters"])
def test_a_cause_that_gives_all_but_the_last_merge_is_not_claimed(trainer, cause):
    merges = learned(trainer)
    result = bpe.check(TEXT, [*merges, (b"q", b"q")], **CS336)
    assert (result.verdict, result.cause) == ("wrong", None)


def test_a_correct_trainer_is_told_its_settings():
    result = bpe.check(TEXT, student.correct(TEXT, 80), 80)
    found = result.fit
    assert (found.trial.alphabet, found.rule, result.score) == ("bytes", "greatest", 1)
    assert "GPT-2" in result.explanation and student.SPECIAL in result.explanation
    assert result
    assert pickle.loads(pickle.dumps(result)) == result  # noqa: S301


def test_an_assignment_can_say_that_there_are_no_special_tokens():
    assert bpe.check(TEXT, student.keeps_the_special(TEXT, 60), specials=[]).verdict == "right"


def test_two_faults_at_once_are_both_named():
    merges = student.loop(dict.fromkeys(TEXT.replace(student.SPECIAL, " ").split()), 40)
    assert bpe.check(TEXT, merges, **CS336).cause == "split and counts-ignored"


def test_no_cause_is_claimed_for_an_unknown_fault():
    result = bpe.check(TEXT, student.takes_the_rarest(TEXT, 20), **CS336)
    assert (result.verdict, result.cause, result.first_wrong) == ("wrong", None, 1)
    assert "bpe.check_trainer" in result.explanation
    assert not result


@pytest.mark.parametrize(
    ("length", "asked", "verdict"),
    [
        (3, {"merges": 20}, "incomplete"),
        (21, {"merges": 20}, "overlong"),
        (20, {"merges": 20}, "right"),
        (3, {}, "right"),
        (20, {"vocab_size": 256 + 20 + 1, "specials": [student.SPECIAL]}, "right"),
        (21, {"vocab_size": 256 + 20 + 1, "specials": [student.SPECIAL]}, "overlong"),
    ],
)
def test_the_length_is_held_to_the_number_asked_for(length, asked, verdict):
    result = bpe.check(TEXT, student.correct(TEXT, length), **asked)
    assert (result.verdict, result.first_wrong) == (verdict, None)


def test_a_list_may_stop_where_training_has_to():
    """In "abc abc ad", a + b and ab + c occur twice and a + d once. Then no pair is left."""
    every = [("a", "b"), ("ab", "c"), ("a", "d")]

    def verdict(length, **asked):
        return bpe.check("abc abc ad", every[:length], split="whitespace", **asked).verdict

    assert [verdict(n, merges=9) for n in (2, 3)] == ["incomplete", "right"]
    for merges in (9, None):
        verdicts = [verdict(n, merges=merges, min_count=2) for n in (1, 2, 3)]
        assert verdicts == ["incomplete", "right", "overlong"]


def test_a_short_list_with_a_mistake_is_wrong_and_not_incomplete():
    assert bpe.check(SENNRICH, "e s\nw i", 10).verdict == "wrong"


def test_first_merges_that_the_assignment_gives_are_required():
    picks = [("w", "i")]
    assert bpe.check(SENNRICH, "w i\ne s", picks=picks).verdict == "right"
    result = bpe.check(SENNRICH, "e s", picks=picks)
    assert result.first_wrong == 1 and "w + i" in result.explanation


def test_the_merges_of_sennrichs_listing_are_recognised_with_their_marker():
    merges = "e s\nes t\nest </w>\nl o\nlo w\nn e\nne w\nnew est</w>\nlow </w>\nw i"
    result = bpe.check(SENNRICH, merges)
    assert result.verdict == "right"
    assert (*result.fit.trial[2:4], result.fit.rule) == ("</w>", False, "first-seen")
    as_printed = {" ".join(word) + " </w>": count for word, count in SENNRICH.items()}
    assert bpe.check(as_printed, merges).verdict == "right"
    assert bpe.check(SENNRICH, merges.replace("</w>", "[EOW]")).verdict == "right"
    assert bpe.check(SENNRICH, merges, end_of_word="").cause == "marker-added"
    assert bpe.check(SENNRICH, merges, end_of_word="</w>", attach_end=True).cause == "marker-place"


def test_jurafsky_and_martins_underscore_is_a_marker_and_not_a_space():
    corpus = "low 5, lowest 2, newer 6, wider 3, new 2"
    merges = "e r\ner _\nn e\nne w\nl o\nlo w\nnew er_\nlow _"
    result = bpe.check(corpus, merges, word_counts=True)
    assert (result.verdict, result.fit.trial.marker) == ("right", "_")


@pytest.mark.parametrize("asked", [{}, {"end_of_word": "</w>"}])
@pytest.mark.parametrize("count", [2, 12])
def test_a_marker_cut_into_characters_is_a_cause(asked, count):
    words = [word + "</w>" for word, times in SENNRICH.items() for _ in range(times)]
    merges = student.loop(words, count, spell=list, choose=student.first_seen)
    assert bpe.check(SENNRICH, merges, **asked).cause == "marker-spelled"


@pytest.mark.parametrize("marker", [(), ("</w>",), ("_",)])
@pytest.mark.parametrize("pattern", [r"\w+", r"[A-Za-z]+", r"\w+|[^\w\s]", r"[a-z]{2,}"])
def test_words_taken_with_findall_are_right_unless_another_split_was_asked_for(pattern, marker):
    text = TEXT.replace(student.SPECIAL, " ")
    merges = student.finds_words(text, 50, pattern, marker)
    assert bpe.check(text, merges, 50, split=re.compile(pattern)).verdict == "right"
    if pattern != r"[a-z]{2,}":  # a pattern that nobody could guess has to be stated
        assert bpe.check(text, merges, 50).verdict == "right"
        assert bpe.check(text, merges, 50, split="whitespace").cause == "split"


def test_ties_broken_at_will_are_legal_until_the_assignment_names_a_rule():
    merges = "s t\ne st\nl o\nlo w\nw est\ne west"
    assert bpe.check(SENNRICH, merges).verdict == "legal"
    result = bpe.check(SENNRICH, merges, ties="greatest")
    assert (result.cause, result.first_wrong) == ("ties", 3)
    assert all(fact in result.reasons[0] for fact in ("o + w", "7", "greatest"))


@pytest.mark.parametrize(
    ("third", "count", "facts"),
    [("w i", 3, ["w + i", "3"]), ("lo w", 0, [" lo "]), ("e s", 0, ["e + s"]), ("w l", 0, [])],
)
def test_the_first_wrong_merge_is_set_beside_the_best_with_their_counts(third, count, facts):
    result = bpe.check(SENNRICH, f"e s\nes t\n{third}")
    assert (result.first_wrong, result.fit.listed_count) == (3, count)
    assert all(fact in result.reasons[0] for fact in [*facts, "l + o", "7"])


def test_a_list_that_outlasts_the_corpus_is_wrong():
    result = bpe.check("ab ab", "a b\nb b", split="whitespace")
    assert (result.first_wrong, result.fit.best) == (2, None)


def test_a_table_written_out_as_one_text_is_merges_across_words():
    text = " ".join(["low"] * 5 + ["lower"] * 2 + ["newest"] * 6 + ["widest"] * 3)
    assert bpe.check(SENNRICH, student.loop([text], 8)).cause == "across-words"


def test_a_missing_marker_and_bytes_for_characters_are_causes():
    assert likeliest(bpe.check(SENNRICH, "e s\nes t\nl o", end_of_word="_")) == "marker"
    asked = CS336 | {"alphabet": "characters"}
    assert bpe.check(TEXT, student.correct(TEXT, 60), **asked).cause == "bytes"


def test_no_chunk_crosses_from_one_corpus_file_to_the_next(tmp_path):
    paths = [tmp_path / name for name in "abc"]
    for path, text in zip(paths, ["xyxyb", "ab", "ab"], strict=True):
        path.write_text(text)
    assert bpe.check(paths, "x y\na b\nxy xy", split="none", ties="first-seen").verdict == "right"
    assert bpe.check(paths, "b a", split="none").verdict == "wrong"


@pytest.mark.parametrize(
    "text", ["x == y == z += 1 += 2 it's it's", "a\u00a0\x1b[0m a\u00a0\x1b[0m"]
)
def test_the_trace_that_the_app_saves_is_right(text):
    assert bpe.check(text, trace_csv(bpe.train(text, 3)), 3).verdict == "right"


def test_the_player_gets_a_correct_run_that_makes_the_students_own_ties():
    steps, step = replayed(bpe.check(SENNRICH, "s t\ne st\nl o\nlo w\nw est\nw i"))
    assert (steps[3:5], step) == ([(b"lo", b"w"), (b"w", b"est")], 5)

    merges = student.finds_words(PROSE[:500], 30)
    steps, step = replayed(bpe.check(PROSE[:500], repr(merges)))
    assert (steps, step) == ([(a.encode(), b.encode()) for a, b in merges], 0)
    assert bpe.check(SENNRICH, "?").replay() is None


def test_a_new_tie_rule_is_one_row(monkeypatch, afresh):
    monkeypatch.setitem(ranking.TIE_RULES, "copy", ranking.TIE_RULES["first-seen"])
    assert bpe.check(TEXT, student.first_of_a_tie(TEXT, 60), ties="copy")
    assert bpe.check(TEXT, student.correct(TEXT, 60), ties="copy").cause == "ties"


def test_the_verdict_does_not_depend_on_the_work_allowed_for_a_cause(monkeypatch, afresh):
    merges = student.strides_by_two(TEXT, 40)
    whole = bpe.check(TEXT, merges, **CS336)
    monkeypatch.setattr(causes, "SEARCH_WORK", 100)
    monkeypatch.setattr(causes, "SEARCH_TRAININGS", 0)
    diagnosis.findings_for.cache_clear()
    short = bpe.check(TEXT, merges, **CS336)
    assert (short.first_wrong, short.cause) == (whole.first_wrong, None)


def test_every_known_fault_changes_the_homeworks_list():
    text, count = HOMEWORK.corpus, HOMEWORK.merges
    assert causes.hidden_faults(HOMEWORK) == []
    assert bpe.check(text, student.correct(text, count), count, **CS336)
    for trainer, cause in FAULTS:
        if cause != "line-ends":  # the corpus has none
            assert cause in bpe.check(text, trainer(text, count), count, **CS336).cause


def test_the_faults_that_a_corpus_cannot_reveal_are_named():
    """No word here holds a pair twice or a letter twice in a row, and the counts do matter."""
    hidden = set(causes.hidden_faults(Assignment(tuple(SENNRICH.items()), merges=5)))
    assert {"no-overlaps", "once-a-word", "first-only"} <= hidden
    assert not {"counts-ignored", "every-second"} & hidden


@pytest.mark.parametrize("table", ["low 5\nlower 2\nnewest 6\nwidest 3", "low: 5, newest: 9"])
def test_a_corpus_that_is_both_a_table_and_a_text_gets_no_verdict_until_it_is_settled(table):
    with pytest.raises(bpe.BPEError, match="word_counts"):
        bpe.check(table, "e s")
    assert bpe.check(table, "e s", word_counts=True)
    assert not bpe.check(table, "n e\nne w\nnew e", word_counts=False)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"corpus": " \n"}, "corpus"),
        ({"corpus": "a" * 20_000_001, "word_counts": False}, "20 MB"),
        ({"corpus": "low five", "word_counts": True}, "Line 1"),
        ({"corpus": {"low": 0}}, "low"),
        ({"ties": "random"}, "random"),
        ({"merges": -1}, "-1"),
        ({"merges": 3, "vocab_size": 300}, "vocabulary size"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_fault_in_the_assignment_is_an_error(changes, message):
    with pytest.raises(bpe.BPEError, match=message):
        bpe.check(**{"corpus": "abab", "submission": "a b"} | changes)


@settings(max_examples=30)
@given(
    st.text("ab é\n", min_size=2, max_size=40).filter(lambda text: len(text.split()) > 1),
    st.sampled_from(["none", "gpt2", "whitespace"]),
    st.sampled_from(["first-seen", "greatest", "lowest-ids", "huggingface"]),
    st.sampled_from([{}, {"end_of_word": "_"}, {"end_of_word": "</w>", "attach_end": True}]),
)
def test_whatever_the_engine_learns_is_right(text, split, ties, marker):
    trace = bpe.train(text, 12, split=split, ties=ties, **marker)
    if merges := [(step.left, step.right) for step in trace.steps]:
        assert bpe.check(text, merges, 12, split=split, ties=ties, **marker).verdict == "right"
        assert bpe.check(text, trace, 12).verdict == "right"


@settings(max_examples=30)
@given(
    st.text("ab é_", min_size=1, max_size=20).filter(str.strip),
    st.lists(
        st.tuples(*[st.sampled_from(["a", "b", "ab", "aa", " ", "é", "_", "</w>"])] * 2),
        min_size=1,
        max_size=4,
    ),
    st.sampled_from([None, "greatest"]),
)
def test_any_list_gets_a_verdict(text, merges, ties):
    result = bpe.check(text, merges, ties=ties)
    assert (result.first_wrong is not None) == (result.verdict == "wrong")


@pytest.mark.parametrize("index", range(7))
def test_the_merges_of_other_tools_get_those_tools_settings(data, index):
    case = json.loads((data / "training.json").read_text())[index]
    merges = [tuple(map(bytes.fromhex, pair)) for pair in case["merges_hex"]]
    result = bpe.check(data / case["corpus"], merges, word_counts=False)
    assert result.verdict == "right"
    match = result.fit
    assert match.rule == case["options"].get("ties", "first-seen")
    assert match.trial.attach == case["options"].get("attach_end", False)
