import json
import re

import pytest

import bpe
from bpe.formats import catalogue, registry
from bpe.teaching.texts.probes import PROBES
from bpe.ui.jobs import runner
from bpe.ui.workspace import storage
from bpe.ui.workspace.fields import Upload

KEYED = "key,de-DE,en-US\nk,qqqqqq,qqq\nl,zzzzzz,zzz\nm,xxxxxx,xxx\n"


@pytest.fixture(autouse=True)
def keep(visitor, monkeypatch):
    """`keep(name)` puts a small vocabulary into the visitor's empty folder of them."""
    monkeypatch.setenv("BPE_LAB_ALLOW", "school/first,school/second,school/third")

    def save(name):
        bpe.save(bpe.train("paint paint", 5).tokenizer(), catalogue.place(name))

    return save


def figures(visitor, place=0):
    return visitor.app.dataframe[place].value


def drawn(visitor):
    """The text in the aligned view."""
    return visitor.mounted["aligned"]["picture"]


def compared(visitor):
    return visitor.app.multiselect[0].value


@pytest.mark.parametrize(
    ("on_disk", "expected"),
    [
        ([], ["trained", "words"]),
        (["school/second", "not/offered"], ["school/second", "trained"]),
        (["school/third", "school/first"], ["school/first", "school/third"]),
    ],
)
def test_the_page_opens_on_the_vocabularies_that_are_on_disk(visitor, keep, on_disk, expected):
    for name in on_disk:
        keep(name)
    assert compared(visitor.open("compare")) == expected


def test_one_button_downloads_them_all_and_a_failure_spoils_only_its_own(
    visitor, keep, monkeypatch
):
    run, fetched = runner.run, []

    def without_network(function, *arguments, **options):
        if function is not catalogue.fetch:
            return run(function, *arguments, **options)
        fetched.extend(arguments)
        if arguments == ("school/second",):
            raise bpe.BPEError("Could not download school/second")
        return keep(*arguments)

    monkeypatch.setattr(runner, "run", without_network)
    visitor.open("compare")
    assert fetched == []
    next(button for button in visitor.app.button if "third" in button.label).click()
    visitor.run()
    assert compared(visitor) == ["school/first", "school/third"]
    assert "Could not download school/second" in visitor.text
    assert any("second" in button.label for button in visitor.app.button)


def test_a_version_1_workspace_keeps_its_tokenizers_until_asked(visitor, keep):
    names = ["school/first", "school/second", "school/third"]
    for name in names:
        keep(name)
    old = storage.from_file(b'{"format": "bpe-lab-workspace", "version": 1}')
    visitor.app.session_state["workspace"] = old
    assert compared(visitor.open("compare")) == ["trained", "words"]
    assert compared(visitor.click("Compare real tokenizers")) == names


def test_a_probe_leaves_the_visitors_text_alone(visitor):
    visitor.open("compare", compare={"probe": "own", "text": "the rain"})
    assert figures(visitor)["tokens"].tolist() == [3, 2]  # t, he, ␣rain
    visitor.app.pills(key="compare-probe").set_value("emoji")
    assert PROBES["emoji"].notice in visitor.run().text
    assert visitor.workspace.compare.text == "the rain"


def test_two_runs_part_at_wikipedias_tie(visitor):
    training = {"text": "aaabdaaabac", "split": "none"}
    visitor.open("compare", training=training, compare={"tab": "runs"})
    visitor.app.selectbox(key="compare-second_ties").set_value("lowest-ids")
    assert figures(visitor.run()).loc[1, ["run A", "run B"]].tolist() == ["aa + a", "a + b"]


def test_an_upload_is_priced_against_english_until_another_baseline_is_chosen(visitor):
    chosen = {"tab": "languages", "parallel": Upload.of("strings.csv", KEYED)}
    visitor.open("compare", compare=chosen)
    assert "“key”" in visitor.text  # which is left out
    assert re.search("de-DE.* 1.8 .*en-US", visitor.text)  # 20 bytes and 11
    visitor.app.selectbox(key="compare-baseline").set_value("de-DE")
    assert re.search("en-US.* 0.6 .*de-DE", visitor.run().text)


def test_a_table_that_is_refused_is_explained_and_can_be_removed(visitor):
    visitor.open("compare", compare={"tab": "languages"})
    for name, table, cause in [
        ("ragged.csv", b"English,French\none,un\ntwo\nsix,six\n", "French"),
        ("lost.csv", b"English,Russian\none two,???? ???\nsix,?????\n", "Russian"),
        ("old.csv", b"English,French\ntea,th\xe9\n", "UTF-8"),
        ("own.xlsx", b"PK\x03\x04\x14\x00\xff xl/workbook.xml", "as CSV"),
    ]:
        assert cause in visitor.upload((name, table)).text
        assert not visitor.app.get("plotly_chart")
    assert len(visitor.click("Remove").app.get("plotly_chart")) == 2


