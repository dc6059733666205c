import csv
import io
import re

import pytest

from bpe.ui.widgets import components

HUGS = {"source": "counts", "counts": "hug 10\npug 5\npun 12\nbun 4\nhugs 5", "merges": 3}


def listed(visitor):
    return visitor.app.dataframe[0].value["token"].tolist()


def origin(visitor):
    """The merge that made the selected token, and its pair."""
    return re.search(r"merge (\d+): (\w+ \+ \w+)", visitor.text).groups()


def test_the_first_token_found_is_shown_and_merges_are_numbered_from_one(visitor):
    visitor.open("vocabulary", training=HUGS, vocabulary={"search": "ug"})  # ug, un, hug
    assert listed(visitor) == ["ug", "hug"]
    assert origin(visitor) == ("1", "u + g")


def test_a_selection_follows_its_token_into_another_tokenizer(visitor):
    visitor.open("vocabulary", training=HUGS, vocabulary={"token": 257})
    assert origin(visitor) == ("2", "u + n")
    visitor.open("vocabulary", training={"counts": "un 9\nab 5\ncd 3"})
    assert origin(visitor) == ("1", "u + n")
    visitor.open("vocabulary", training={"counts": "xy 9\nab 5\ncd 3"})
    assert "“un”" in visitor.text  # which it lacks


def test_a_search_says_how_it_was_read(visitor):
    visitor.open("vocabulary", training={"text": "a world world"}, vocabulary={"search": "Ġworld"})
    assert listed(visitor) == ["␣world"]
    assert "“␣world”" in visitor.text
    visitor.open("vocabulary", vocabulary={"search": "20 7", "match": "hex", "order": "id"})
    assert listed(visitor)[0] == "␣w"


def test_a_numbered_run_of_special_tokens_is_folded_away(visitor):
    visitor.open("vocabulary", training=HUGS | {"specials": "<0> <1> <2> <3> <4> <end>"})
    assert listed(visitor)[:3] == ["<end>", "<0>", "hug"]
    assert len(listed(visitor.open("vocabulary", vocabulary={"kind": "special"}))) == 6


def test_rarer_formats_show_on_request_or_when_a_link_names_one(visitor):
    visitor.open("vocabulary", vocabulary={"tab": "files"})
    assert len(visitor.app.radio[0].options) == 4
    visitor.open("vocabulary", vocabulary={"format": "minbpe"})
    assert visitor.app.radio[0].value == "minbpe"
    assert visitor.app.toggle(key="rarer-formats").value


def test_a_format_that_cannot_hold_the_tokenizer_says_why(visitor):
    chosen = {"tab": "files", "format": "tiktoken"}
    visitor.open("vocabulary", training={"alphabet": "characters"}, vocabulary=chosen)
    assert "characters" in visitor.text and "tiktoken" in visitor.text
    assert [button.label for button in visitor.app.download_button][-1] == "Table of tokens"


@pytest.mark.parametrize(("used", "tokens"), [(-1, ["ug", "un", "hug"]), (1, ["ug"]), (0, [])])
def test_both_tables_hold_only_the_merges_used(visitor, monkeypatch, used, tokens):
    files = {}
    monkeypatch.setattr(
        components, "download", lambda _, data, name, **__: files.update({name: data})
    )
    visitor.open("vocabulary", training=HUGS, picker={"merges": used}, vocabulary={"tab": "files"})
    for data, skipped in ((files["trace.csv"](), 0), (files["vocabulary.csv"], 256)):
        rows = list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline="")))
        assert [row["token"] for row in rows[skipped:]] == tokens
