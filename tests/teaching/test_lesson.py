import ast
import inspect
import re
from typing import get_args

import pytest
import regex

import bpe
from bpe.display.labels import label
from bpe.engine.pipeline.splits import SPLIT_NAMES
from bpe.engine.training.ranking import TIE_RULES
from bpe.teaching import exhibits
from bpe.teaching.lesson import basics, charted, course, plan, stumbles
from bpe.teaching.lesson.chapter import OPENING, ChapterName
from bpe.teaching.texts import corpora
from bpe.teaching.texts.examples import PROSE
from bpe.ui.workspace.fields import SplitName, Ties
from tests.teaching.reading import prose, shown, tokens_in

NUMBER = r"\d+(?:[.,]\d+)*"


def cut_of(stretch):
    """The tokens that a picture draws, written as the prose writes them."""
    return " · ".join(map(label, tokens_in(stretch)))


def numbers(text):
    return re.findall(NUMBER, text)


def on_screen(part):
    """All the words, numbers and cuts that a reader can find in one part of an exhibit."""
    match part:
        case exhibits.Picture(picture, title, ids):
            stretches = [row["stretch"] for row in picture.get("rows", []) if "stretch" in row]
            cuts = list(map(cut_of, stretches or [picture["stretch"]]))
            rows = [] if stretches else picture.get("rows", [])
            widths = [cell["end"] - cell["start"] for row in rows for cell in row["cells"]]
            texts = [
                cell["content"] for row in rows for cell in row["cells"] if row["kind"] == "text"
            ]
            return f"{title} {ids} {' '.join(cuts)} {widths} {texts}"
        case exhibits.Player(replay):
            frames = map(replay.frame, range(replay.total + 1))
            words = [
                (re.sub(r"<token>.*?</token>", " ", one.sentence), one.figures) for one in frames
            ]
            return f"{replay.total} {words}"
        case exhibits.Chart(figure):
            return str([f"{x:.1f}" for bars in figure.data if bars.type == "bar" for x in bars.x])
        case exhibits.Say() | exhibits.Figures() | exhibits.Table():
            return str(vars(part))
    return ""


@pytest.mark.parametrize("name", get_args(ChapterName))
def test_each_chapter_has_one_right_answer_among_three_different_ones(name):
    tones = [verdict.tone for verdict in prose(name).answers(name).values()]
    assert sorted(tones) == ["success", "warning", "warning"]


@pytest.mark.parametrize("words", [basics, charted, stumbles])
def test_no_figure_is_written_into_the_lesson(words):
    tree = ast.parse(inspect.getsource(words))
    texts = [
        n.value for n in ast.walk(tree) if isinstance(n, ast.Constant) and type(n.value) is str
    ]
    assert not re.findall(
        r"\d", re.sub(r"UTF-8|GPT-[\d.]+|gpt2|\w+00k|cs336|\.\df", "", " ".join(texts))
    )


def test_the_figures_are_those_of_the_books_and_of_hand_counts():
    assert numbers(prose("words").paragraphs[1])[0] == str(len(set(PROSE.split())) + 1)
    assert "keepers" not in PROSE
    assert prose("words").right[0] == "<unk>"
    assert prose("bytes").right[0] == "5"
    assert "C3 A9" in prose("bytes").right[1]
    assert numbers(prose("merging").paragraphs[1]) == ["5", "20", "113", "93"]
    assert prose("merging").right[0] == "u + n"
    assert re.findall(r". \+ .|\d+", prose("ties").paragraphs[0]) == ["e + s", "s + t", "9"]
    assert prose("encoding").right[0] == "n · est</w>"


def test_the_rivals_have_the_figures_of_the_hugging_face_course():
    assert re.findall(r"[\d/]+", prose("rivals").right[1]) == ["5", "20", "5", "1/20", "1/36"]
    assert numbers(prose("rivals").paragraphs[2]) == ["15"]
    [table] = shown("rivals", exhibits.Table, rivals_text="hugs mug")
    assert [row[1:3] for row in table.rows] == [["hug · s", "hugs"], ["<unk> · ug", "[UNK]"]]


@pytest.mark.parametrize(
    ("algorithm", "model", "name"),
    [
        ("BPE", "GPT-2", "gpt2"),
        ("WordPiece", "BERT", "bert-base-uncased"),
        ("Unigram", "T5", "t5-small"),
    ],
)
def test_the_models_own_files_use_the_algorithms_that_the_lesson_says(real, algorithm, model, name):
    assert re.search(rf"\b{model}\b[^.]*? use (\w+)", prose("rivals").paragraphs[0])[1] == algorithm
    assert real(name).family == algorithm


