import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
QUIET = {"tab": "hidden"}


def choose(visitor, picture):
    visitor.app.selectbox(key=f"figure-picture-{visitor.workspace.page}").select(picture)
    return visitor.menu("figure-menu")


def test_nothing_is_drawn_until_the_menu_opens(visitor):
    assert "figure" not in visitor.open(training=QUIET | {"step": 3}).mounted
    assert visitor.menu("figure-menu").mounted["figure"]["title"] == "After 3 of 22 merges"


def test_predict_is_not_given_away(visitor):
    visitor.open(training=QUIET).menu("figure-menu")
    assert "13 next" in visitor.mounted["figure"]["svg"]
    visitor.open(display={"predict": True}).menu("figure-menu")
    assert "13 next" not in visitor.mounted["figure"]["svg"]


def test_too_long_a_range_is_refused(visitor):
    text = " ".join(f"{n} {n}" for n in range(400))
    choose(visitor.open(training=QUIET | {"text": text}).menu("figure-menu"), "A range of steps")
    next(box for box in visitor.app.number_input if box.label == "To step").set_value(150)
    assert "151" in visitor.menu("figure-menu").text


def test_the_menu_offers_what_the_page_draws_as_the_page_writes_it(visitor):
    visitor.open("encode", encoding={"text": "the"}, display={"mode": "hex"}).menu("figure-menu")
    assert re.findall(">([^<]+)</text>", visitor.mounted["figure"]["svg"])[:1] == ["74"]
    assert choose(visitor, "Merge tree").mounted["figure"]["name"] == "bpe-tree"
    assert "figure" in visitor.open("compare").menu("figure-menu").mounted


def test_every_chart_is_drawn_by_the_widget_that_can_save_it():
    scripts = [*ROOT.glob("bpe/**/*.py"), *ROOT.glob("pages/*.py")]
    callers = [path.name for path in scripts if "plotly_chart(" in path.read_text("utf-8")]
    assert callers == ["reports.py"]
