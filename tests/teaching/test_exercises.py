import hashlib
import re
from decimal import ROUND_HALF_UP, Decimal
from html.parser import HTMLParser

import pytest
from hypothesis import given
from hypothesis import strategies as st

import bpe
from bpe.engine.pipeline.splits import as_split
from bpe.engine.training.settings import Settings
from bpe.teaching.exercises.attempts import Attempt, screen, ways_on
from bpe.teaching.exercises.exercises import LEVELS, SEEDS, Dice
from bpe.teaching.exercises.kinds import KINDS, exercise
from bpe.teaching.exercises.worksheet import Sheet, answer_key, file_names, worksheet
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
        assert kind == "merge" or task.mark(answer).right


def numbers(text):
    return re.findall(r"\d+", text)


@pytest.mark.parametrize(("answer", "slip"), [("3", "once"), ("10", "without hug"), ("21", "many")])
def test_a_wrong_count_gets_its_reason_and_the_terms(answer, slip):
    result = on(HUGS, "count", 0, pair=(6, 1)).mark(answer)  # b g h n p s u
    assert not result.right
    assert slip in result.reason
    assert numbers(result.reason)[-3:] == ["10", "5", "5"]


def test_overlaps_and_order_are_named():
    assert "Overlapping" in on("aaah aaa", "count", 0, pair=(97, 97)).mark("2").reason
    assert (
        "count of b + a" in on("abab ab bba ba ba ba", "count", 0, pair=(97, 98)).mark("5").reason
    )


def test_either_side_of_a_tie_is_right_and_the_exercise_goes_on_from_it():
    task = on(SENNRICH, "merge", 3)
    e_s, s_t = pair(task, "e", "s"), pair(task, "s", "t")
    assert task.mark([], e_s).right
    assert task.mark([], s_t).right
    assert "e + s" in task.mark([], s_t).reason
    assert task.mark([s_t], pair(task.after([s_t]), "e", "st")).right
    assert not task.mark([s_t], e_s).right
    assert task.after([s_t]).solve().answer == "s + t, e + st, l + o"


def test_a_wrong_merge_gets_its_count_and_the_top_one():
    task = on(HUGS, "merge", 3)
    assert numbers(task.mark([], pair(task, "p", "u")).reason) == ["17", "5", "12", "20"]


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
    assert [answer for answer in answers if not task.mark(answer).right] == []


@pytest.mark.parametrize("answer", ["s ee n", "['s', 'ee', 'n']", "[' ', 's', 'ee', 'n']", "▁seen"])
def test_a_notation_does_not_make_wrong_tokens_right(answer):
    assert not SEEN.mark(answer).right


@pytest.mark.parametrize("answer", ["19 or 20", "20 or 21", "-20", "20/0", "20.5"])
def test_what_is_not_one_whole_number_is_not_marked(answer):
    with pytest.raises(bpe.BPEError):
        on(HUGS, "count", 0, pair=(6, 1)).mark(answer)


@pytest.mark.parametrize(("answer", "named"), [("b u", "bug"), ("bu g", "bu "), ("b u g", "u + g")])
def test_a_wrong_encoding_is_told_the_word_the_token_or_the_merge(answer, named):
    assert not BUG.mark(answer).right
    assert named in BUG.mark(answer).reason


def test_taking_the_longest_token_first_is_told_the_order():
    task = on((("bc", 5), ("ab", 3)), "encode", 2, word="abc")
    assert task.mark("ab c").reason.count("b + c") == 1


def test_a_wrong_decoding_is_told_the_id_at_which_it_left_the_path():
    task = on(HUGS, "decode", 3, word="bun")
    assert numbers(task.mark("bug").reason) == ["8", "6", "3"]
    assert not task.mark("buns").right
    assert not task.mark("b un").right


def test_each_slip_in_a_ratio_gets_a_reason_of_its_own():
    task = on(HUGS, "ratio", 3)  # 113 bytes; 113 - 20 - 16 - 15 = 62 tokens
    slips = ("1.83", "0.55", "1.78", "3")  # badly rounded, upside down, 16 / 9 without the counts
    assert not any(task.mark(answer).right for answer in slips)
    assert len({task.mark(answer).reason for answer in slips}) == len(slips)
    assert "5 characters" in on("éé éé", "ratio", 1).mark("1").reason


