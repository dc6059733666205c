"""Small tokenizers of every family, made for the tests, and strategies for more."""

import base64
import io
import json
from collections import Counter
from functools import cache
from pathlib import Path

import sentencepiece
import tokenizers
from hypothesis import strategies as st

import bpe
from bpe.engine.pipeline.text import to_stand_ins
from bpe.formats import registry
from bpe.formats.tokenizers import sentencepiece as model_files
from tests.needs import missing
from tests.strategies import CORPUS, FRAGMENTS

AWKWARD = [
    *FRAGMENTS,
    *"▁ﬁ²½İΣςßÅ-#,;$+\u200b\u200d\u00ad\ufeff\ufffd\u3000\u0323ｶﾞㄱㅏ한كिक",
    *["ferry", " crates", "The ", "-----", "##", "</s>", "[UNK]", "<unk>", "<0x41>", " n't", "🇫🇷"],
]
awkward = st.lists(st.sampled_from(AWKWARD), max_size=20).map("".join)

_BERT_TOKENS = "[PAD] [UNK] [CLS] [SEP] [MASK] hug h b p ##u ##g ##s ##gs ##n , e ##e 你"
BERT_FILES = {
    "vocab.txt": _BERT_TOKENS.replace(" ", "\n").encode() + b"\n",
    "tokenizer_config.json": b'{"do_lower_case": true}\n',
}


@cache
def sentencepiece_model(**options):
    """A .model file, trained by SentencePiece itself."""
    file = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(CORPUS.splitlines()),
        model_writer=file,
        vocab_size=350 if options.get("byte_fallback") else 90,
        hard_vocab_limit=False,
        minloglevel=2,
        num_threads=1,
        **options,
    )
    return file.getvalue()


def from_hub(repository, file):
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(repository, file))
    except OSError:
        missing(f"the model hub did not serve {repository}")


def load(document):
    return registry.read_uploads({"tokenizer.json": json.dumps(document).encode()})


def saved(tokenizer, format):
    return next(iter(registry.write(tokenizer, format).values()))


def bpe_model(byte_level=False, prefix="", suffix="", fallback=False, **options):
    """A BPE model with our merges, named as a tokenizer.json names them."""
    words = Counter(f"▁{word}" if n % 2 else word for n, word in enumerate(CORPUS.split()))
    unit = "bytes" if byte_level else "characters"
    trace = bpe.train(words, 40, alphabet=unit, end_of_word=suffix or None, attach_end=bool(suffix))
    tokenizer, name = trace.tokenizer(), to_stand_ins if byte_level else bytes.decode
    names = ["<unk>", *(name(tokenizer.token(id)) for id in range(len(tokenizer)))]
    merges = [[name(step.left), prefix + name(step.right)] for step in trace.steps]
    if prefix:
        names += [prefix + found for found in names[1:]]
        merges += [[prefix + left, right] for left, right in merges]
    if fallback:
        names += [f"<0x{byte:02X}>" for byte in range(256)]
    return {
        "type": "BPE",
        "vocab": {found: id for id, found in enumerate(dict.fromkeys(names))},
        "merges": merges,
        "unk_token": "<unk>",
        "continuing_subword_prefix": prefix or None,
        "end_of_word_suffix": suffix or None,
        "byte_fallback": fallback,
        **options,
    }


@cache
def models():
    plain, fallback = bpe_model()["vocab"], bpe_model(fallback=True)["vocab"]
    pieces = {"type": "WordPiece", "unk_token": "<unk>", "continuing_subword_prefix": "##"}

    def unigram(names, **options):
        scores = [[name, -1.25 - (id * 7 % 11) / 3] for id, name in enumerate(names)]
        return {"type": "Unigram", "unk_id": 0, "vocab": scores, **options}

    return [
        bpe_model(),
        bpe_model(fuse_unk=True),
        bpe_model(unk_token=None, ignore_merges=True),
        bpe_model(fallback=True, fuse_unk=True),
        bpe_model(suffix="</w>"),
        bpe_model(prefix="##", suffix="</w>"),
        pieces | {"vocab": bpe_model(prefix="##")["vocab"], "max_input_chars_per_word": 12},
        unigram(plain),
        unigram(fallback, byte_fallback=True),
        {"type": "WordLevel", "vocab": plain, "unk_token": "<unk>"},
    ]


@cache
def character_map():
    proto = model_files._parse(sentencepiece_model(model_type="bpe"))
    return base64.b64encode(proto.normaliser.precompiled_charsmap).decode()


