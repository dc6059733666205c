import pytest

from bpe.teaching.texts import corpora

WIKIPEDIA = {"text": "aaabdaaabac", "split": "none"}


def test_too_little_text_to_hold_out_is_explained(visitor):
    visitor.open("compression", training=WIKIPEDIA)
    assert "see how many merges are worth making" in visitor.text
    assert "too little text to hold any out" in visitor.text
    assert "bits" not in visitor.text
    assert len(visitor.app.tabs) == 4


@pytest.mark.parametrize(
    ("tab", "said"),
    [
        # XdXac and Xac, where X is aaab.
        ("curve", "2.20 bytes of the training text and 2.00 of the held-out text"),
        ("curve", "The second text is only 6 bytes"),
        ("counts", "The first merge joined a pair seen 4 times"),
        ("bits", "(no merges at all): 88 bits"),
        ("units", "6 tokens as bytes, 1 as words with 100% unknown, and 3 under BPE"),
    ],
)
def test_each_tab_gives_its_figures_and_says_that_the_text_is_short(visitor, tab, said):
    chosen = {"tab": tab, "held_out": "text", "second_text": "aaabac"}
    visitor.open("compression", training=WIKIPEDIA, compression=chosen)
    assert said in visitor.text
    assert "Your text is only 11 bytes" in visitor.text


def test_a_longer_text_is_one_click_away_and_the_typed_one_is_kept(visitor):
    visitor.open("compression", training={"text": "my own words, my own", "merges": 20})
    visitor.click("Use a longer text")
    assert "After 20 merges" in visitor.text
    assert "Your text is only" not in visitor.text
    assert visitor.workspace.training.text == "my own words, my own"


def test_a_curve_that_the_limit_cut_short_draws_no_conclusion_until_it_is_lifted(visitor):
    visitor.open("compression", training={"text": corpora.english()[:5000], "merges": 50})
    assert "Training stopped at the limit on merges" in visitor.text
    assert "nine tenths" not in visitor.text
    visitor.click("Train to the end")
    assert "Training stopped" not in visitor.text
    assert "of the held-out text, which" in visitor.text


@pytest.mark.parametrize(("page", "tab"), [("compression", "curve"), ("compare", "runs")])
def test_a_run_with_no_merges_is_explained(visitor, page, tab):
    visitor.open(page, training={"text": "a"}, **{page: {"tab": tab}})
    assert "Training made no merges" in visitor.text