def test_a_half_is_rounded_up_in_the_key_and_either_way_in_an_answer():
    task = exercise(10, "medium", "ratio")  # 34 ÷ 16 = 2.125
    assert task.solve().answer == "2.13"
    assert task.mark("2.13").right and task.mark("2.12").right


@pytest.mark.parametrize("level", LEVELS)
def test_a_set_can_be_solved_from_what_the_screen_offers(level):
    solved, kind = [], "count"
    while len(solved) < len(KINDS):
        attempt = Attempt(5, level, kind)
        while choices := screen(attempt).choices:
            tried = (attempt.choosing(pair) for _, pair in choices)
            attempt = next(one for one in tried if not one.wrong)
        if screen(attempt).placeholder:
            assert [tone for _, tone in screen(attempt.answering("")).messages] == ["error"]
            attempt = attempt.answering(exercise(5, level, kind).solve().answer)
        assert attempt.solved
        assert [tone for _, tone in screen(attempt).messages] == ["success"]
        solved.append(kind)
        turns = [way.action for way in ways_on(attempt, solved) if way.action[0] == "turn"]
        _, next_level, kind = turns[0] if turns else ("", None, "")
    assert next_level == {"easy": "medium", "medium": "hard", "hard": None}[level]


@given(st.sampled_from(TYPED), st.sampled_from(list(LEVELS)), st.text() | st.text("01/.,= _-[]"))
def test_any_answer_gets_a_mark_or_a_plain_message(kind, level, answer):
    try:
        assert exercise(1, level, kind).mark(answer).reason
    except bpe.BPEError as error:
        assert str(error)


def read(html):
    parser, tags, text = HTMLParser(), set(), []
    parser.handle_starttag = lambda tag, attributes: tags.update([tag, *dict(attributes)])
    parser.handle_data = text.append
    parser.feed(html)
    return tags, "".join(text)


@pytest.mark.parametrize("level", LEVELS)
def test_the_worksheet_has_the_questions_and_only_the_key_has_the_answers(level):
    (tags, sheet), (key_tags, key) = (
        read(worksheet(Sheet(7, level))),
        read(answer_key(Sheet(7, level))),
    )
    for kind in KINDS:
        task = exercise(7, level, kind)
        assert task.question in sheet
        assert f"Answer: {task.solve().answer}" in key
        assert not any(line in sheet for line in task.solve().working)
    assert not (tags | key_tags) & {"script", "link", "img", "src", "href"}
    assert not re.search(r"url\(|@import", sheet + key)


def test_an_exam_shows_its_sets_number_nowhere_and_its_key_does():
    sheet = Sheet(481_516, "easy", exam=True)
    assert "481" not in worksheet(sheet) + file_names(sheet)[0]
    assert "set 481516" in answer_key(sheet)


def test_a_worksheet_on_the_teachers_corpus_has_the_books_answers_in_its_key_only():
    """Sennrich's table: e + s, es + t and est + </w> come first, so "lest" ends as l est</w>."""
    corpus = "low</w> 5, lower</w> 2, newest</w> 6, widest</w> 3"
    sheet = Sheet(1, "easy", corpus=corpus, has_counts=True, word="lest")
    (_, questions), (_, key) = read(worksheet(sheet)), read(answer_key(sheet))
    assert "Answer: l est</w>" in key
    assert "es + t" in key and "es + t" not in questions
    assert "79 ÷ 68 = 1.16" in key  # 79 letters and 16 markers, less three merges of 9
    assert "script" not in read(worksheet(Sheet(1, "easy", corpus="<script> a script")))[0]


@pytest.mark.parametrize("corpus", ["low 5, lower 2, newest 6, widest 3", "banana 3"])
@pytest.mark.parametrize("level", ["easy", "medium"])
def test_the_word_to_encode_never_gives_away_the_word_to_decode(corpus, level):
    def words(word):
        tasks = Sheet(1, level, corpus=corpus, has_counts=True, word=word).exercises
        return tasks[2].word, tasks[3].word

    for word in ("", *words("")):
        printed, hidden = words(word)
        assert hidden not in printed
