"""Going on from a tokenizer, held to a naive version that encodes everything again each step."""

from collections import Counter
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

import bpe
from bpe.display import player
from bpe.display.run import lay_out
from bpe.engine.models.alphabet import Alphabet, new_alphabet
from bpe.engine.models.bpe import MergeList, Ranks
from bpe.engine.pipeline.specials import Special
from bpe.engine.pipeline.splits import as_split
from bpe.teaching.texts.languages import PASSAGES

BYTES = {byte: bytes([byte]) for byte in range(256)}
texts = st.text("abc é", max_size=60)
words = st.lists(st.text("abc", min_size=2, max_size=5), unique=True, max_size=12)


def tokenizer(tokens, model):
    """With a special token after a gap in the ids, as cl100k_base has."""
    end = Special("<|end|>", max(tokens) + 3)
    return bpe.Tokenizer({**tokens, end.id: b"<|end|>"}, (end,), (), (as_split("gpt2"),), model)


@st.composite
def bases(draw):
    """Trained, or made up so that many of its tokens are out of merging's reach."""
    kind = draw(st.sampled_from(["trained", "ranks", "merges"]))
    if kind == "trained":
        marker = draw(st.sampled_from([None, "</w>"]))
        attach = bool(marker) and draw(st.booleans())
        return bpe.train(draw(texts), 5, end_of_word=marker, attach_end=attach).tokenizer()
    tokens = BYTES | dict(enumerate(map(str.encode, draw(words)), 256))
    if kind == "ranks":
        return tokenizer(tokens, Ranks(new_alphabet("bytes"), tokens, draw(st.booleans())))
    ids = {token: id for id, token in tokens.items()}
    cuts = [(t[:n], t[n:]) for t in ids for n in range(1, len(t)) if t[:n] in ids and t[n:] in ids]
    chosen = draw(st.lists(st.sampled_from(cuts), unique=True)) if cuts else []
    merges = tuple((ids[left], ids[right], ids[left + right]) for left, right in chosen)
    whole = ids if draw(st.booleans()) else {}
    return tokenizer(tokens, MergeList(new_alphabet("bytes"), merges, whole))


def naive(base, text, merges):
    """List each merge with its count, and the chunks' tokens before it and after the last."""
    chunks = Counter(base.chunks(text))
    cut = {chunk: [base.token(id) for id in base.model.encode(chunk)] for chunk in chunks}
    steps, cuts = [], [cut]
    for _ in range(merges):
        pairs = Counter()
        for chunk, tokens in cut.items():
            for pair in pairwise(tokens):
                pairs[pair] += chunks[chunk]
        if not pairs:
            break
        steps.append(best := pairs.most_common(1)[0])
        cut = {chunk: merged(tokens, best[0]) for chunk, tokens in cut.items()}
        cuts.append(cut)
    return steps, cuts


def merged(tokens, pair):
    done, fresh = [], False
    for token in tokens:
        fresh = bool(done) and not fresh and (done[-1], token) == pair
        done.append(done.pop() + token if fresh else token)
    return done


@given(bases(), texts)
def test_every_step_is_the_naive_one_and_its_tokenizer_gives_the_traces_tokens(base, text):
    trace = bpe.train(text, 12, base=base)
    steps, cuts = naive(base, text, 12)
    assert [((step.left, step.right), step.count) for step in trace.steps] == steps
    for k, cut in enumerate(cuts):
        longer = trace.tokenizer(k)
        assert trace.tokens(k) == cut
        assert {c: [longer.token(id) for id in longer.model.encode(c)] for c in cut} == cut
        assert base.vocabulary.items() <= longer.vocabulary.items()
        assert len(set(longer.vocabulary.values())) == len(longer) == trace.log.vocabulary_size(k)
    new = sorted(longer.vocabulary.keys() - base.vocabulary.keys())
    assert new == list(range(max(base.vocabulary) + 1, max(base.vocabulary) + 1 + len(new)))


@pytest.mark.parametrize("ranked", [True, False])
def test_a_merge_that_spells_an_old_token_keeps_its_id(ranked):
    tokens = BYTES | {256: b"abc", 257: b"abcd"}  # merging makes neither, since ab is missing
    alphabet = new_alphabet("bytes")
    model = Ranks(alphabet, tokens, True) if ranked else MergeList(alphabet, ((256, 100, 257),))
    trace = bpe.train({"abcde": 1}, 3, base=tokenizer(tokens, model))
    assert [step.id for step in trace.steps] == [261, 256, 257]
    assert trace.tokenizer(1).encode("abcde") == [261, 99, 100, 101]
    assert trace.tokenizer(2).encode("abcde") == [256, 100, 101]
    assert trace.tokenizer().encode("abcde") == [257, 101]


def test_an_unknown_byte_never_merges_and_a_dropped_one_is_drawn_with_its_neighbour():
    known = {97: b"a", 98: b"b", 300: b"<unk>"}
    unknown = tokenizer(known, MergeList(Alphabet("bytes", {97: 97, 98: 98}, 300), ()))
    trace = bpe.train("axaxaxab", base=unknown)
    assert [(step.left, step.right) for step in trace.steps] == [(b"a", b"b")]
    assert [pair.count for pair in trace.pairs(0)] == [1]
    dropping = tokenizer(known, MergeList(Alphabet("bytes", {97: 97, 98: 98}), ((97, 98, 300),)))
    assert bpe.train("axbxa", base=dropping).log.record.alphabet.widths("axbxa") == [4, 1]


def test_gpt4_learns_hindi_and_keeps_its_english(real):
    base, hindi = real("cl100k_base"), PASSAGES["Hindi"] + "<|endoftext|>"
    trace = bpe.train(hindi, vocab_size=len(base) + 51, base=base, specials=["<pad>"])
    longer = trace.tokenizer()
    assert (trace.steps[0].id, longer.token_id("<pad>")) == (100277, 100327)
    assert len(longer.encode(hindi)) == trace.steps[-1].corpus_tokens < len(base.encode(hindi))
    assert longer.decode(longer.encode(hindi)) == hindi
    assert longer.encode(PASSAGES["English"]) == base.encode(PASSAGES["English"])
    drawn = player.build(lay_out(trace, hindi), range(3), 0)["stretch"]
    starts = [id for id, gap in zip(drawn["ids"], drawn["gaps"], strict=True) if gap]
    assert starts == base.encode(hindi)


def test_another_split_replaces_the_bases_with_a_warning():
    base = bpe.train("a b", 0).tokenizer()
    with pytest.warns(UserWarning, match="other ids"):
        trace = bpe.train("a a a ", 1, base=base, split="none")
    assert trace.tokenizer().tokenize("a a") == ["a ", "a"]


@pytest.mark.parametrize(
    ("base", "named"),
    [
        (bpe.train_wordpiece("ab", 1).tokenizer(), "WordPiece"),
        (bpe.train_unigram("ab").tokenizer(), "Unigram"),
        (bpe.train("ab", 1, alphabet="characters").tokenizer(), "characters"),
        (bpe.train_words("ab"), "word-level"),
        ("gpt2", "bpe.load"),
    ],
)
def test_other_families_are_refused_by_name(base, named):
    with pytest.raises(bpe.BPEError, match=named):
        bpe.train("ab", 1, base=base)
