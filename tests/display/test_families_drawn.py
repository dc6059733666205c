"""How WordPiece, Unigram and SentencePiece's BPE are drawn, replayed and lined up."""

import json

import pytest
from hypothesis import given, settings

import bpe
from bpe.analysis import encoding, listing, search
from bpe.display import player, views
from bpe.display.encoded import Encoded, encoding_replay
from bpe.display.views import excerpt
from bpe.formats import registry
from tests.display.frames import bars, facts
from tests.formats.families import BERT_FILES, awkward, load, pipelines, sentencepiece_model

BYTES = bpe.train("", 0).tokenizer()
BERT = registry.read_uploads(BERT_FILES)
SPACES = {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "always"}
SCORES = {"<unk>": 0, "▁": -2, "h": -3, "u": -3, "g": -3, "▁h": -4, "ug": -2.5, "▁hu": -4.5}


def unigram(scores=SCORES, **options):
    model = {"type": "Unigram", "unk_id": 0, "vocab": list(map(list, scores.items())), **options}
    return load({"model": model, "pre_tokenizer": SPACES, "decoder": SPACES})


UNIGRAM = unigram()
FALLBACK = unigram(SCORES | {f"<0x{byte:02X}>": 0 for byte in range(256)}, byte_fallback=True)


def encoded(tokenizer, text, **options):
    return Encoded(tokenizer, tokenizer.explain(text, **options))


def ids_of(stretch):
    return [id for id, gap in zip(stretch["ids"], stretch["gaps"], strict=True) if gap and id >= 0]


def last_ids(stretch):
    """The ids that the player ends on, by the rules at the top of bpe/display/stretch.py."""
    gaps, ids, tokens, latest = list(stretch["gaps"]), list(stretch["ids"]), [], 0
    for recut in stretch["recuts"]:
        start, end = recut["start"], recut["end"]
        gaps[start:end], ids[start] = [-1] + [0] * (end - start - 1), recut["id"]
    for gap, id in zip(gaps, ids, strict=True):
        if gap == -1:
            tokens.append(id)
            latest = 0
        elif gap > latest:
            tokens[-1], latest = stretch["made"][gap], gap
    return [id for id in tokens if id >= 0]


def check_every_view(tokenizer, text, add_ends):
    one, ids = encoded(tokenizer, text, add_ends=add_ends), tokenizer.encode(text, True, add_ends)
    assert ids_of(views.tokens_view(one)["stretch"]) == ids
    assert ids_of(views.ids_view(tokenizer, ids)["stretch"]) == ids
    pipeline = views.pipeline_view(tokenizer, text, True, add_ends)
    assert [ids_of(row["stretch"]) for row in pipeline["rows"] if "stretch" in row][-1] == ids
    row, _ = views.aligned_view({"a": one, "b": encoded(BYTES, text)})["rows"]
    assert ids_of(row["stretch"]) == ids
    assert (row["columns"][0], row["columns"][-1]) == (0, len(row["stretch"]["bytes"]))
    replay = encoding_replay(one)
    played = player.build(replay, range(replay.total + 1), 0)
    assert last_ids(played["stretch"]) == ids
    assert played["frames"][-1]["figures"]["tokens"] == f"{len(ids):,}"
    assert one.tokens_before(len(one)) == len(ids)
    if selected := one.selection(()):
        assert views.stages_view(one, *selected)["stretch"]["bytes"]
    own = tokenizer.decode(tokenizer.encode(text, add_ends=False))
    assert encoding.summarise(tokenizer, one.explanation).lossy == (own not in (text, f"{text} "))


@settings(max_examples=120)
@given(pipelines(), awkward)
def test_every_view_of_a_generated_pipeline_has_its_ids(document, text):
    check_every_view(load(document), text, add_ends=len(text) % 2 == 0)


@pytest.mark.parametrize("name", ["falcon-style.json", "clip-style.json", "small-unigram.model"])
def test_every_view_of_the_awkward_texts_has_their_ids(data, name):
    tokenizer = bpe.load(data / "families" / name)
    for text in json.loads((data / "families" / "expected.json").read_bytes())["texts"]:
        check_every_view(tokenizer, text, add_ends=True)


def test_wordpiece_takes_the_longest_of_the_tokens_that_fit():
    replay = encoding_replay(encoded(BERT, "Bugs"))
    assert replay.total == 3
    assert bars(replay, 2) == [("##gs", "2 letters", "next"), ("##g", "1 letter", "")]
    assert facts(replay, 2) == "“bugs” “bu” [##gs] 12"


@pytest.mark.parametrize(("word", "reason"), [("humn", "“m” “humn”"), ("h" + "u" * 100, "101")])
def test_wordpiece_says_why_a_word_is_unknown(word, reason):
    assert facts(encoding_replay(encoded(BERT, word)), 0).endswith(f"{reason} [[UNK]]")


def test_unigram_cuts_a_word_at_a_step_and_lists_its_segmentations_by_score():
    replay = encoding_replay(encoded(UNIGRAM, "hug hug u"))
    assert replay.total == 2
    assert bars(replay, 0) == [
        ("▁h ug", "−6.50", "next"),
        ("▁ h ug", "−7.50", ""),
        ("▁hu g", "−7.50", ""),
        ("▁h u g", "−10.00", ""),
        ("▁ h u g", "−11.00", ""),
    ]
    assert facts(replay, 0) == "“▁hug” [▁h] [ug] 4.00 2.50 6.50 1"  # and so in 1 other place


