"""BPE-dropout, held to the probabilities of the paper's algorithm."""

import pickle
from collections import Counter

import pytest

import bpe
from bpe.display import player
from bpe.display.encoded import Encoded, encoding_replay
from bpe.teaching.texts.examples import OPENING_TEXT, PROSE

TEXT = f"{OPENING_TEXT}<|end|> the the the aaaaaaa \x04"
TRAINED = {
    "bytes": {},
    "unsplit": {"split": "none"},
    "marked": {"split": "whitespace", "alphabet": "characters", "end_of_word": "</w>"},
}


@pytest.fixture(params=[*TRAINED, "ranks", "cl100k_base"])
def tokenizer(request, tmp_path):
    if request.param == "cl100k_base":
        return request.getfixturevalue("real")("cl100k_base").with_specials(["<|end|>"])
    made = bpe.train(f"{PROSE} aaaa aaaa", 150, **TRAINED.get(request.param, {})).tokenizer()
    if request.param == "ranks":
        with pytest.warns(UserWarning, match="does not"):
            made = bpe.load(bpe.save(made, tmp_path / "t.tiktoken", "tiktoken")[0], "gpt2")
    return made.with_specials(["<|end|>"])


def test_no_dropout_gives_the_usual_ids_and_full_dropout_the_symbols(tokenizer):
    usual = tokenizer.encode(TEXT)
    assert tokenizer.encode(TEXT, dropout=0, seed=3) == usual
    assert tokenizer.encode(TEXT, dropout=1e-12, seed=3) == usual
    symbols = tokenizer.encode(TEXT, dropout=1)
    assert set(symbols) <= tokenizer.alphabet.symbol_ids | tokenizer.special_ids
    assert tokenizer.token_id("<|end|>") in symbols


@pytest.mark.parametrize("probability", [0.1, 0.9, 1])
def test_a_seed_gives_one_sample_which_decodes_as_usual_and_can_be_replayed(tokenizer, probability):
    ids = tokenizer.encode(TEXT, dropout=probability, seed=5)
    assert tokenizer.decode(ids) == tokenizer.decode(tokenizer.encode(TEXT))
    explanation = tokenizer.explain(TEXT, dropout=probability, seed=5)
    assert explanation.ids == ids
    assert explanation.events[-1].text_tokens == len(ids)
    replay = encoding_replay(Encoded(tokenizer, explanation))
    frames = player.build(replay, range(replay.total + 1), 0)["frames"]
    for event, frame in zip(explanation.events, frames, strict=False):
        marks = [bar.get("mark") for bar in frame["candidates"]]
        assert marks.count("next") == event.replaced
        assert event.skipped > 9 or marks.count("skipped") == event.skipped


def test_samples_have_the_probabilities_of_the_papers_algorithm():
    tokenizer = bpe.train({"ab": 3, "cd": 2, "bc": 1}, 3, split="whitespace").tokenizer()
    tokens = "".join(f"{t}|" for t in tokenizer.tokenize("abcd. " * 4000, dropout=0.5, seed=1))
    seen = Counter(tokens.split("|.|")[:-1])
    # First ab is made (1/2), or else cd (1/4), or else bc (1/8). After ab or cd, the other has
    # another chance of 1/2.
    expected = {"ab|cd": 3 / 8, "ab|c|d": 1 / 4, "a|b|cd": 1 / 8, "a|bc|d": 1 / 8, "a|b|c|d": 1 / 8}
    assert {cut: times / 4000 for cut, times in seen.items()} == pytest.approx(expected, abs=0.025)


def test_other_seeds_and_no_seed_give_other_samples():
    encode = bpe.train(PROSE, 150).tokenizer().encode
    assert len({tuple(encode(PROSE, dropout=0.3, seed=seed)) for seed in (0, 1, None, None)}) == 4


def test_a_sample_survives_the_way_back_from_a_worker():
    explanation = bpe.train(PROSE, 50).tokenizer().explain("the the the", dropout=0.5, seed=0)
    copy = pickle.loads(pickle.dumps(explanation))  # noqa: S301
    assert copy.ids == explanation.ids


@pytest.mark.parametrize("dropout", [-0.1, 1.5, float("nan"), "0.1", True, None])
def test_dropout_must_be_a_probability(dropout):
    with pytest.raises(bpe.BPEError, match="probability from 0 to 1"):
        bpe.train("ab", 1).tokenizer().encode("ab", dropout=dropout)


def test_only_bpe_takes_dropout():
    rivals = bpe.train_wordpiece("ab", 1), bpe.train_unigram("ab")
    for other in (bpe.train_words("ab"), *(trace.tokenizer() for trace in rivals)):
        assert other.encode("ab", dropout=0) == other.encode("ab")
        with pytest.raises(bpe.BPEError, match="has none"):
            other.encode("ab", dropout=0.1)
