"""Every family of tokenizer gives its own tool's ids and text."""

import json

import pytest
import sentencepiece
import tokenizers
from hypothesis import given, settings
from hypothesis import strategies as st

import bpe
from bpe import limits
from bpe.formats import registry
from bpe.formats.notes import noted
from bpe.formats.tokenizers.tokenizer_json import KEPT_KEYS
from tests.formats.families import BERT_FILES, awkward, from_hub, load, saved, sentencepiece_model

LOCAL = [
    *(f"{name}-style.json" for name in ("llama2", "mistral", "gemma", "llama3", "falcon", "clip")),
    *("tutorial-style.json", "mistral-7b.model", "small-bpe.model", "small-unigram.model"),
]
HUB = [
    *("google-t5/t5-small spiece.model", "google-t5/t5-small", "openai/whisper-tiny"),
    *("google-bert/bert-base-uncased", "google-bert/bert-base-multilingual-cased"),
    *("FacebookAI/xlm-roberta-base", "FacebookAI/roberta-base"),
    "sentence-transformers/all-MiniLM-L6-v2",
]


def reloaded(tokenizer, format):
    return registry.read_uploads(noted(registry.write, tokenizer, format).value)


def check_explanation(tokenizer, text):
    explanation = tokenizer.explain(text, add_ends=True)
    assert explanation.ids == tokenizer.encode(text, add_ends=True)
    lengths = [explanation.first_length, *(event.text_tokens for event in explanation.events)]
    assert lengths[-1] == len(explanation.ids)
    bounds = [0, *(bound for span in explanation.offsets for bound in span), len(text.encode())]
    assert bounds == sorted(bounds)


@pytest.mark.parametrize("name", LOCAL + HUB)
def test_real_tokenizers_give_the_recorded_ids_ends_and_text(data, real, name):
    recorded = json.loads((data / "families/expected.json").read_text())
    expected = recorded["tokenizers"][name]
    if name in LOCAL:
        tokenizer = bpe.load(data / "families" / name)
    else:
        tokenizer = bpe.load(from_hub(*name.split())) if " " in name else real(name)
    for n, text in enumerate(recorded["texts"]):
        assert tokenizer.encode(text) == expected["ids"][n], text
        if "decoded" in expected:
            assert tokenizer.decode(expected["ids"][n]) == expected["decoded"][n]
        if "ends" in expected:
            start, end = expected["ends"]
            assert tokenizer.encode(text, add_ends=True) == start + expected["ids"][n] + end
        check_explanation(tokenizer, text)
    if len(tokenizer) < 60_000:  # the largest take seconds, and have nothing new
        assert reloaded(tokenizer, "bpe-lab") == tokenizer
        if not name.endswith(".model"):
            again = reloaded(tokenizer, "huggingface")
            assert again == tokenizer
            assert [again.extras.get(key) for key in KEPT_KEYS] == [
                tokenizer.extras.get(key) for key in KEPT_KEYS
            ]


SENTENCEPIECE_OPTIONS = [
    {},
    {"byte_fallback": True, "remove_extra_whitespaces": False},
    {"normalization_rule_name": "identity", "add_dummy_prefix": False},
    {"normalization_rule_name": "nmt_nfkc_cf", "split_by_whitespace": False},
    {"user_defined_symbols": ("<mask>", "aaaa", "ﬁ", "--"), "control_symbols": ("<|end|>",)},
]


def check_against_sentencepiece(content, examples):
    theirs = sentencepiece.SentencePieceProcessor(model_proto=content)
    ours = registry.read_uploads({"a.model": content})
    again = reloaded(ours, "bpe-lab")

    @settings(max_examples=examples)
    @given(awkward, st.lists(st.integers(0, min(len(ours), 400) - 1), max_size=6))
    def check(text, ids):
        assert ours.encode(text) == again.encode(text) == theirs.encode(text)
        with_ends = theirs.encode(text, add_bos=theirs.bos_id() >= 0, add_eos=True)
        assert ours.encode(text, add_ends=True) == with_ends
        for some in (ids, with_ends):
            assert ours.decode(some) == again.decode(some) == theirs.decode(some)
        check_explanation(ours, text)

    check()


@pytest.mark.parametrize("options", SENTENCEPIECE_OPTIONS)
@pytest.mark.parametrize("kind", ["bpe", "unigram"])
def test_model_files_agree_with_sentencepiece(kind, options):
    check_against_sentencepiece(sentencepiece_model(model_type=kind, **options), 60)


def test_mistral_and_t5_agree_with_sentencepiece(data):
    check_against_sentencepiece((data / "families/mistral-7b.model").read_bytes(), 100)
    check_against_sentencepiece(from_hub("google-t5/t5-small", "spiece.model").read_bytes(), 100)


@pytest.mark.parametrize(
    ("options", "named"),
    [({"model_type": "word"}, "words"), ({"treat_whitespace_as_suffix": True}, "as_suffix")],
)
def test_a_model_file_with_a_rule_that_we_lack_is_refused(options, named):
    with pytest.raises(bpe.BPEError, match=named):
        registry.read_uploads({"a.model": sentencepiece_model(**options)})


