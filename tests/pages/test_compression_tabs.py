import csv
import io

import pytest

from bpe.teaching.texts import corpora
from bpe.teaching.texts.languages import PASSAGES
from bpe.ui.widgets import components

WIKIPEDIA = {"text": "aaabdaaabac", "split": "none"}


@pytest.fixture
def saved(monkeypatch):
    """`saved(name)` gives the rows of a CSV file that the page offers."""
    files = {}
    monkeypatch.setattr(
        components, "download", lambda _, data, name, **__: files.update({name: data})
    )
    return lambda name: list(csv.DictReader(io.StringIO(files[name]().decode("utf-8-sig"))))


def buttons(visitor):
    return [button.label for button in visitor.app.button]


def test_the_page_opens_on_prose_until_the_visitor_has_a_corpus(visitor, saved):
    before = visitor.open("compression").workspace.training
    assert saved("compression.csv")[0]["corpus"] == "English prose"
    assert not {"Use a longer text", "Train to the end"} & set(buttons(visitor))
    assert before == type(before)()
    visitor.open("compression", training={"text": "my own words, my own"})
    assert saved("compression.csv")[0]["corpus"] == "typed text"


def test_a_longer_text_is_one_click_away_and_train_keeps_its_own(visitor, saved, monkeypatch):
    prose = corpora.english()[:3000]  # which needs no child process
    monkeypatch.setitem(corpora.CORPORA, "English prose", lambda: prose)
    visitor.open("compression", training={"text": "my own words, my own", "merges": 20})
    before = visitor.workspace.training
    visitor.click("Use a longer text")
    last = saved("compression.csv")[-1]
    assert (last["corpus"], last["merges"]) == ("English prose", "20")
    assert visitor.workspace.training == before
    visitor.app.number_input(key="step").set_value(7)
    after = visitor.click("Open this step").workspace.training
    assert (after.given()[0], after.step, after.text) == (prose, 7, before.text)


def test_with_too_little_text_to_hold_out_the_training_curve_is_drawn_alone(visitor, saved):
    assert "20%" in visitor.open("compression", training=WIKIPEDIA).text
    rows = saved("compression.csv")
    assert [row["training tokens"] for row in rows] == ["11", "9", "7", "5"]
    assert "held-out tokens" not in rows[0]


def test_each_tab_gives_its_figures(visitor, saved):
    for tab, file, column, expected in [
        ("curve", "compression.csv", "held-out tokens", "6 5 4 3"),  # Xac, where X is aaab
        ("counts", "winning-pairs.csv", "count", "4 2 2"),
        ("bits", "size-in-bits.csv", "total bits", "88 99 99 99"),
        ("units", "units.csv", "held-out tokens", "6 6 1 3"),
    ]:
        chosen = {"tab": tab, "held_out": "text", "second_text": "aaabac"}
        visitor.open("compression", training=WIKIPEDIA, compression=chosen)
        assert [row[column] for row in saved(file)] == expected.split()


def test_the_second_text_can_be_a_file(visitor, saved):
    visitor.open("compression", training=WIKIPEDIA, compression={"held_out": "file"})
    assert "UTF-8" in visitor.upload(("latin.txt", b"\xe9")).text
    visitor.upload(("test.txt", "aaabac".encode("utf-16")))
    last = saved("compression.csv")[-1]
    assert (last["held out"], last["held-out tokens"]) == ("test.txt", "3")


def test_a_limit_that_cut_the_curve_short_can_be_lifted(visitor, saved):
    visitor.open("compression", training={"text": corpora.english()[:5000], "merges": 50})
    assert "Train to the end" not in buttons(visitor.click("Train to the end"))
    assert len(saved("compression.csv")) > 300


def test_a_split_that_lifts_the_ceiling_is_one_click_away(visitor, saved):
    visitor.open("compression", training={"text": PASSAGES["Hindi"]})
    low = float(saved("compression.csv")[0]["ceiling"])
    visitor.click("Use GPT-4o's split")
    assert float(saved("compression.csv")[0]["ceiling"]) > 2 * low
    assert "Use GPT-4o's split" not in buttons(visitor)


@pytest.mark.parametrize(("page", "tab"), [("compression", "curve"), ("compare", "runs")])
def test_a_run_with_no_merges_is_explained_and_not_charted(visitor, page, tab):
    assert "no merges" in visitor.open(page, training={"text": "a"}, **{page: {"tab": tab}}).text
    assert not visitor.app.get("plotly_chart")


def test_a_step_that_a_shorter_run_lacks_is_not_opened(visitor):
    visitor.open("compression", training=WIKIPEDIA).app.number_input(key="step").set_value(3)
    visitor.run().open("compression", training={"merges": 1})
    assert visitor.click("Open this step").workspace.training.step <= 1