def test_the_undeclared_special_token_is_cut_as_the_picture_cuts_it():
    [player] = shown("splitting", exhibits.Player, special=False)
    stories = player.replay.tokenizer
    last = [stories.token(id) for id in stories.encode("sat.<|endoftext|>")[-3:]]
    assert last == [b".<|", b"endoftext", b"|>"]
    assert ".<| · endoftext · |>" in prose("splitting").right[1]
    assert numbers(prose("splitting").right[1])[::2] == ["3", "1"]


def test_the_data_bears_out_what_the_chapters_with_charts_claim():
    [lengths] = shown("size", exhibits.Table)
    training, held_out = (float(row[-1]) for row in lengths.rows)
    assert training > held_out
    assert float(prose("size").right[0].rstrip("%")) < 20
    [chart] = shown("languages", exhibits.Chart)
    alone, mixed = (max(bars.x) for bars in chart.figure.data)
    assert alone > 2 * mixed
    _, splits = shown("languages", exhibits.Table)
    (_, now, _), (title, lifted, _) = splits.rows
    count, word = lifted.split(": ")
    assert (count, "GPT-4o" in title) == ("1", True)
    assert regex.findall(r"\p{L}+|\p{M}+", word) == now.split(": ")[1].replace("◌", "").split(" | ")


def test_the_lesson_works_on_a_python_without_its_manual(monkeypatch):
    def absent():
        raise bpe.BPEError("no manual")

    monkeypatch.setattr(corpora, "english", absent)
    monkeypatch.setattr(charted, "_tested_run", charted._tested_run.__wrapped__)  # not the cached
    assert len(next(charted.size(OPENING)).answers("size")) == 3


def test_a_readers_text_is_bounded():
    assert shown("words", exhibits.Picture, words_text="a" * 1000)
    [refusal] = shown("words", exhibits.Say, words_text="a" * 1001)
    assert refusal.tone == "error"


def test_the_parts_hold_every_chapter_that_a_link_can_name():
    assert list(course.TITLES) == list(get_args(ChapterName))


def test_the_lesson_says_what_ids_are_for_and_what_a_vocabulary_costs(real):
    assert "embedding table" in prose("words").paragraphs[0]
    assert numbers(prose("size").paragraphs[0])[-3:] == ["50,257", "768", "38,597,376"]
    assert len(real("gpt2")) == 50_257


def test_links_can_name_every_tie_rule_and_split():
    assert (get_args(Ties), get_args(SplitName)) == (tuple(TIE_RULES), SPLIT_NAMES)


def test_the_class_fills_90_minutes_and_its_cut_50():
    steps = [step for section in plan.CLASS.values() for step in section]
    assert sum(step.minutes for step in steps) == 90
    assert sum(step.minutes for step in steps if step.short) == 50


# Figures that a chapter takes from the sources that it cites, or that are counted by eye.
CITED = {
    "size": {"50,257", "768", "38,597,376"},
    "indentation": {"30"},
    "merging": {"5"},  # the words in the player
    "encoding": {"10"},
}


@pytest.mark.parametrize("vocabularies", ["", "gpt2 cl100k_base", "o200k_base"])
def test_every_number_and_cut_in_the_prose_is_in_the_exhibit_beside_it(vocabularies, request):
    real = {name: request.getfixturevalue("real")(name) for name in vocabularies.split()}
    for name in course.STUMBLES.chapters if real else course.TITLES:
        menus = shown(name, exhibits.Menu, real)
        choices = [{menu.name: value} for menu in menus for value in menu.options] or [{}]
        parts = [part for chosen in choices for part in shown(name, object, real, **chosen)]
        screen = " ".join(map(on_screen, parts))
        words = " ".join(prose(name, real).paragraphs)
        words = re.sub(r"\(\d{4}\)|UTF-8|GPT-[\d.]+|Qwen2|T5|U\+\w+", "", words)
        for cut in re.findall(r"[^ ]+(?: · [^ .,]+)+", words):
            assert cut in screen, name
            words = words.replace(cut, "")
        typed = " ".join(getattr(OPENING, box.name) for box in shown(name, exhibits.Box, real))
        assert set(numbers(words)) - CITED.get(name, set()) <= set(numbers(f"{screen} {typed}")), (
            name
        )


@pytest.mark.parametrize("name", course.TITLES)
def test_every_box_takes_odd_text_and_stays_when_it_is_empty_or_too_full(name):
    boxes = [box.name for box in shown(name, exhibits.Box)]
    odd = "<b>*é*</b> 茶\r\n\t<|endoftext|> <|im_end|> \x00"
    for text, last in ((odd, exhibits.Link), ("", exhibits.Say), ("x" * 1001, exhibits.Say)):
        chosen = dict.fromkeys(boxes, text)
        assert [box.name for box in shown(name, exhibits.Box, **chosen)] == boxes
        assert isinstance(shown(name, object, **chosen)[-1], last if boxes else exhibits.Link)