def test_a_model_file_is_not_written_as_a_tokenizer_json_that_would_differ():
    with pytest.raises(bpe.BPEError, match="SentencePiece"):
        saved(registry.read_uploads({"a.model": sentencepiece_model()}), "huggingface")


def test_vocab_txt_cuts_words_as_the_hugging_face_course_does():
    tokenizer = registry.read_uploads(BERT_FILES)
    tokens = [tokenizer.token(id) for id in tokenizer.encode("Hugs bügs, mug", add_ends=True)]
    assert b" ".join(tokens) == b"[CLS] hug ##s b ##u ##gs , [UNK] [SEP]"
    explanation = tokenizer.explain("Hugs bügs")
    assert explanation.offsets == [(0, 3), (3, 4), (5, 6), (6, 8), (8, 10)]
    fitting = tokenizer.model.alternatives(explanation.events[0], 5)
    assert [(tokenizer.token(*ids), length) for ids, length in fitting] == [(b"hug", 3), (b"h", 1)]


@pytest.mark.parametrize(("extra", "tokens"), [(b"", 1), (b"H\n", 3)])
def test_vocab_txt_alone_says_whether_it_lower_cases(extra, tokens):
    with pytest.warns(UserWarning, match="'H'" if extra else "tokenizer_config.json"):
        tokenizer = registry.read_uploads({"vocab.txt": BERT_FILES["vocab.txt"] + extra})
    assert len(tokenizer.encode("Hug")) == tokens


def test_berts_vocab_txt_is_the_same_tokenizer_as_its_json(real):
    name = "google-bert/bert-base-uncased"
    from_hub(name, "tokenizer_config.json")
    tokenizer = bpe.load(from_hub(name, "vocab.txt"))
    text = "Naïve [MASK] tokenizers, 你好!"
    assert tokenizer.encode(text, add_ends=True) == real(name).encode(text, add_ends=True)
    assert (tokenizer.model, tokenizer.splits) == (real(name).model, real(name).splits)


def test_unigram_ranks_the_segmentations_of_a_word():
    rows = [["<unk>", 0], ["u", -2], ["n", -2.5], ["un", -3], ["nu", -1]]
    tokenizer = load({"model": {"type": "Unigram", "unk_id": 0, "vocab": rows}})
    first, _ = tokenizer.explain("unu").events
    assert tokenizer.model.alternatives(first, 5) == [((1, 4), -3), ((3, 1), -5), ((1, 2, 1), -6.5)]


@pytest.mark.parametrize("name", ["two-routes", "added-e-acute", "empty-token"])
def test_odd_vocabularies_agree_with_tokenizers_and_survive_saving(data, name):
    path = data / f"faults/{name}.json"
    ours, theirs = bpe.load(path), tokenizers.Tokenizer.from_file(str(path)).compile()
    for text in ("abc abcabc bc", "café é"):
        for copy in (ours, reloaded(ours, "bpe-lab"), reloaded(ours, "huggingface")):
            assert copy.encode(text) == list(theirs.encode(text).ids)


DOUBLINGS = [{"type": "Replace", "pattern": {"String": "a"}, "content": "aa"}] * 30
DOUBLING_NORMALISER = {"normalizer": {"type": "Sequence", "normalizers": DOUBLINGS}}


@pytest.mark.parametrize(
    ("stages", "text"),
    [
        (DOUBLING_NORMALISER, "a"),
        (DOUBLING_NORMALISER | {"added_tokens": [{"content": "<a>", "normalized": True}]}, "b"),
        ({"decoder": {"type": "Sequence", "decoders": DOUBLINGS}}, "a"),
    ],
)
def test_stages_cannot_blow_a_text_up(stages, text):
    model = {"type": "WordLevel", "vocab": {"?": 0, "a": 1}, "unk_token": "?"}
    tokenizer = load(stages | {"model": model})
    with pytest.raises(bpe.BPEError, match=str(limits.TEXT_GROWTH)):
        tokenizer.decode(tokenizer.encode(text))


@pytest.mark.parametrize("text", ["<unk>é", "é<unk>a", "<unk><unk>", "a<unk>", "<u"])
def test_the_unknown_tokens_text_falls_back_to_bytes_with_its_unknown_neighbours(text, tmp_path):
    pieces = [["<unk>", 0.0], ["a", -1.0], ["<", -2.0], ["u", -2.0]]
    pieces += [[f"<0x{byte:02X}>", -5.0] for byte in range(256)]
    model = {"type": "Unigram", "unk_id": 0, "vocab": pieces, "byte_fallback": True}
    (path := tmp_path / "tokenizer.json").write_text(json.dumps({"version": "1.0", "model": model}))
    ours, theirs = bpe.load(path), tokenizers.Tokenizer.from_file(str(path)).compile()
    assert ours.encode(text) == ours.explain(text).ids == list(theirs.encode(text).ids)