def test_an_encoding_belongs_to_one_table(visitor):
    table = "English,French\n" + "qq,éé\n" * 3
    visitor.open("compare", compare={"tab": "languages", "tokenizers": ("trained",)})
    visitor.upload(("old.csv", table.encode("windows-1252")))
    visitor.app.selectbox(key="compare-parallel-encoding").set_value("windows-1252")
    assert " 1.8 " in visitor.run().text  # 14 bytes and 8
    assert " 1.8 " in visitor.upload(("new.csv", table.encode())).text


FILES = {"tab": "files", "tokenizers": ("words", "trained")}


def test_files_take_the_place_of_the_samples_and_each_keeps_its_row(visitor):
    visitor.open("compare", training={"text": "low low"}, compare=FILES)  # lo, low
    assert figures(visitor)["file"].nunique() == 4
    visitor.upload(("a.txt", b"low"), ("a.txt", b"lot low"), ("b.png", b"\x89PNG"), ("c.txt", b""))
    assert figures(visitor)["tokens"].tolist() == [1, 1, 2, 4, 0, 0]
    assert "'b.png'" in visitor.text
    before = drawn(visitor)
    visitor.app.selectbox(key="compare-file").set_value("a.txt (2)")
    assert drawn(visitor.run()) != before


def test_any_two_of_the_tokenizers_are_set_side_by_side(visitor, keep):
    keep("school/first")  # pa, pai, pain, paint, ␣paint
    chosen = {"tokenizers": ("words", "trained", "school/first"), "first": "first"}
    files = {"files": (Upload.of("a.txt", "paint paint paint"),), "second": "Trained"}
    visitor.open("compare", training={"merges": 0}, compare=FILES | chosen | files)
    assert figures(visitor, 1)[["token", "saved"]].to_numpy().tolist() == [
        ["␣paint", 10],
        ["paint", 4],
    ]


def test_several_uploaded_tokenizers_are_compared_under_their_files_names(visitor):
    def saved(text):
        [data] = registry.write(bpe.train(text).tokenizer(), "bpe-lab").values()
        return data

    chosen = {"tokenizers": ("uploaded",), "probe": "own", "text": "low"}
    visitor.open("compare", compare=chosen).upload(("before.json", saved("lo")))
    visitor.upload(("after.json", saved("low")))
    table = figures(visitor)[["tokenizer", "tokens"]]
    assert table.to_numpy().tolist() == [["before.json", 2], ["after.json", 1]]
    assert compared(visitor.click("Remove")) == ["upload:after.json"]


def test_a_run_that_goes_on_from_a_tokenizer_opens_as_before_and_after(visitor, keep):
    keep("school/first")
    training = {"base": "school/first", "text": "painter painter"}
    visitor.open("compare", training=training, compare={"probe": "own", "text": "painter"})
    assert figures(visitor)["tokens"].tolist() == [3, 2]  # paint, e, r; paint, er


def test_three_algorithms_are_trained_to_one_size(visitor):
    hugs = {"source": "counts", "counts": "hug 10\npug 5\npun 12\nbun 4\nhugs 5"}
    runs = {"tab": "runs", "varied": "algorithm", "vocab_size": 11, "new_text": "bugs " * 700}
    table = figures(visitor.open("compare", training=hugs, compare=runs))
    assert list(table["vocabulary size"]) == [11, 11, 11]
    # By hand: hug, p ug, p un, b un, hug s; and hu ##g, p ##u ##g, p ##u ##n, b ##u ##n, hugs.
    assert list(table["tokens"][:2]) == [10 + 10 + 24 + 8 + 10, 20 + 15 + 36 + 12 + 5]
    assert json.loads(drawn(visitor))["cut"]
    table = figures(visitor.open("compare", compare={"vocab_size": 2}))
    assert list(table["vocabulary size"]) == [8, 8, 8]  # h, p, b, 4 with ##, and unknown
    assert "no words" in visitor.open("compare", training={"source": "text", "text": " "}).text


def test_a_corpus_that_cannot_be_read_holds_up_only_its_own_tokenizers(visitor, keep):
    keep("school/first")
    training = {"source": "file", "file": Upload("latin.txt", b"caf\xe9")}
    chosen = {"tokenizers": ("trained", "words", "school/first")}
    visitor.open("compare", training=training, compare=chosen)
    assert figures(visitor)["tokenizer"].tolist() == ["first"]
