import hashlib
import re
from decimal import ROUND_HALF_UP, Decimal
from html.parser import HTMLParser

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bpe.engine.pipeline.splits import as_split
from bpe.engine.training.settings import Settings
from bpe.teaching.dice import Dice
from bpe.teaching.exercises import worksheet
from bpe.teaching.exercises.attempts import Attempt, work
from bpe.teaching.exercises.exercises import LEVELS, SEEDS, OwnCorpus
from bpe.teaching.exercises.kinds import KINDS, exercise
from bpe.teaching.exhibits import Button, Row
from tests.teaching import student_trainers as student

# The Hugging Face course's corpus. Its merges are u + g (20), u + n (16) and h + ug (15).
HUGS = (("hug", 10), ("pug", 5), ("pun", 12), ("bun", 4), ("hugs", 5))
SENNRICH = (("low", 5), ("lower", 2), ("newest", 6), ("widest", 3))
FIRST_KINDS = ("count", "merge", "encode", "decode", "ratio")
TYPED = [kind for kind in KINDS if kind != "merge"]


def on(source, kind, merges, **fields):
    words = {"split": as_split("whitespace"), "alphabet": "characters"}
    settings = Settings(merges=merges, **({} if isinstance(source, str) else words))
    return KINDS[kind](source, settings, **fields)


def is_right(mark):
    return mark.tone == "success"


def pair(task, left, right):
    return task.tokenizer.token_id(left), task.tokenizer.token_id(right)


def test_dice_follow_sha256():
    assert Dice("a").below(1000) == int(hashlib.sha256(b"a 0").hexdigest(), 16) % 1000


def test_a_seed_keeps_its_exercises():
    """Classes hold links to these. If this fails, undo the change; do not update the digest."""
    tasks = [
        exercise(seed, level, kind)
        for seed in range(1, 21)
        for level in LEVELS
        for kind in FIRST_KINDS
    ]
    text = ascii(
        [(t.source, t.merges, getattr(t, "pair", (0, 0)), getattr(t, "word", "")) for t in tasks]
    )
    assert hashlib.sha256(text.encode()).hexdigest()[:16] == "0ac874b37e90636d"
    assert len({task.source for task in tasks}) > 295


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("seed", [*range(1, 25), SEEDS[-1]])
def test_every_key_agrees_with_an_independent_trainer_and_is_marked_right(seed, level):
    for kind in KINDS:
        task = exercise(seed, level, kind)
        text = isinstance(task.source, str)
        chunks = (
            student.chunks_of(task.source)
            if text
            else [w for w, n in task.source for _ in range(n)]
        )
        end = "_" if task.settings.end_of_word else ""
        chunks = [chunk + end for chunk in chunks]
        merges = student.loop(chunks, task.settings.merges, choose=lambda c: max(c, key=c.get))
        assert merges == [(step.left, step.right) for step in task.run.trace.steps]
        words = [student.as_bytes(chunk) for chunk in [*chunks, getattr(task, "word", "") + end]]
        for merge in merges:
            words = [student.joined(word, merge) for word in words]
        new, answer = words.pop(), task.solve().answer
        if kind == "count":
            assert int(answer) == student.count(words)[tuple(map(task.tokenizer.token, task.pair))]
        elif kind == "encode":
            assert answer == b"|".join(new).decode().replace(" ", "␣").replace("|", " ")
            assert task.word.strip() + end not in {chunk.strip() for chunk in chunks}
        elif kind == "ratio":
            ratio = Decimal(len("".join(chunks).encode())) / sum(map(len, words))
            assert answer == str(ratio.quantize(Decimal("0.01"), ROUND_HALF_UP))
        assert kind == "merge" or is_right(task.mark(answer))


def numbers(text):
    return re.findall(r"\d+", text)


@pytest.mark.parametrize(("answer", "slip"), [("3", "once"), ("10", "without hug"), ("21", "many")])
def test_a_wrong_count_gets_its_reason_and_the_terms(answer, slip):
    result = on(HUGS, "count", 0, pair=(6, 1)).mark(answer)  # b g h n p s u
    assert not is_right(result)
    assert slip in result.text
    assert numbers(result.text)[-3:] == ["10", "5", "5"]


def test_overlaps_and_order_are_named():
    assert "Overlapping" in on("aaah aaa", "count", 0, pair=(97, 97)).mark("2").text
    assert "b + a" in on("abab ab bba ba ba ba", "count", 0, pair=(97, 98)).mark("5").text


