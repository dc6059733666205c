"""WordPiece and Unigram training, held to the Hugging Face course's figures and to brute force."""

import math
import random
from fractions import Fraction

import pytest
import tokenizers

import bpe
from bpe import limits
from bpe.engine.training.ranking import TIE_RULES
from bpe.engine.training.unigram import reference as plain_unigram
from bpe.engine.training.wordpiece import reference as plain_wordpiece
from bpe.teaching.texts.examples import CODE, PROSE, SCRIPTS

HUGS = {"hug": 10, "pug": 5, "pun": 12, "bun": 4, "hugs": 5}
PIECES = ["h", "u", "g", "hu", "ug", "p", "pu", "n", "un", "b", "bu", "s", "hug", "gs", "ugs"]


def random_words(seed, letters="abcé"):
    chance = random.Random(seed)
    letters = letters[: chance.randint(1, len(letters))]
    words = ("".join(chance.choices(letters, k=chance.randint(1, 7))) for _ in range(8))
    return {word: chance.choice([1, 1, 2, 3, 40]) for word in words}


def spelled(tokenizer, text):
    return [tokenizer.token(id).decode() for id in tokenizer.encode(text)]


def test_wordpiece_takes_the_steps_of_the_courses_rule():
    steps = bpe.train_wordpiece(HUGS, 4).steps
    assert [(step.left, step.right, step.score, step.tied) for step in steps[:2]] == [
        (b"##g", b"##s", Fraction(1, 20), 1),
        (b"h", b"##u", Fraction(1, 36), 6),
    ]
    assert [(step.right, step.score) for step in steps[2:]] == [
        (b"##gs", Fraction(1, 15)),
        (b"##g", Fraction(1, 15)),
    ]


def test_the_courses_third_merge_can_be_picked_and_gives_its_tokenizer():
    trace = bpe.train_wordpiece(HUGS, 3, picks=[("##g", "##s"), ("h", "##u"), ("hu", "##g")])
    assert trace.steps[2].score == Fraction(2, 45)
    cut = spelled(trace.tokenizer(), "hugs bugs mug bum")
    assert cut == ["hug", "##s", "b", "##u", "##gs", "[UNK]", "[UNK]"]


@pytest.mark.parametrize("seed", range(60))
def test_wordpiece_agrees_with_the_plain_trainer(seed):
    words = random_words(seed)
    trace = bpe.train_wordpiece(words)
    merges = [(step.left.decode(), step.right.decode()) for step in trace.steps]
    assert merges == plain_wordpiece.train(words, 99)
    assert trace.stop_reason is bpe.StopReason.NO_PAIRS
    corpus = {plain_wordpiece.spell(word): times for word, times in words.items()}
    for k, (step, pair) in enumerate(zip(trace.steps, merges, strict=True)):
        scores = plain_wordpiece.score_pairs(corpus)
        assert {(p.left.decode(), p.right.decode()): p.score for p in trace.pairs(k)} == scores
        assert step.tied == list(scores.values()).count(step.score)
        assert trace.log.most_frequent[k].together == max(p.count for p in trace.pairs(k))
        corpus = {plain_wordpiece.merge(word, pair): times for word, times in corpus.items()}
        assert step.corpus_tokens == sum(len(word) * times for word, times in corpus.items())


@pytest.mark.parametrize("ties", TIE_RULES)
def test_the_recorded_leaders_are_those_of_a_fresh_count(ties):
    trace = bpe.train_wordpiece(PROSE[:300] + " ## #a ###", 60, ties=ties, split="whitespace")
    for k in range(0, 61, 5):
        assert trace.pairs(k, 15) == trace.pairs(k)[:15]


def test_scores_too_close_for_floats_are_told_apart():
    n = 10**9  # a + b scores 1 / n², and c + d scores 1 / (n² - 1)
    words = {"ab": 1, "a": n - 1, "xb": n - 1, "cd": 1, "c": n - 2, "yd": n}
    assert [pair.left for pair in bpe.train_wordpiece(words, 0).pairs(0, 4)[2:]] == [b"c", b"a"]


