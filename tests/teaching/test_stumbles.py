"""The lesson's second part. Real vocabularies' cuts and ids are from tiktoken and tokenizers."""

import pytest

from bpe.teaching.lesson import course, experiments, sources
from bpe.teaching.lesson.chapter import OPENING, cut


@pytest.fixture(params=["", "gpt2", "cl100k_base", "o200k_base", "gpt2 cl100k_base"])
def at_hand(request, real):
    """Each way in which vocabularies may be on disk."""
    return experiments.choose({name: real(name) for name in request.param.split()})


@pytest.fixture
def mini():
    return experiments.choose({}).newer.tokenizer


def said(name, at_hand):
    chapter = course.prose(name, at_hand)
    return " ".join([*chapter.paragraphs, *(option.reason for option in chapter.options)])


@pytest.mark.parametrize("name", course.STUMBLES.chapters)
def test_a_download_changes_no_answer_and_every_chapter_cites_a_source(name, at_hand):
    chapter, without = course.prose(name, at_hand), course.prose(name)
    answers = [[(one.text, one.right) for one in c.options] for c in (chapter, without)]
    assert answers[0] == answers[1]
    assert chapter.sources
    assert all(str(source) in " ".join(chapter.paragraphs) for source in chapter.sources)


def test_a_real_vocabulary_is_preferred_wherever_one_tokenizer_is_shown(at_hand):
    any_is_real = any(one.name for one in at_hand)
    assert bool(at_hand.best.name) == bool(at_hand.oldest_real.name) == any_is_real
    assert all(one.title.startswith("Mini") != bool(one.name) for one in at_hand)


def test_the_real_vocabularies_give_the_published_cuts(real):
    both = experiments.choose({name: real(name) for name in ("gpt2", "cl100k_base")})
    assert "GPT-4 cuts the word into str · aw · berry" in said("letters", both)
    assert "␣123 · 45 · 67" in said("numbers", both)
    assert "That space is a token already, id 220" in said("spaces", both)
    assert "With GPT-4 it costs 0 more" in said("indentation", both)


def test_tokens_hide_the_letters_until_the_word_is_spelled_out(at_hand):
    tokenizer = at_hand.best.tokenizer
    assert len(tokenizer.encode(" strawberry")) == 1
    assert tokenizer.token_id("r") not in tokenizer.encode("strawberry")
    spelled = tokenizer.encode(experiments.spelled_out("strawberry"))
    assert (len(spelled), spelled.count(tokenizer.token_id(" r"))) == (10, 3)
    assert "that id occurs 3 times" in said("letters", at_hand)


@pytest.mark.parametrize(
    ("text", "letter", "sentence"),
    [
        ("strawberry", "r", "r occurs 3 times: 1 in straw, 2 in berry."),
        ("Water", "w", "w occurs once: 1 in Water."),
        ("strawberry", "z", "This text has no z."),
        ("é straw", "é", "é occurs once: 1 in ⟨C3⟩."),
        ("茶 straw.", ".", ". occurs once: 1 in .."),
    ],
)
def test_a_letter_is_traced_to_the_tokens_that_hold_it(mini, text, letter, sentence):
    assert experiments.where_letter_is(mini, text, letter) == sentence


def test_three_tokenizers_cut_a_number_in_three_ways(at_hand):
    older, newer, single = (
        cut(one.tokenizer, "1234567") for one in (*at_hand, experiments.one_digit())
    )
    assert (newer, single) == ("123 · 456 · 7", "1 · 2 · 3 · 4 · 5 · 6 · 7")
    assert older not in (newer, single)
    assert cut(at_hand.newer.tokenizer, "1,234,567") == "1 · , · 234 · , · 567"


def test_a_trailing_space_leaves_the_usual_path_unless_a_number_follows(at_hand):
    tokenizer, asked = (
        at_hand.best.tokenizer,
        experiments.prompts("The keeper measured the  ", " water"),
    )
    assert experiments.leads_to(tokenizer, asked.bare, asked.finished)
    assert "can no longer" in experiments.trailing_space(tokenizer, asked)
    before_number = experiments.prompts("The keeper measured", "12")
    assert "no harm" in experiments.trailing_space(at_hand.newer.tokenizer, before_number)
    forms = experiments.word_forms(tokenizer, "Water")
    assert [form for form, _, _ in forms] == ["␣water", "water", "␣Water", "Water", "␣WATER"]
    assert len({ids for _, _, ids in forms}) == 5


def test_only_the_older_tokenizer_pays_for_each_space_of_indentation(at_hand):
    # Lines are indented by 4, 8 and 12 spaces, and the last space of each joins the next word.
    blanks = [experiments.blank_tokens(one.tokenizer, OPENING.indentation_text) for one in at_hand]
    assert blanks == [3 + 7 + 11, 3]
    assert not any(b"  " in token for token in at_hand.older.tokenizer.vocabulary.values())


def test_a_name_that_only_the_tokenizer_read_is_a_glitch_token_until_the_model_reads_it():
    made = experiments.unseen_tokens(OPENING.glitches_text, OPENING.glitches_model_text)
    assert [made.tokenizer.token(id) for id in made.ids] == [b" TideTableBot"]
    assert "occurs 3 times in the tokenizer's text and never in the model's" in made.sentence
    cured = f"{OPENING.glitches_model_text} TideTableBot"
    assert experiments.unseen_tokens(OPENING.glitches_text, cured).ids == []
    assert experiments.unseen_tokens(OPENING.glitches_text, OPENING.glitches_text).ids == []


def test_tokens_that_only_lead_to_longer_ones_are_counted_apart():
    # The merges make ab and then abc.
    assert "Neither text uses 1 other token" in experiments.unseen_tokens("abc\nabc", "x").sentence
    assert "learns nothing" in experiments.unseen_tokens("abc", "x").sentence


def test_the_suspects_include_the_known_glitch_tokens(real, mini):
    gpt2 = real("gpt2")
    assert 43453 in experiments.suspects(gpt2, "")[0][:12]
    assert [gpt2.token(id) for id in experiments.suspects(gpt2, "Magikarp")[0]] == [
        b"Magikarp",
        b" SolidGoldMagikarp",
        b"GoldMagikarp",
    ]
    assert experiments.suspects(gpt2, "␣externalToEVA")[0][0] == 30212  # as it is drawn
    # These ids are in Land and Bartolo's report.
    confirmed = list(map(gpt2.token_id, sources.UNDER_TRAINED_IN_GPT2_MEDIUM))
    assert confirmed == [30897, 30212, 30905, 39752, 36173, 40241]
    for id in confirmed:
        assert len(experiments.suspects(gpt2, gpt2.decode([id]).strip())[0]) > 1
    assert mini.token(experiments.suspects(mini, "")[0][0]) == b" TideTableBot"
