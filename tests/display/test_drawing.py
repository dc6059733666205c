import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import bpe
from bpe import limits
from bpe.display import labels, notebook, player, stretch, views
from bpe.display.encoded import Encoded, encoding_replay
from bpe.display.legend import Legend
from bpe.display.run import make_run
from bpe.engine.pipeline.splits import as_split
from bpe.engine.training.settings import Settings
from bpe.teaching.texts.examples import PROSE
from tests.strategies import options, texts


def run_of(source, **settings):
    return make_run(
        source, Settings(**settings | {"split": as_split(settings.get("split", "gpt2"))})
    )


def replay_of(text, **settings):
    return notebook.replay_of(bpe.train(text, **settings))


LONG = replay_of(PROSE, merges=300, min_count=1)


@given(st.binary(max_size=12) | st.text(max_size=8).map(str.encode))
def test_a_label_holds_nothing_hidden(token):
    for mode in ("symbols", "escapes"):
        assert not labels.HIDDEN.search(labels.label(token, mode).encode().decode())


def test_a_typed_symbol_is_not_taken_for_a_stand_in():
    assert labels.label(" ") != labels.label("␣")
    assert labels.label("\n", "escapes") != labels.label("\\n", "escapes")
    assert labels.label(b"\xc3") != labels.label("⟨C3⟩")


@given(texts, options())
def test_the_pages_of_a_text_hold_each_of_its_bytes_once(text, options):
    text = text * 9
    run = run_of(text, **options)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(limits, "TOKENS_DRAWN", 150)
        windows = [player.build(run, range(1), page) for page in range(len(run.pages))]
    cells = [value for drawn in windows for value in drawn["stretch"]["bytes"]]
    assert bytes(value for value in cells if value != stretch.MARKER) == text.encode()
    for drawn in windows:
        assert set(drawn["stretch"]["made"].values()) <= set(drawn["legend"]["tokens"])
        json.dumps(drawn)


@pytest.mark.parametrize("step", [0, 5, 150, 299, 300, 9999])
@pytest.mark.parametrize(("steps", "sent"), [(None, 7), (100, 101), (10**9, 301)])
def test_a_window_holds_its_step_and_as_many_others_as_were_asked_for(step, steps, sent):
    window = player.window(LONG, {"step": step, "steps": steps})
    assert len(window["frames"]) == sent
    assert window["first"] <= min(step, 300) < window["first"] + sent
    assert bool(player.left_out(window)) == (sent < 301)


@pytest.mark.parametrize(("steps", "until"), [(None, 6), (6, 300)])
def test_only_an_opening_window_leaves_out_the_tokens_of_later_steps(steps, until):
    window = player.window(LONG, {"steps": steps})
    assert sorted(window["stretch"]["made"]) == list(range(1, until + 1))
    assert window["stretch"]["until"] == until
    assert set(range(256, 256 + until)) <= set(window["legend"]["tokens"])


def test_a_short_run_is_sent_whole_at_once():
    assert len(player.window(replay_of(PROSE, merges=40))["frames"]) == 41


@pytest.mark.parametrize(
    "make",
    [
        lambda text: bpe.train(text, 60, split="none"),
        lambda text: bpe.train(text, 60, alphabet="characters", end_of_word="_"),
        lambda text: bpe.train_unigram(text),
        lambda text: bpe.train(text, 60).tokenizer().explain(text, dropout=0.2, seed=1),
        lambda text: bpe.train_wordpiece(text, 60).tokenizer().explain(text),
    ],
)
def test_a_window_can_be_asked_for_the_first_page_on_which_its_step_acts(make, monkeypatch):
    monkeypatch.setattr(limits, "TOKENS_DRAWN", 100)
    replay = notebook.replay_of(make("é" * 60 + " " + PROSE[:300]))
    first = {}
    for page in reversed(range(len(replay.pages))):
        drawn = player.window(replay, {"page": page})["stretch"]
        steps = {*drawn["gaps"], *(recut["step"] for recut in drawn["recuts"])} - {0, stretch.OPEN}
        first |= dict.fromkeys(steps, page)
    assert len(set(first.values())) > 1
    assert first == {n: player.window(replay, {"step": n - 1, "page": None})["page"] for n in first}


@given(texts, options())
def test_every_view_of_an_encoding_has_its_ids(text, options):
    tokenizer = bpe.train(PROSE[:200], **options).tokenizer()
    encoded = Encoded(tokenizer, tokenizer.explain(text))
    drawn = views.tokens_view(encoded)["stretch"]
    ids = [id for id, gap in zip(drawn["ids"], drawn["gaps"], strict=True) if gap and id >= 0]
    assert ids == tokenizer.encode(text)
    replay = player.build(encoding_replay(encoded), range(len(encoded.explanation.events) + 1), 0)
    assert replay["frames"][-1]["figures"]["tokens"] == f"{len(ids):,}"
    if selected := encoded.selection(()):
        assert views.stages_view(encoded, *selected)["stretch"]["bytes"]


def test_aligned_columns_end_where_all_tokenizers_cut():
    rows = {corpus: bpe.train(corpus).tokenizer() for corpus in ("ab", "bc")}
    picture = views.aligned_view({k: Encoded(t, t.explain("abcdé")) for k, t in rows.items()})
    assert picture["rows"][0]["columns"] == [0, 3, 4, 6]
    assert picture["differs"] == [True, False, False]


def test_the_stages_of_a_long_chunk_hold_the_selection_and_whole_characters():
    tokenizer = bpe.train("", 0, split="none").tokenizer()
    encoded = Encoded(tokenizer, tokenizer.explain("你" * 100 + "Z" + "好" * 100))
    rows = {row["title"]: row["cells"] for row in views.stages_view(encoded, 300, 300)["rows"]}
    assert rows[views.CHUNKS_ROW] == [
        {"start": 0, "end": 64, "content": "…" + "你" * 5 + "Z" + "好" * 16 + "…"}
    ]


def test_a_long_tokens_tree_stops_near_its_top_and_says_that_it_goes_on():
    legend = Legend(bpe.train("x" * 64).tokenizer())  # merge n makes id 255 + n, of 2**n letters
    half = views.tree_view(legend, 261)["tree"]["parents"][0]
    assert half["parents"] == [{"id": 259, "parents": [], "goesOn": True}] * 2
    letters = views.tree_view(legend, 256)["tree"]["parents"]
    assert letters == [{"id": 120, "parents": [], "goesOn": False}] * 2