def test_a_word_that_starts_with_the_mark_makes_no_second_token_of_that_name():
    tokenizer = bpe.train_wordpiece({"##a": 3, "ba": 1, "###": 2}).tokenizer()
    assert len({tokenizer.token(id) for id in range(len(tokenizer))}) == len(tokenizer)


def test_a_text_is_cut_as_for_bert_or_marked_as_for_t5():
    text = "Don't  stop.\n"
    assert spelled(bpe.train_wordpiece(text).tokenizer(), text) == ["Don", "'", "t", "stop", "."]
    unigram = bpe.train_unigram(text, 200).tokenizer()
    assert spelled(unigram, text) == ["▁Don't", "▁stop."]
    assert unigram.decode(unigram.encode(text)) == "Don't stop."


def test_unigram_gives_the_courses_figures():
    trace = bpe.train_unigram(HUGS, 8, pieces=PIECES)
    costs = trace.costs(0)
    assert trace.loss(0) == pytest.approx(169.80, abs=0.005)
    assert costs.pop(b"hug") == pytest.approx(23.51, abs=0.005)
    assert costs == dict.fromkeys([b"hu", b"ug", b"pu", b"un", b"bu", b"gs", b"ugs"], 0)
    assert spelled(trace.tokenizer(0), "unhug") == ["un", "hug"]
    assert (trace.steps[0].removed, trace.steps[0].tied) == (b"hu", 7)
    assert [len(trace.tokenizer(k)) for k in (0, 1, None)] == [16, 15, 8]
    assert spelled(trace.tokenizer(), "hugs") == ["h", "u", "g", "s"]


def test_a_piece_can_be_removed_by_hand():
    step = bpe.train_unigram(HUGS, 15, PIECES, picks=["hug"]).steps[0]
    assert (step.removed, step.picked, step.recut) == (b"hug", True, ("hug",))
    assert step.cost == pytest.approx(10 * math.log(210 / 20))


def every_cut(word):
    if not word:
        yield ()
    for end in range(1, len(word) + 1):
        yield from ((word[:end], *rest) for rest in every_cut(word[end:]))


@pytest.mark.parametrize("seed", range(25))
def test_unigram_agrees_with_the_plain_trainer_and_with_trying_every_cut(seed):
    words = random_words(seed)
    pieces = plain_unigram.starting_pieces(words, 24)
    least = len(set("".join(words)))
    trace = bpe.train_unigram(words, least + 1, pieces)
    removed = [step.removed.decode() for step in trace.steps]
    assert removed == plain_unigram.train(words, pieces, least)
    for k in range(len(removed) + 1):
        model = plain_unigram.as_model({p: n for p, n in pieces.items() if p not in removed[:k]})
        costs = {piece.decode(): cost for piece, cost in trace.costs(k).items()}
        assert costs == pytest.approx(plain_unigram.removal_costs(words, model), abs=1e-7)
        assert trace.loss(k) == pytest.approx(plain_unigram.loss(words, model))
        for word, cut in trace.tokens(k).items():
            best = max(sum(model.get(p, -math.inf) for p in way) for way in every_cut(word))
            assert sum(model[piece.decode()] for piece in cut) == pytest.approx(best)


def test_unigrams_recorded_costs_are_those_of_a_fresh_count():
    trace = bpe.train_unigram(PROSE, 60)
    assert len(trace.tokenizer(0)) == 301
    for k in range(0, len(trace.steps), 12):
        piece, cost = next(iter(trace.costs(k).items()))
        assert (trace.steps[k].removed, trace.steps[k].cost) == (piece, pytest.approx(cost))
        cuts = trace.tokens(k + 1)
        assert set(trace.steps[k].recut) == {w for w, c in trace.tokens(k).items() if c != cuts[w]}