def test_either_side_of_a_tie_is_right_and_the_exercise_goes_on_from_it():
    task = on(SENNRICH, "merge", 3)
    e_s, s_t = pair(task, "e", "s"), pair(task, "s", "t")
    assert is_right(task.mark([], e_s))
    assert is_right(task.mark([], s_t))
    assert "e + s" in task.mark([], s_t).text
    assert is_right(task.mark([s_t], pair(task.after([s_t]), "e", "st")))
    assert not is_right(task.mark([s_t], e_s))
    assert task.after([s_t]).solve().answer == "s + t, e + st, l + o"


def test_a_wrong_merge_gets_its_count_and_the_top_one():
    task = on(HUGS, "merge", 3)
    assert numbers(task.mark([], pair(task, "p", "u")).text) == ["17", "5", "12", "20"]


BUG = on(HUGS, "encode", 3, word="bug")
SEEN = on("see see see so so", "encode", 2, word=" seen")  # ␣ + s, then e + e
MARKED = Settings(merges=3, split=as_split("whitespace"), alphabet="characters", end_of_word="_")
TYPED_RIGHT = [
    (BUG, ["b ug", "b|ug", "B, UG", "['b', 'ug']", "b + ug", "[0, 7]", "b·ug", '"b ug"', " b ug"]),
    (
        SEEN,
        ["_s ee n", "[' s', 'ee', 'n']", "[b' s', b'ee', b'n']", "▁s ee n", "Ġs ee n", " s ee n"],
    ),
    (SEEN, ["␣s|ee|n", "“ s”, “ee”, “n”", "seen → _s ee n", r"(b'\x20s', b'ee', b'n')"]),
    (KINDS["encode"](SENNRICH, MARKED, "lest"), ["l est_", "l est</w>", "['l', 'est</w>']"]),
    (
        KINDS["decode"](SENNRICH, MARKED, "test"),
        ["test", "test_", "test</w>", "'Test'.", "b'test'"],
    ),
    (
        on("é é", "decode", 1, word="é é"),
        ["e\u0301 é", "É▁é", r"b'\xc3\xa9 \xc3\xa9'", "⟨C3⟩⟨A9⟩␣é"],
    ),
    (
        on(HUGS, "count", 0, pair=(6, 1)),
        ["10 + 5 + 5 = 20", "10+2×5", "It occurs 20 times.", "20.0"],
    ),
    (
        on(HUGS, "ratio", 3),
        ["1.82", "1,82", "113/62", "1.8226", "113/62 ≈ 1.82", "~1.82x", "1.82:1"],
    ),
    (on(HUGS, "ratio", 3), ["113 ÷ 62 = 1.822… ≈ 1.82", "1.82 bytes/token", "1.82 (113/62)"]),
]


@pytest.mark.parametrize(("task", "answers"), TYPED_RIGHT)
def test_a_right_answer_may_be_typed_in_any_usual_way(task, answers):
    assert [answer for answer in answers if not is_right(task.mark(answer))] == []


@pytest.mark.parametrize("answer", ["s ee n", "['s', 'ee', 'n']", "[' ', 's', 'ee', 'n']", "▁seen"])
def test_a_notation_does_not_make_wrong_tokens_right(answer):
    assert not is_right(SEEN.mark(answer))


@pytest.mark.parametrize(
    "answer",
    ["19 or 20", "20 or 21", "-20", "20/0", "20.5", "not 20", "more than 20", "20 (or 99)", "<20"],
)
def test_what_is_not_one_whole_number_is_not_marked(answer):
    assert on(HUGS, "count", 0, pair=(6, 1)).mark(answer).tone == "error"


@pytest.mark.parametrize(("answer", "named"), [("b u", "bug"), ("bu g", "bu "), ("b u g", "u + g")])
def test_a_wrong_encoding_is_told_the_word_the_token_or_the_merge(answer, named):
    assert not is_right(BUG.mark(answer))
    assert named in BUG.mark(answer).text


def test_taking_the_longest_token_first_is_told_the_order():
    task = on((("bc", 5), ("ab", 3)), "encode", 2, word="abc")
    assert task.mark("ab c").text.count("b + c") == 1


def test_a_wrong_decoding_is_told_the_id_at_which_it_left_the_path():
    task = on(HUGS, "decode", 3, word="bun")
    assert numbers(task.mark("bug").text) == ["8", "6", "3"]
    assert not is_right(task.mark("buns"))
    assert not is_right(task.mark("b un"))


