"""Each fast path gives what the plain one gives."""

import random
from itertools import pairwise

import pytest
import regex
import tiktoken
from hypothesis import given, settings
from hypothesis import strategies as st

import bpe
from bpe import reference
from bpe.engine.models import bpe as bpe_model
from bpe.engine.models import merging
from bpe.engine.models.bulk_merging import merge_many
from bpe.engine.models.unigram import Unigram
from bpe.engine.models.wordpiece import WordPiece
from bpe.engine.pipeline import patterns
from bpe.engine.pipeline.normalisers import CHARACTER_RULES, CharacterMap, CharacterRule, Normaliser
from bpe.engine.pipeline.patterns import GPT_PATTERNS, Budget, all_matches
from tests.strategies import CORPUS, FRAGMENTS, options, texts


@pytest.fixture(autouse=True, scope="module")
def every_text_counts_as_long():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(patterns, "_LONG_TEXT", 0)
        patch.setattr(bpe_model, "_FEWEST_IN_BULK", 0)
        yield


@given(texts | st.text(st.characters(max_codepoint=0xFFFF, codec="utf-8")), st.data())
def test_a_text_is_split_in_blocks_as_the_pattern_splits_it_whole(text, data):
    pattern = data.draw(st.sampled_from(list(GPT_PATTERNS.values())))
    for sample in (text, "word " * 399 + text + "яб " * 700 + text):
        assert all_matches(pattern, sample) == regex.findall(pattern, sample)


@pytest.mark.parametrize("pattern", GPT_PATTERNS.values(), ids=GPT_PATTERNS)
def test_every_character_of_the_first_plane_is_in_the_same_classes(pattern):
    characters = [chr(code) for code in range(0x10000) if not 0xD800 <= code < 0xE000]
    text = "".join(f"a'{c}A{c}1{c} " for c in characters)
    assert all_matches(pattern, text) == regex.findall(pattern, text)


@given(st.text("abc ", max_size=60), st.lists(st.text("abc", min_size=1, max_size=20)))
def test_merging_in_bulk_gives_the_references_tokens(corpus, words):
    tokenizer = bpe.train(corpus, 20, split="gpt2").tokenizer()
    text = " ".join(words)
    assert tokenizer.encode(text) == reference.encode(text, reference.train(corpus, 20))


@settings(max_examples=40)
@given(texts, options())
def test_merging_in_bulk_agrees_with_the_steps_under_every_option(text, options):
    tokenizer = bpe.train(CORPUS + text, 40, **options).tokenizer()
    assert tokenizer.encode(text + CORPUS) == list(tokenizer.explain(text + CORPUS).ids)


def test_merges_in_any_order_are_applied_by_rank():
    """A file's merges need not be in an order that training could have made."""
    chance = random.Random(0)
    for _ in range(50):
        pairs = {(chance.randrange(6), chance.randrange(6)) for _ in range(20)}
        table = {pair: (chance.randrange(8), chance.randrange(6)) for pair in pairs}
        chunks = [chance.choices(range(6), k=chance.randint(1, 30)) for _ in range(20)]
        merged = merge_many(chunks, table.get)
        assert merged == [merging.merge_all(chunk, table.get) for chunk in chunks]
        assert not any(pair in table for tokens in merged for pair in pairwise(tokens))


@pytest.mark.filterwarnings("ignore:The file does not hold the split")
def test_ranked_tokens_merged_in_bulk_give_tiktokens_ids(tmp_path):
    trained = bpe.train(CORPUS, 80, split="o200k").tokenizer()
    (path,) = bpe.save(trained, tmp_path / "a.tiktoken", format="tiktoken")
    ranks = {token: id for id, token in trained.vocabulary.items()}
    theirs = tiktoken.Encoding(
        "a", pat_str=GPT_PATTERNS["o200k"], mergeable_ranks=ranks, special_tokens={}
    )
    text = "".join(random.Random(0).choices([*ranks_as_text(ranks), " ", "ferry" * 100], k=3000))
    assert bpe.load(path, split="o200k").encode(text) == theirs.encode(text)


def ranks_as_text(ranks):
    return [token.decode(errors="ignore") for token in ranks if len(token) > 1]


@given(texts | st.text() | st.text(st.characters(categories=["Mn", "Lo", "Cf"]), min_size=30))
def test_a_character_rule_gives_what_its_edits_give(text):
    for rule in map(CharacterRule, CHARACTER_RULES):
        assert rule.apply(text, Budget(1)) == Normaliser.apply(rule, text, Budget(1))


@given(st.lists(st.sampled_from([*FRAGMENTS, *"ﬁ²Ａｶﾞ\u0301\u200d\u3000"])).map("".join))
def test_t5s_character_map_gives_what_its_edits_give(real, text):
    [table] = [stage for stage in real("t5-small").normalisers if isinstance(stage, CharacterMap)]
    assert table.apply(text, Budget(1)) == Normaliser.apply(table, text, Budget(1))


@given(st.lists(st.text("ab#", min_size=1, max_size=4)), st.text("ab#c", min_size=1, max_size=9))
def test_wordpiece_and_unigram_encode_to_the_ids_that_they_cut(names, word):
    ids = {name: id for id, name in enumerate(dict.fromkeys(["[UNK]", "a", "##a", *names]))}
    scores = {id: -1.0 - id % 3 for id in ids.values()}
    for model in (WordPiece(ids, unknown_id=0), Unigram(ids, scores, unknown_id=0)):
        assert model.encode(word) == [cut.id for cut in model.cut(word)]
