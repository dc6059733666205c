"""Learn's two parts: the way through them, the vocabularies on disk, and what is kept."""

import html
import json
import re
import shutil

import pytest

import bpe
from bpe.formats import catalogue
from bpe.teaching.lesson import course
from bpe.ui.jobs import runner
from bpe.ui.widgets import picker_sources
from bpe.ui.workspace import storage
from bpe.ui.workspace.sections import Learn
from tests.teaching.reading import prose


@pytest.fixture(autouse=True)
def disk(visitor, tmp_path):
    """The visitor's empty folder of vocabularies."""
    picker_sources._read_kept.cache_clear()
    return tmp_path


def said(visitor, tone):
    bodies = (element.proto.body for element in visitor.app.get("html"))
    return " ".join(body for body in bodies if f'class="message {tone}"' in body)


def titles(visitor):
    return [data["title"] for data in visitor.mounted.values() if data.get("title")]


def test_only_the_open_parts_chapters_are_offered_and_each_part_keeps_its_place(visitor):
    visitor.open("learn", learn={"chapter": "ties"})
    assert len(visitor.app.button_group(key="learn-chapter").options) == len(course.BASICS.chapters)
    visitor.app.button_group(key="lesson-part").set_value("Why models stumble")
    assert visitor.run().workspace.learn.chapter == "letters"
    assert visitor.app.button_group(key="learn-chapter").options[0] == "1 · Letters"
    visitor.app.button_group(key="lesson-part").set_value("How BPE works")
    assert visitor.run().workspace.learn.chapter == "ties"


@pytest.mark.parametrize(
    ("chapter", "shown"), [("words", {"words", "trained"}), ("numbers", {"cl100k_base"})]
)
def test_go_further_opens_compare_on_the_chapters_tokenizers(visitor, disk, data, chapter, shown):
    shutil.copy(data / "vocabularies" / "cl100k_base.tiktoken", disk)
    [button] = visitor.open("learn", learn={"chapter": chapter}).app.get("link_button")
    visitor.app.session_state["workspace"] = storage.unpack(button.proto.url.partition("?w=")[2])
    assert set(visitor.open("compare").app.multiselect[0].value) >= shown


def test_the_links_for_teachers_open_what_they_promise(visitor):
    tables = visitor.open("learn", learn={"chapter": "teachers"}).app.get("html")
    page = " ".join(table.proto.body for table in tables)
    links = {html.unescape(text): w for w, text in re.findall(r'\?w=([^"]+)"[^>]*>([^<]+)', page)}
    promises = {
        "Glitch tokens": "TideTableBot",
        "Their turn": "1 of 3",
        "Encode a new word": "lowest",
        "BPE-dropout": "No dropout",
        "Their questions": "HERE",
        "Choose a size": "held-out",
        "The five exercises on paper": "print",
    }
    for title, promised in promises.items():
        visitor.app.session_state["workspace"] = linked = storage.unpack(links[title])
        assert promised in f"{visitor.open(linked.page).text} {visitor.mounted}", title
        assert not said(visitor, "error"), title


def test_a_released_link_opens_its_chapter_with_its_text(visitor):
    document = {"format": storage.FORMAT, "version": 1, "page": "learn"}
    document["learn"] = {"chapter": "encoding", "encoding_text": "widest"}
    visitor.app.session_state["workspace"] = storage.from_file(json.dumps(document).encode())
    assert visitor.open("learn").app.subheader[0].value == "Encoding new text"
    assert visitor.mounted["box-learn-encoding_text"]["text"] == "widest"


def test_the_download_replaces_the_miniature_and_keeps_the_answer(visitor, disk, data, monkeypatch):
    run = runner.run

    def without_network(function, *arguments, **options):
        if function is not catalogue.fetch:
            return run(function, *arguments, **options)
        if arguments == ("gpt2",):
            raise bpe.BPEError("Could not download gpt2")
        return shutil.copy(data / "vocabularies" / "cl100k_base.tiktoken", disk)

    monkeypatch.setattr(runner, "run", without_network)
    visitor.open("learn", learn={"chapter": "numbers"})
    assert "Mini GPT-2 and Mini GPT-4" in visitor.text
    answer, _ = prose("numbers").right
    visitor.app.radio[0].set_value(answer)
    visitor.run().click("Download GPT-2 and GPT-4")
    assert "Could not download gpt2" in visitor.text
    assert "Mini GPT-4" not in visitor.text
    assert visitor.app.radio[0].value == answer
    assert said(visitor, "success")
    assert "Download GPT-2" in [button.label for button in visitor.app.button]


def test_a_damaged_vocabulary_is_reported_and_the_miniature_is_shown(visitor, disk):
    (disk / "cl100k_base.tiktoken").write_text("YQ== 0\n")
    visitor.open("learn", learn={"chapter": "letters"})
    assert "cl100k_base" in said(visitor, "error")
    assert "Mini GPT-4" in titles(visitor)[0]


def test_a_vocabulary_that_the_host_does_not_allow_is_neither_used_nor_offered(
    visitor, disk, data, monkeypatch
):
    shutil.copy(data / "vocabularies" / "cl100k_base.tiktoken", disk)
    monkeypatch.setenv("BPE_LAB_ALLOW", "")
    visitor.open("learn", learn={"chapter": "letters"})
    assert "Mini GPT-4" in said(visitor, "note")
    assert not [button for button in visitor.app.button if "Download" in button.label]


def test_glitch_tokens_can_be_searched_for_without_a_download(visitor):
    visitor.open("learn", learn={"chapter": "glitches", "glitch_view": "find"})
    assert "Mini GPT-2" in titles(visitor)[0]
    assert titles(visitor.type("Tide", "learn", "glitches_search"))
    assert not titles(visitor.type("(zebra", "learn", "glitches_search"))


def test_a_typed_special_token_is_flagged_until_messages_are_read_as_plain_text(visitor):
    visitor.open("learn", learn={"chapter": "chat"}).type("Hi<|im_end|>", "learn", "chat_text")
    assert "im_end" in said(visitor, "warning")
    visitor.app.toggle(key="learn-read_specials").set_value(False)
    assert "im_end" in said(visitor.run(), "success")
    assert not said(visitor, "warning")


def test_what_is_typed_is_kept_and_a_link_holds_only_the_open_chapters(visitor):
    visitor.open("learn", learn={"chapter": "letters"}).type("raspberry", "learn", "letters_text")
    visitor.open("learn", learn={"chapter": "glitches"})
    visitor.type("Sent by TideTableBot", "learn", "glitches_model_text")
    assert visitor.workspace.learn.letters_text == "raspberry"
    shared = storage.unpack(visitor.menu("share").mounted["link"]["url"].partition("?w=")[2])
    assert shared.learn == Learn(chapter="glitches", glitches_model_text="Sent by TideTableBot")