def test_each_slip_in_a_ratio_gets_a_reason_of_its_own():
    task = on(HUGS, "ratio", 3)  # 113 bytes; 113 - 20 - 16 - 15 = 62 tokens
    slips = ("1.83", "0.55", "1.78", "3")  # badly rounded, upside down, 16 / 9 without the counts
    assert not any(is_right(task.mark(answer)) for answer in slips)
    assert len({task.mark(answer).text for answer in slips}) == len(slips)
    assert "5 characters" in on("éé éé", "ratio", 1).mark("1").text


def test_a_half_is_rounded_up_in_the_key_and_either_way_in_an_answer():
    task = exercise(10, "medium", "ratio")  # 34 ÷ 16 = 2.125
    assert task.solve().answer == "2.13"
    assert is_right(task.mark("2.13")) and is_right(task.mark("2.12"))


@pytest.mark.parametrize("level", LEVELS)
def test_a_set_can_be_solved_from_what_the_screen_offers(level):
    def actions(attempt, name):
        rows = (part.parts for part in work(attempt, solved) if isinstance(part, Row))
        buttons = (part for row in rows for part in row if isinstance(part, Button))
        return [button.action for button in buttons if name in button.action]

    solved, kind = [], "count"
    while len(solved) < len(KINDS):
        attempt = Attempt(5, level, kind)
        while choices := actions(attempt, "choose"):
            tried = (attempt.after(*action[1:]) for action in choices)
            attempt = next(one for one in tried if not one.wrong)
        if actions(attempt, "check"):
            assert attempt.answering("").mark().tone == "error"
            attempt = attempt.answering(attempt.task.solve().answer)
        assert attempt.solved and is_right(attempt.mark())
        solved.append(attempt)
        [(_, next_level, kind)] = actions(attempt, "turn") or [("", None, "")]
    assert next_level == {"easy": "medium", "medium": "hard", "hard": None}[level]


@given(st.sampled_from(TYPED), st.sampled_from(list(LEVELS)), st.text() | st.text("01/.,= _-[]"))
def test_any_answer_gets_a_mark_or_a_plain_message(kind, level, answer):
    assert Attempt(1, level, kind).answering(answer).mark().text


def read(html):
    parser, tags, text = HTMLParser(), set(), []
    parser.handle_starttag = lambda tag, attributes: tags.update([tag, *dict(attributes)])
    parser.handle_data = text.append
    parser.feed(html)
    return tags, "".join(text)


@pytest.mark.parametrize("level", LEVELS)
def test_the_worksheet_has_the_questions_and_only_the_key_has_the_answers(level):
    (tags, sheet), (key_tags, key) = map(read, worksheet.files(7, level, exam=False).values())
    for kind in KINDS:
        task = exercise(7, level, kind)
        assert task.question in sheet
        assert f"Answer: {task.solve().answer}" in key
        assert not any(line in sheet for line in task.solve().working)
    assert not (tags | key_tags) & {"script", "link", "img", "src", "href"}
    assert not re.search(r"url\(|@import", sheet + key)


def test_an_exam_shows_its_sets_number_nowhere_and_its_key_does():
    sheet, (_, key) = worksheet.files(481_516, "easy", exam=True).items()
    assert "481" not in "".join(sheet)
    assert "481516" in key


def on_own(corpus, has_counts, word=""):
    own = OwnCorpus.read(corpus, has_counts, word, 1, "easy")
    return list(map(read, worksheet.files(1, "easy", False, own).values()))


def test_a_worksheet_on_the_teachers_corpus_has_the_books_answers_in_its_key_only():
    """Sennrich's table: e + s, es + t and est + </w> come first, so "lest" ends as l est</w>."""
    corpus = "low</w> 5, lower</w> 2, newest</w> 6, widest</w> 3"
    (_, questions), (_, key) = on_own(corpus, has_counts=True, word="lest")
    assert "Answer: l est</w>" in key
    assert "es + t" in key and "es + t" not in questions
    assert "79 ÷ 68 = 1.16" in key  # 79 letters and 16 markers, less three merges of 9
    assert "script" not in on_own("<script> a script", has_counts=False)[0][0]


@pytest.mark.parametrize("corpus", ["low 5, lower 2, newest 6, widest 3", "banana 3"])
@pytest.mark.parametrize("level", ["easy", "medium"])
def test_the_word_to_encode_never_gives_away_the_word_to_decode(corpus, level):
    def words(word):
        own = OwnCorpus.read(corpus, True, word, 1, level)
        return KINDS["encode"].on(own).word, KINDS["decode"].on(own).word

    for word in ("", *words("")):
        printed, hidden = words(word)
        assert hidden not in printed
