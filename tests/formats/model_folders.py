"""Small model folders, one for each class of transformers and each setting that changes ids.

The ids that transformers gives for them are stored in samples/tokenizer-classes.json. To record
them again, give this module two Pythons, with transformers 4 and 5 (and sentencepiece, protobuf):

    python -m tests.formats.model_folders PYTHON_4 PYTHON_5
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import bpe
from bpe.formats import registry
from bpe.formats.notes import noted
from tests.strategies import CORPUS

SAMPLES = Path(__file__).parents[1] / "samples"
RECORDED = SAMPLES / "tokenizer-classes.json"
TEXTS = [
    "",
    "The ferry left.",
    " the  other   crates ",
    "ferry\n\nwaited\r\n\tthere\n",
    "Café cafe\u0301 ﬁrst Ｔhe NAÏVE 你好 😀",
    "1234567 didn't DIDN'T\u00a0count\u200bthem\x04",
    "<s>the</s><s> ferry </s> left<unk>",
    "the <mask> ferry<mask>s <pad> [MASK] [mask][SEP]",
    "<|endoftext|>the<|endoftext|> ferry <|im_start|>user\n",
    "the <extra_id_0> ferry<extra_id_2>left <extra_id_99>",
    "<s>[INST] the ferry [/INST]left</s>",
    "<bos><start_of_turn>user\nthe<end_of_turn>\n\n<eos>",
    "a skiff, Skiffs and <tool>the <tool> ferry",
]


def _written(format, *specials, **options):
    tokenizer = bpe.train(CORPUS, 60, specials=specials, **options).tokenizer()
    return noted(registry.write, tokenizer, format).value


def _pieces(sample, name="tokenizer.model"):
    return {name: (SAMPLES / f"tokenizer-{sample}.model").read_bytes()}


def _vocab_txt(specials):
    letters = sorted(set(CORPUS + CORPUS.lower() + "NAÏVE") - set(" \r\n"))
    words = ["the", "The", "ferry", "crate", "cafe", "café", "", "left", "##ed", "wait"]
    lines = [*specials.split(), *letters, *(f"##{letter}" for letter in letters), *words]
    return {"vocab.txt": "\n".join(lines).encode() + b"\n"}


def _model(files, type=None, added=None, names=None, **settings):
    """Add config.json, added_tokens.json, special_tokens_map.json and tokenizer_config.json."""
    contents = {
        "config.json": type and {"model_type": type},
        "added_tokens.json": added,
        "special_tokens_map.json": names,
        "tokenizer_config.json": settings,
    }
    return files | {name: json.dumps(value).encode() for name, value in contents.items() if value}


def _as_json(files, type, **settings):
    tokenizer = registry.read_uploads(_model(files, type, **settings))
    return {"tokenizer.json": registry.write(tokenizer, "huggingface")["tokenizer.json"]}


def _numbered(first, *tokens):
    """Write the `added_tokens_decoder` of some settings. A token in brackets is special."""
    plain = dict.fromkeys(("lstrip", "rstrip", "single_word"), False)
    return {
        id: plain | {"content": text, "special": text[0] in "<[", "normalized": text[0] not in "<["}
        for id, text in enumerate(tokens, first)
    }


_WHISPERS = [f"<|{word}|>" for word in ("endoftext", "startoftranscript", "en", "notimestamps")]
GPT2, WHISPER = _written("gpt2", "<|endoftext|>"), _written("gpt2", *_WHISPERS)
ROBERTA = _written("gpt2", "<s>", "<pad>", "</s>", "<unk>", "<mask>")
BERT = _vocab_txt("[PAD] [UNK] [CLS] [SEP] [MASK]")
T5, XLM_R = _pieces("t5", "spiece.model"), _pieces("xlm-r", "sentencepiece.bpe.model")
LLAMA, GEMMA = _pieces("llama"), _pieces("gemma")
JSON = {"tokenizer.json": _written("huggingface", "<|endoftext|>")["tokenizer.json"]}
PLAIN = {"tokenizer_class": "PreTrainedTokenizerFast"}
AS_LLAMA = {"tokenizer_class": "LlamaTokenizer", "add_bos_token": True}

FOLDERS = {
    "gpt2": _model(GPT2, "gpt2"),
    "gpt2, prefix space": _model(GPT2, "gpt2", add_prefix_space=True),
    "gpt2, start token": _model(GPT2, "gpt2", add_bos_token=True),
    "gpt2, added tokens": _model(GPT2, "gpt2", {"skiff": 317}, {"pad_token": "<pad>"}),
    "gpt2, specials as text": _model(GPT2, "gpt2", split_special_tokens=True),
    "gpt2, a key twice": _model(GPT2, "gpt2")
    | {"tokenizer_config.json": b'{"add_prefix_space": false, "add_prefix_space": true}'},
    "gpt-neo": _model(GPT2, "gpt_neo"),
    "roberta": _model(ROBERTA, "roberta"),
    "roberta, prefix space": _model(ROBERTA, "roberta", add_prefix_space=True),
    "bart": _model(ROBERTA, tokenizer_class="BartTokenizer"),
    "longformer": _model(ROBERTA, "longformer"),
    "qwen2": _model(GPT2, "qwen2"),
    "qwen2, chat": _model(
        GPT2, "qwen2", added_tokens_decoder=_numbered(316, "<|endoftext|>", "<|im_start|>", "skiff")
    ),
    "whisper": _model(WHISPER, "whisper", additional_special_tokens=_WHISPERS),
    "bert": _model(BERT, "bert"),
    "bert, cased": _model(BERT, "bert", do_lower_case=False),
    "bert, accents": _model(BERT, "bert", strip_accents=False, tokenize_chinese_chars=False),
    "bert, added tokens": _model(BERT, "bert", additional_special_tokens=["<tool>"]),
    "distilbert": _model(BERT, "distilbert"),
    "electra": _model(BERT, tokenizer_class="ElectraTokenizer"),
    "mobilebert": _model(BERT, "mobilebert"),
    "mpnet": _model(_vocab_txt("<s> <pad> </s> <unk> [UNK] <mask>"), "mpnet"),
    "t5": _model(T5, "t5"),
    "t5, few gaps": _model(T5, tokenizer_class="T5Tokenizer", extra_ids=3),
    "t5, not legacy": _model(T5, "t5", legacy=False),
    "xlm-r": _model(XLM_R, "xlm-roberta"),
    "llama": _model(LLAMA, **AS_LLAMA),
    "llama, legacy": _model(LLAMA, **AS_LLAMA, legacy=True),
    "llama, no prefix": _model(LLAMA, **AS_LLAMA, add_prefix_space=False),
    "mistral": _model(
        LLAMA,
        "llama",
        tokenizer_class="LlamaTokenizer",
        legacy=False,
        add_bos_token=True,
        add_eos_token=True,
        added_tokens_decoder=_numbered(0, "<unk>", "<s>", "</s>", "[INST]", "[/INST]"),
    ),
    "gemma": _model(GEMMA, "gemma", add_bos_token=True),
    "gemma, chat": _model(
        GEMMA,
        tokenizer_class="GemmaTokenizer",
        add_bos_token=True,
        additional_special_tokens=["<start_of_turn>", "<end_of_turn>"],
    ),
    "json, prefix space": _model(JSON, "gpt2", add_prefix_space=True),
    "json, added tokens": _model(JSON, **PLAIN, added_tokens_decoder=_numbered(317, "skiff")),
    "json, new roles": _model(JSON, **PLAIN, pad_token="<pad>", bos_token="<s>"),
    "json, start token": _model(JSON, **PLAIN, bos_token="<|endoftext|>", add_bos_token=True),
    "gpt2 json, start token": _model(JSON, "gpt2", add_bos_token=True),
    "qwen2 json": _model(_as_json(GPT2, "qwen2"), "qwen2", pad_token="<pad>"),
    "roberta json": _model(_as_json(ROBERTA, "roberta"), "roberta", add_prefix_space=True),
    "bert json, cased": _model(_as_json(BERT, "bert"), "bert", do_lower_case=False),
    "bert json, silent settings": _model(_as_json(BERT, "bert", do_lower_case=False), "bert"),
    "t5 json": _model(_as_json(T5, "t5"), "t5"),
    "xlm-r json": _model(_as_json(XLM_R, "xlm-roberta"), "xlm-roberta"),
    "llama json": _model(_as_json(LLAMA, "llama"), **AS_LLAMA, legacy=False),
    "gemma json": _model(_as_json(GEMMA, "gemma"), "gemma", add_bos_token=True),
}


def write_folder(files, folder):
    folder.mkdir(parents=True, exist_ok=True)
    for name, data in files.items():
        (folder / name).write_bytes(data)
    return folder


_ENCODE = """
import json, sys, transformers
folders, texts = json.load(sys.stdin)
def ids(folder):
    try:
        return transformers.AutoTokenizer.from_pretrained(folder)(texts)["input_ids"]
    except Exception as error:
        print(folder, repr(error)[:200], file=sys.stderr)
        return [None] * len(texts)
print(json.dumps([ids(folder) for folder in folders]))
"""


def ids_from(python, folders, texts):
    """Ask a Python that has transformers for each folder's ids of each text."""
    request = json.dumps([list(map(str, folders)), texts])
    return json.loads(subprocess.check_output([python, "-c", _ENCODE], input=request, text=True))


def record(pythons):
    """Store the ids on which the versions agree, and null where they do not."""
    with tempfile.TemporaryDirectory() as root:
        folders = [write_folder(f, Path(root, str(n))) for n, f in enumerate(FOLDERS.values())]
        first, second = (ids_from(python, folders, TEXTS) for python in pythons)
    lines = []
    for name, old, new in zip(FOLDERS, first, second, strict=True):
        agreed = [a if a == b else None for a, b in zip(old, new, strict=True)]
        lines.append(f'"{name}": {json.dumps(agreed, separators=(",", ":"))}')
    RECORDED.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    record(sys.argv[1:])
