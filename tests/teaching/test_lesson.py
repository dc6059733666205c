import ast
import inspect
import re
from pathlib import Path
from typing import get_args

import pytest

import bpe
from bpe.engine.pipeline.splits import SPLIT_NAMES
from bpe.engine.training.ranking import TIE_RULES
from bpe.teaching.lesson import basics, demonstrations, lesson, stumbles
from bpe.teaching.lesson.chapter import ChapterName
from bpe.teaching.texts import corpora
from bpe.teaching.texts.examples import PROSE
from bpe.ui.workspace.sections.fields import SplitName, Ties


def right(name):
    return next(option for option in lesson.chapter(name).options if option.right)


@pytest.mark.parametrize("name", get_args(ChapterName))
def test_each_chapter_has_one_right_answer_among_three_different_ones(name):
    options = lesson.chapter(name).options
    assert sum(option.right for option in options) == 1
    assert len({option.text for option in options}) == 3


@pytest.mark.parametrize("words", [basics, stumbles])
def test_no_figure_is_written_into_the_lesson(words):
    tree = ast.parse(inspect.getsource(words))
    texts = [
        n.value for n in ast.walk(tree) if isinstance(n, ast.Constant) and type(n.value) is str
    ]
    assert not re.findall(r"\d", re.sub(r"UTF-8|GPT-[\d.]+|gpt2|cs336|\.\df", "", " ".join(texts)))


def test_the_figures_are_those_of_the_books_and_of_hand_counts():
    assert f"its {len(set(PROSE.split()))} different words" in lesson.chapter("words").paragraphs[1]
    assert "keepers" not in PROSE
    assert right("words").text == "<unk>"
    assert (right("bytes").text, right("bytes").reason) == ("5", "é is two bytes, C3 A9.")
    assert "u + g occurs 20 times" in lesson.chapter("merging").paragraphs[1]
    assert right("merging").text == "u + n"
    assert "e + s and s + t both occur 9 times" in lesson.chapter("ties").paragraphs[0]
    assert right("encoding").text == "n · est</w>"
    assert "it is 1 token" in right("splitting").reason


def test_the_rivals_have_the_figures_of_the_hugging_face_course():
    assert right("rivals").reason.startswith("It scores 5 ÷ (20 × 5) = 1/20. ##u + ##g scores")
    assert "only 1/36" in right("rivals").reason
    assert "many pieces, here 15" in lesson.chapter("rivals").paragraphs[2]
    table = demonstrations.rival_cuts("hugs mug")
    assert list(table["BPE"]) == ["hug · s", "<unk> · ug"]
    assert list(table["WordPiece"]) == ["hugs", "[UNK]"]


@pytest.mark.parametrize(
    ("algorithm", "model", "name"),
    [
        ("BPE", "GPT-2", "gpt2"),
        ("WordPiece", "BERT", "bert-base-uncased"),
        ("Unigram", "T5", "t5-small"),
    ],
)
def test_the_models_own_files_use_the_algorithms_that_the_lesson_says(real, algorithm, model, name):
    assert (
        re.search(rf"\b{model}\b[^.]*? use (\w+)", lesson.chapter("rivals").paragraphs[0])[1]
        == algorithm
    )
    assert real(name).family == algorithm


def test_the_undeclared_special_token_is_cut_as_the_picture_cuts_it():
    stories = demonstrations.stories_run("gpt2", False).tokenizer
    last = [stories.token(id) for id in stories.encode(demonstrations.STORIES)[-3:]]
    assert last == [b".<|", b"endoftext", b"|>"]
    assert ".<| · endoftext · |>: 3 tokens" in right("splitting").reason


def test_the_data_bears_out_what_the_last_two_chapters_claim():
    curve = demonstrations.vocabulary_curve()
    assert curve.size / curve.tokens[-1] > curve.held.size / curve.held.tokens[-1]
    assert float(right("size").text.rstrip("%")) < 20
    table = demonstrations.language_costs().table
    worst = table.groupby("tokenizer")["relative"].max()
    assert worst[demonstrations.ENGLISH_ONLY] > 2 * worst[demonstrations.MIXED]


def test_the_lesson_works_on_a_python_without_its_manual(monkeypatch):
    def absent():
        raise bpe.BPEError("no manual")

    monkeypatch.setattr(corpora, "english", absent)
    assert len({option.text for option in lesson.chapter("size").options}) == 3


def test_a_readers_text_is_bounded():
    with pytest.raises(bpe.BPEError, match="up to 1,000"):
        demonstrations.check_length("a" * 1001)


def test_the_parts_hold_every_chapter_in_the_order_of_the_titles():
    chapters = [name for part in lesson.PARTS for name in part.chapters]
    assert chapters == list(lesson.TITLES) == list(get_args(ChapterName))


def test_the_lesson_says_what_ids_are_for_and_what_a_vocabulary_costs(real):
    assert "one row of the embedding table" in lesson.chapter("words").paragraphs[0]
    assert "50,257 rows of 768 numbers, 38,597,376 in all" in lesson.chapter("size").paragraphs[0]
    assert len(real("gpt2")) == 50_257


def test_links_can_name_every_tie_rule_and_split():
    assert (get_args(Ties), get_args(SplitName)) == (tuple(TIE_RULES), SPLIT_NAMES)


def test_the_class_fills_90_minutes_and_its_cut_50_without_a_gap():
    notes = (Path(__file__).parents[2] / "docs" / "teaching.md").read_text("utf-8")
    for times, length in ((r"(?m)^\| (\d+)–(\d+) ", "90"), (r"\*\*(\d+)–(\d+)\*\*", "50")):
        starts, ends = zip(*re.findall(times, notes), strict=True)
        assert (*starts, length) == ("0", *ends)
