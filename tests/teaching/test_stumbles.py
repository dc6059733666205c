"""The lesson's second part. Real vocabularies' cuts and ids are from tiktoken and tokenizers."""

import json
import re

import pytest

from bpe.teaching.exhibits import Offer, Picture, Say, Table
from bpe.teaching.lesson import course, sources, specimens
from bpe.teaching.lesson.chapter import OPENING, cut
from tests.teaching.reading import prose, shown, tokens_in


@pytest.fixture(params=["", "gpt2", "cl100k_base", "o200k_base", "gpt2 cl100k_base"])
def on_disk(request, real):
    """Each way in which vocabularies may be on disk."""
    return {name: real(name) for name in request.param.split()}


def said(name, on_disk):
    words = prose(name, on_disk)
    return " ".join([*words.paragraphs, words.right[1], *words.wrong.values()])


def sentences(name, on_disk=(), **chosen):
    return [one.text for one in shown(name, Say, on_disk, **chosen) if one.tone == "plain"]


def listed(on_disk=(), **chosen):
    """The tokens in each of the glitch chapter's lists."""
    pictures = shown("glitches", Picture, on_disk, **chosen)
    return [tokens_in(one.picture["stretch"]) for one in pictures]


def test_a_download_changes_no_answer_and_every_chapter_cites_a_source(on_disk):
    for name in course.STUMBLES.chapters:
        words, without = prose(name, on_disk), prose(name)
        assert (words.right[0], *words.wrong) == (without.right[0], *without.wrong)
        assert words.sources
        assert all(str(source) in " ".join(words.paragraphs) for source in words.sources)


def test_a_real_vocabulary_is_preferred_and_a_miniature_is_said_to_be_one(on_disk):
    assert bool(shown("letters", Offer, on_disk)) == (not on_disk)
    assert bool(shown("glitches", Offer, on_disk, glitch_view="find")) == (not on_disk)
    assert bool(shown("numbers", Offer, on_disk)) == (len(on_disk) < 2)


def test_the_real_vocabularies_give_the_published_cuts(real):
    both = {name: real(name) for name in ("gpt2", "cl100k_base")}
    assert "str · aw · berry" in said("letters", both)
    assert "␣123 · 45 · 67" in said("numbers", both)
    assert "id 220" in said("spaces", both)
    assert re.findall(r" (\d+) ", prose("indentation", both).right[1]) == ["0"]


def test_tokens_hide_the_letters_until_the_word_is_spelled_out(on_disk):
    tokenizer = specimens.choose(on_disk.get).best.tokenizer
    written, spaced, spelled = (json.loads(one.ids) for one in shown("letters", Picture, on_disk))
    assert len(spaced) == 1
    assert tokenizer.token_id("r") not in written
    assert (len(spelled), spelled.count(tokenizer.token_id(" r"))) == (10, 3)
    assert "3 times" in prose("letters", on_disk).right[1]


@pytest.mark.parametrize(
    ("text", "letter", "shares"),
    [
        ("strawberry", "r", ["1 in straw", "2 in berry"]),
        ("Water", "w", ["1 in Water"]),
        ("strawberry", "z", []),
        ("é straw", "é", ["1 in ⟨C3⟩"]),
        ("茶 straw.", ".", ["1 in ."]),
    ],
)
def test_a_letter_is_traced_to_the_tokens_that_hold_it(text, letter, shares):
    sentence = sentences("letters", letters_text=text, letters_letter=letter)[0]
    assert re.findall(r"\d in [^,]+", sentence.removesuffix(".")) == shares


def test_three_tokenizers_cut_a_number_in_three_ways(on_disk):
    three = (*specimens.choose(on_disk.get), specimens.miniature("One digit"))
    older, newer, single = (cut(one.tokenizer, "1234567") for one in three)
    assert (newer, single) == ("123 · 456 · 7", "1 · 2 · 3 · 4 · 5 · 6 · 7")
    assert older not in (newer, single)
    assert cut(three[1].tokenizer, "1,234,567") == "1 · , · 234 · , · 567"


def test_a_trailing_space_leaves_the_usual_path_unless_a_number_follows(on_disk):
    typed = {"spaces_text": "The keeper measured the  ", "spaces_word": " Water"}
    bare, spaced, finished = (
        tokens_in(one.picture["stretch"]) for one in shown("spaces", Picture, on_disk, **typed)
    )
    assert (bare, spaced) == (finished[:-1], [*bare, b" "])
    assert "␣" in sentences("spaces", on_disk, **typed)[0]  # it names the stray token
    if list(on_disk) != ["gpt2"]:  # which puts a space before digits too
        assert "␣" not in sentences("spaces", on_disk, spaces_word="12")[0]
    [forms] = shown("spaces", Table, on_disk, **typed)
    assert [form for form, _, _ in forms.rows] == ["␣water", "water", "␣Water", "Water", "␣WATER"]
    assert len({ids for _, _, ids in forms.rows}) == 5


def test_only_the_older_tokenizer_pays_for_each_space_of_indentation(on_disk):
    # Lines are indented by 4, 8 and 12 spaces, and the last space of each joins the next word.
    titles = [one.title for one in shown("indentation", Picture, on_disk)]
    assert [int(re.search(r"(\d+) blank", title)[1]) for title in titles] == [3 + 7 + 11, 3]
    older = specimens.choose(on_disk.get).older.tokenizer
    assert not any(b"  " in token for token in older.vocabulary.values())


def test_a_name_that_only_the_tokenizer_read_is_a_glitch_token_until_the_model_reads_it():
    assert listed() == [[b" TideTableBot"]]
    assert "3 times" in sentences("glitches")[0]
    assert listed(glitches_model_text=f"{OPENING.glitches_model_text} TideTableBot") == []
    assert listed(glitches_model_text=OPENING.glitches_text) == []


def test_tokens_that_only_lead_to_longer_ones_are_counted_apart():
    twice = {"glitches_text": "abc\nabc", "glitches_model_text": "x"}  # it learns ab, then abc
    assert listed(**twice) == [[b"abc"]]
    assert "1 other token" in sentences("glitches", **twice)[0]
    assert listed(glitches_text="abc") == []
    assert sentences("glitches", glitches_text="abc")


def test_the_suspects_include_the_known_glitch_tokens(real):
    gpt2 = real("gpt2")

    def found(query):
        return listed({"gpt2": gpt2}, glitch_view="find", glitches_search=query)

    suspects, confirmed = found("")
    assert gpt2.token(43453) in suspects
    assert found("Magikarp")[0] == [b"Magikarp", b" SolidGoldMagikarp", b"GoldMagikarp"]
    assert found("␣externalToEVA")[0][0] == gpt2.token(30212)  # as it is drawn
    # These ids are in Land and Bartolo's report.
    assert confirmed == [gpt2.token(id) for id in (30897, 30212, 30905, 39752, 36173, 40241)]
    assert all(len(found(one.strip())[0]) > 1 for one in sources.UNDER_TRAINED_IN_GPT2_MEDIUM)
    assert listed(glitch_view="find")[0][0] == b" TideTableBot"