def test_marks_are_drawn_and_only_those_in_the_text_are_explained():
    legend = views.tokens_view(encoded(BERT, "hugs z"))["legend"]
    assert list(legend["signs"]) == ["prefix", "unknown"]
    entry = legend["tokens"][BERT.token_id("##s")]
    assert (entry["text"], entry["continuesWord"]) == ("s", True)
    legend = views.tokens_view(encoded(FALLBACK, "é"))["legend"]
    assert list(legend["signs"]) == ["space", "fallback"]
    assert legend["tokens"][FALLBACK.token_id("<0xC3>")]["look"] == "fallback"
    assert not views.tokens_view(encoded(BYTES, "▁ ##"))["legend"]["signs"]


def marked(row):
    signs = {"added": "+{}+", "removed": "-{}-", "chunk": "[{}]", "dropped": "", "plain": "{}"}
    return "".join(signs[part["look"]].format(part["text"]) for part in row["parts"])


def test_the_pipeline_marks_each_change_and_what_is_lost():
    picture = views.pipeline_view(BERT, "Hugs, bé", True, True)
    assert [marked(row) for row in picture["rows"] if "parts" in row] == [
        "Hugs, bé",
        "Hugs, b+e\u0301+",
        "Hugs, be-\u0301-",
        "+h+ugs, be",
        "[hugs,][be]",
        "[hugs][,][be]",
        "+h+ugs, b+e+",
        "-H-ugs, b-é-",
    ]
    idle = [one for one in BERT.pretokenizer.stage_results("Hugs, bé", True) if not one.changed]
    assert idle
    assert all(one.summary in picture["note"] for one in idle)


def test_the_pipeline_says_that_sentencepiece_does_not_read_a_typed_control_piece():
    tokenizer = registry.read_uploads({"a.model": sentencepiece_model(model_type="bpe")})
    assert "<s>" in views.pipeline_view(tokenizer, "a<s>", True, False)["note"]
    assert "<s>" not in views.pipeline_view(tokenizer, "a", True, False)["note"]


def test_an_excerpt_holds_the_clicked_place_in_whole_words():
    text = " ".join(f"wörd{n}" for n in range(200))
    shown = excerpt(text, text.encode().index("wörd120".encode())).split(" ")
    assert "wörd120" in shown
    assert f" {' '.join(shown)} " in text
    assert excerpt("你" * 500 + "好" + "你" * 500, 1500).count("好") == 1


def test_a_space_mark_is_not_blamed_for_a_loss():
    said = encoding.summarise(UNIGRAM, UNIGRAM.explain("hug z")).round_trip
    assert "(z)" in said
    assert "▁" not in said
    assert "typed ▁" in encoding.summarise(UNIGRAM, UNIGRAM.explain("hug▁hug")).round_trip


def columns(picture, number):
    row = picture["rows"][number]
    starts = [cell for cell, gap in enumerate(row["stretch"]["gaps"]) if gap]
    spans = zip(row["columns"], row["columns"][1:], strict=False)
    return [sum(a <= start < b for start in starts) for a, b in spans]


def test_tokens_made_of_one_character_stay_under_it():
    model = {"type": "BPE", "vocab": {name: id for id, name in enumerate("1⁄2x")}, "merges": []}
    fractions = load({"model": model, "normalizer": {"type": "NFKC"}})
    picture = views.aligned_view({"a": encoded(fractions, "½x"), "b": encoded(BYTES, "½x")})
    assert picture["original"] == ["½", "x"]
    assert (columns(picture, 0), columns(picture, 1)) == ([3, 1], [2, 1])


def test_words_line_up_whatever_becomes_of_their_spaces_and_ends_stand_apart():
    gpt = bpe.train("Hug hug").tokenizer()
    rows = {"a": encoded(BERT, "Hug hug", add_ends=True), "b": encoded(gpt, "Hug hug")}
    picture = views.aligned_view(rows)
    assert picture["original"] == ["", "Hug", " hug", ""]
    assert picture["differs"] == [True, False, False, True]


def found(tokenizer, query):
    table = listing.token_table(tokenizer, search.find(tokenizer, query)[0])
    table.insert(2, "bytes", table.pop("bytes"))
    return table.to_numpy().tolist()


def test_the_vocabulary_measures_a_token_by_the_text_that_it_stands_for():
    assert found(UNIGRAM, " hu") == [[7, "▁hu", "20 68 75", 3, -4.5]]
    assert found(BERT, "##gs") == [[12, "##gs", "67 73", 2]]
    assert found(FALLBACK, "<0xC3>")[0][2:4] == ["C3", 1]
    assert " 90" in listing.origin(UNIGRAM, 7)  # e to the 4.5 is 90.02


def test_a_sentencepiece_models_merges_are_numbered_from_one():
    tokenizer = registry.read_uploads({"a.model": sentencepiece_model(model_type="bpe")})
    assert "merge 1:" in listing.origin(tokenizer, 3)  # after <unk>, <s> and </s>