def entry(kind, **options):
    values = {k: v if isinstance(v, st.SearchStrategy) else st.just(v) for k, v in options.items()}
    return st.fixed_dictionaries({"type": st.just(kind), **values})


def plain(*kinds):
    return st.sampled_from(kinds).map(lambda kind: {"type": kind})


yes_or_no = st.booleans()
behaviours = st.sampled_from(
    ["Removed", "Isolated", "MergedWithPrevious", "MergedWithNext", "Contiguous"]
)
patterns = st.sampled_from(
    [{"String": " "}, {"String": "ab"}, {"Regex": " {2,}"}, {"Regex": r"\p{N}|[.!]+"}]
)
schemes = st.sampled_from(["always", "first", "never"])
normalisers = st.one_of(
    plain("NFC", "NFD", "NFKC", "NFKD", "Lowercase", "StripAccents", "Nmt"),
    entry("Strip", strip_left=yes_or_no, strip_right=yes_or_no),
    entry("Prepend", prepend="▁"),
    entry("Replace", pattern=patterns, content=st.sampled_from(["▁", " ", "xy"])),
    entry("Precompiled", precompiled_charsmap=st.builds(character_map)),
    entry(
        "BertNormalizer",
        clean_text=yes_or_no,
        handle_chinese_chars=yes_or_no,
        strip_accents=st.none() | yes_or_no,
        lowercase=yes_or_no,
    ),
)
splits = st.one_of(
    plain("Whitespace", "WhitespaceSplit", "BertPreTokenizer"),
    entry("Split", pattern=patterns, behavior=behaviours, invert=yes_or_no),
    entry("Punctuation", behavior=behaviours),
    entry("Digits", individual_digits=yes_or_no),
    entry("CharDelimiterSplit", delimiter="a"),
    entry("FixedLength", length=3),
)
metaspace = entry("Metaspace", replacement="▁", prepend_scheme=schemes, split=yes_or_no)
decoders = st.one_of(
    plain("Fuse", "ByteFallback"),
    entry("WordPiece", prefix="##", cleanup=yes_or_no),
    entry("BPEDecoder", suffix="</w>"),
    entry("Metaspace", replacement="▁", prepend_scheme=schemes),
    entry("Replace", pattern={"String": "▁"}, content=" "),
    entry("CTC", pad_token="<unk>", word_delimiter_token="▁", cleanup=yes_or_no),
    entry("Strip", content=" ", start=1, stop=0),
)
added_tokens = st.lists(
    st.fixed_dictionaries(
        {"id": st.just(0), "content": st.sampled_from(["<s>", "<mask>", "AZ"])}
        | dict.fromkeys(("single_word", "lstrip", "rstrip", "special"), yes_or_no)
        | {"normalized": st.just(False)}
    ),
    max_size=2,
    unique_by=lambda token: token["content"],
)


@st.composite
def pipelines(draw):
    """A tokenizer.json with stages chosen at random."""

    def sequence(key, stages):
        return {"type": "Sequence", key: stages} if stages else None

    stages = draw(st.lists(splits, max_size=2))
    decoder = sequence("decoders", draw(st.lists(decoders, max_size=3)))
    if draw(st.integers(0, 4)):
        model = draw(st.sampled_from(models()))
        stages += draw(st.lists(metaspace, max_size=1))
    else:
        model = bpe_model(byte_level=True, ignore_merges=draw(yes_or_no))
        options = {"add_prefix_space": yes_or_no, "use_regex": yes_or_no, "trim_offsets": True}
        decoder = draw(entry("ByteLevel", **options))
        stages += [decoder, *draw(st.lists(splits, max_size=1))]
    added, changes = draw(added_tokens), draw(st.lists(normalisers, max_size=3))
    if len(stages) > 1 and stages[-1].get("prepend_scheme") == "first":
        changes = []  # refused by name
    for id, token in enumerate(added, len(model["vocab"])):
        token["id"] = id
    ends = {"type": "BertProcessing", "cls": ["<unk>", 0], "sep": ["<unk>", 0]}
    return {
        "version": "1.0",
        "added_tokens": added,
        "normalizer": sequence("normalizers", changes),
        "pre_tokenizer": sequence("pretokenizers", stages),
        "post_processor": draw(st.sampled_from([None, ends])),
        "decoder": decoder,
        "model": model,
    }


def their_tokenizer(document):
    """The document as `tokenizers` loads it, or None for the shapes that its 1.0 has dropped."""
    try:
        loaded = tokenizers.Tokenizer.from_str(json.dumps(document))
        return loaded.compile() if hasattr(loaded, "compile") else loaded
    except ValueError:
        return None
