"""What the player is given for WordPiece and Unigram training."""

import json

import pytest

import bpe
from bpe.display import player
from bpe.display.legend import as_json
from bpe.display.run import lay_out
from bpe.display.training_replays import training_replay
from bpe.teaching.texts.examples import HIDDEN, OPENING_TEXT
from tests.engine.test_rivals import HUGS, PIECES


def said(trace, step):
    names = trace.tokenizer(0 if hasattr(trace, "loss") else None).token
    parts = training_replay(lay_out(trace)).frame(step)["sentence"]
    values = (p if isinstance(p, str) else next(iter(p.values())) for p in parts)
    return "".join(v if isinstance(v, str) else f"[{names(v).decode()}]" for v in values)


def bars(trace, step):
    candidates = training_replay(lay_out(trace)).frame(step)["candidates"]
    return [(bar["figure"], bar["mark"] or None) for bar in candidates]


def test_wordpiece_shows_the_fraction_and_why_the_most_frequent_pair_loses():
    trace = bpe.train_wordpiece(HUGS, 4)
    assert "[##g] + [##s] → [##gs]" in said(trace, 0)
    assert "5 ÷ (20 × 5) = 1/20" in said(trace, 0)
    assert "[##u] + [##g], loses because its tokens are common: 20 ÷ (36 × 20) = 1/36" in said(
        trace, 0
    )
    assert bars(trace, 0)[:3] == [("1/20", "next"), ("1/36", None), ("1/36", "most frequent")]
    assert "6 pairs tie; this one comes first in the text" in said(trace, 1)


def test_a_hand_pick_and_the_most_frequent_pair_always_have_bars():
    trace = bpe.train_wordpiece(OPENING_TEXT, 1, picks=[("##e", "##r")])
    assert len(bars(trace, 0)) == 10
    assert [mark for _, mark in bars(trace, 0)[-2:]] == ["next", "most frequent"]
    assert "picked by hand: the best scores" in said(trace, 0)


def test_unigram_shows_the_costs_the_new_cuts_and_the_loss():
    trace = bpe.train_unigram(HUGS, 8, PIECES, picks=["hug"])
    assert bars(trace, 0) == [("0", "tied")] * 7 + [("23.51", "next")]
    assert "23.51 = 10 × (4.990 − 2.639)" in said(trace, 0)
    assert "hug becomes [h][ug]" in said(trace, 0)
    assert "from 169.80 to" in said(trace, 0)
    assert "only single characters are left" in said(trace, 8)


def test_the_recuts_of_a_page_give_each_steps_tokens():
    text = f"{OPENING_TEXT} <s> {HIDDEN}"
    trace = bpe.train_unigram(text, specials=["<s>"])
    replay = training_replay(lay_out(trace, text))
    stretch = replay.pages.stretch(0, replay.legend(), replay.total)
    names = trace.tokenizer(0).token
    for k in (0, len(trace.steps) // 2, len(trace.steps)):
        ids = {cell: id for cell, id in enumerate(stretch["ids"]) if stretch["gaps"][cell]}
        for recut in (recut for recut in stretch["recuts"] if recut["step"] <= k):
            ids = {cell: id for cell, id in ids.items() if not recut["start"] < cell < recut["end"]}
            ids[recut["start"]] = recut["id"]
        drawn = [names(id) for _, id in sorted(ids.items()) if id >= 0]
        cuts = trace.tokens(k) | {"<s>": [b"<s>"]}
        words = (word if word == "<s>" else f"▁{word}" for word in text.split())
        assert drawn == [piece for word in words for piece in cuts[word]]


@pytest.mark.parametrize("text", ["", "a", "aaaa [UNK] <unk>", HIDDEN])
@pytest.mark.parametrize("train", [bpe.train_wordpiece, bpe.train_unigram])
def test_every_step_can_be_sent_to_the_player(train, text):
    replay = training_replay(lay_out(train(text), text))
    built = json.loads(as_json(player.build(replay, range(replay.total + 1), 0)))
    marks = [[bar["mark"] for bar in frame["candidates"]] for frame in built["frames"]]
    assert [row.count("next") for row in marks] == [1] * replay.total + [0]
    assert {line["phase"] for line in built["code"]} >= {"survey", "choice", "result"}


def test_a_short_text_is_trained_until_its_words_are_cut_and_the_player_says_when():
    trace = bpe.train_unigram(OPENING_TEXT)
    first = next(k for k in range(len(trace.steps)) if trace.tokens(k) != trace.tokens(0))
    assert f"No cut changes until removal {first}," in said(trace, 0)
    assert "No cut changes" not in said(trace, first - 1)