@pytest.mark.parametrize(
    ("arguments", "options", "cause"),
    [
        ((HUGS, 7), {}, "too small.*take 8"),
        ((HUGS, 0), {}, "whole number"),
        ((HUGS, limits.UNIGRAM_VOCABULARY + 1), {}, "limit of 1,000"),
        ((" ".join(map(str, range(9000))), 50), {}, "limit is 10,000"),
        ((HUGS, 9, ["mug"]), {}, "'mug' is in no word"),
        ((HUGS, 9, [""]), {}, "'' is in no word"),
        ((HUGS, 9, "hug"), {}, "as a list"),
        ((HUGS, 9), {"picks": ["h"]}, "not a piece that can be removed"),
        ((HUGS, 9), {"picks": "hu"}, "as a list"),
    ],
)
def test_unigram_says_why_it_refuses(arguments, options, cause):
    with pytest.raises(bpe.BPEError, match=cause):
        bpe.train_unigram(*arguments, **options)


def test_an_empty_corpus_gives_no_steps():
    for trace in (bpe.train_wordpiece("", 5), bpe.train_unigram(" ", 5)):
        assert trace.steps == ()
        assert trace.tokenizer().encode("a") == [0]


@pytest.mark.parametrize("split", [None, "whitespace", "gpt2"])
@pytest.mark.parametrize("train", [bpe.train_wordpiece, bpe.train_unigram])
def test_a_saved_tokenizer_gives_the_same_ids_here_and_in_tokenizers(train, split, tmp_path):
    corpus = f"{PROSE[:400]} [UNK] <unk> <s> ----- {CODE[:200]} {SCRIPTS[:60]}"
    tokenizer = train(corpus, 120, split=split, specials=["<s>"]).tokenizer()
    text = f"{corpus} {PROSE[400:]} ---------- ##s ▁a▁ 茶 a<s>b"
    for format in ("bpe-lab", "huggingface"):
        [path] = bpe.save(tokenizer, tmp_path / f"{format}.json", format)
        assert bpe.load(path).encode(text) == tokenizer.encode(text)
    theirs = tokenizers.Tokenizer.from_file(str(path))
    theirs = theirs.compile() if hasattr(theirs, "compile") else theirs
    assert list(theirs.encode(text).ids) == tokenizer.encode(text)


@pytest.mark.parametrize("train", [bpe.train_wordpiece, bpe.train_unigram])
def test_a_file_is_streamed_into_the_chunks_that_the_tokenizer_cuts(train, tmp_path, monkeypatch):
    text = f"{PROSE[:200]} a<| s |>b\x1cc ▁d▁e\r\n{SCRIPTS[:60]}"
    monkeypatch.setattr("bpe.engine.training.corpus.BLOCK", 7)
    (tmp_path / "corpus.txt").write_bytes(text.encode())
    for corpus in (text, tmp_path / "corpus.txt"):
        trace = train(corpus, specials=["<| s |>"])
        assert list(trace.tokens(0)) == list(dict.fromkeys(trace.tokenizer().chunks(text)))
        assert trace.corpus_bytes == len(text.encode())


def test_the_checker_says_that_it_marks_only_bpe():
    for trace in (bpe.train_wordpiece(HUGS, 2), bpe.train_unigram(HUGS)):
        assert "Only BPE's merges are checked" in bpe.check(HUGS, trace).explanation


@pytest.mark.parametrize(
    "word", ["https://example.org/" + "ab/c?d=" * 40, "市場は毎朝開きます。" * 30]
)
def test_unigram_trains_on_a_very_long_word_and_encodes_it_as_it_was_cut(word):
    trace = bpe.train_unigram(f"see {word} here")
    tokenizer, cut = trace.tokenizer(), trace.tokens(len(trace.steps))
    assert tokenizer.decode(tokenizer.encode(word)) == word
    assert len(tokenizer.encode(trace.text)) == trace.steps[-1].corpus_tokens < len(word) / 2
    assert set(tokenizer.chunks(trace.text)) == set(cut)
