"""The rules that transformers keeps in each tokenizer class, and not in a model's files.

A row says which older file the class reads, the settings that it has by default, and the stages
that transformers puts round that file's vocabulary, written as a tokenizer.json writes them.
"""

import re
from collections.abc import Callable
from typing import Literal, NamedTuple

from bpe.formats.tokenizers.reading import Json

OlderFile = Literal["merges.txt", "vocab.txt", ".model"]


class ModelClass(NamedTuple):
    """One row of `CLASSES`."""

    names: str  # of the classes, and of the model types in a config.json that stand for them
    file: OlderFile
    stages: Callable[[Json], Json]  # from the settings
    defaults: Json
    processor: str = ""  # the post-processor that puts cls_token and sep_token round a text


def _sequence(key: str, *stages: Json) -> Json:
    return {"type": "Sequence", key: list(stages)}


def byte_level(settings: Json) -> Json:
    """Give GPT-2's stages."""
    stage = {"type": "ByteLevel", "add_prefix_space": bool(settings.get("add_prefix_space"))}
    return {"pre_tokenizer": stage, "decoder": stage}


_QWEN_PATTERN = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n]*"
    r"|\s*[\r\n]+|\s+(?!\S)|\s+"
)


def _qwen(settings: Json) -> Json:
    stages = byte_level(settings)
    split = {"type": "Split", "pattern": {"Regex": _QWEN_PATTERN}}
    to_bytes = stages["pre_tokenizer"] | {"use_regex": False}
    splits = _sequence("pretokenizers", split, to_bytes)
    return stages | {"normalizer": {"type": "NFC"}, "pre_tokenizer": splits}


def _bert(settings: Json) -> Json:
    normaliser = {
        "type": "BertNormalizer",
        "lowercase": settings["do_lower_case"],
        "strip_accents": settings["strip_accents"],
        "handle_chinese_chars": settings["tokenize_chinese_chars"],
    }
    split, decoder = {"type": "BertPreTokenizer"}, {"type": "WordPiece"}
    return {"normalizer": normaliser, "pre_tokenizer": split, "decoder": decoder}


_METASPACE = {"type": "Metaspace", "replacement": "▁"}
_MARK_SPACES = {"type": "Replace", "pattern": {"String": " "}, "content": "▁"}
_UNMARK_SPACES = {"type": "Replace", "pattern": {"String": "▁"}, "content": " "}
_PIECES_TO_TEXT = (_UNMARK_SPACES, {"type": "ByteFallback"}, {"type": "Fuse"})


def _marked_words(settings: Json) -> Json:
    """Give the stages of T5 and XLM-R. `character_map` comes from the .model file."""
    return {
        "normalizer": {"type": "Precompiled", "precompiled_charsmap": settings["character_map"]},
        "pre_tokenizer": _sequence("pretokenizers", {"type": "WhitespaceSplit"}, _METASPACE),
        "decoder": _METASPACE,
    }


def _llama(settings: Json) -> Json:
    """Give Llama's stages. The legacy way puts ▁ after each special token, too."""
    has_prefix = settings.get("add_prefix_space") is not False
    trim = [{"type": "Strip", "content": " ", "start": 1, "stop": 0}] if has_prefix else []
    stages = {"decoder": _sequence("decoders", *_PIECES_TO_TEXT, *trim)}
    if settings.get("legacy") is False:
        options = {"prepend_scheme": "first" if has_prefix else "never", "split": False}
        return stages | {"normalizer": None, "pre_tokenizer": _METASPACE | options}
    prepend = [{"type": "Prepend", "prepend": "▁"}] if has_prefix else []
    normalisers = _sequence("normalizers", *prepend, _MARK_SPACES)
    return stages | {"normalizer": normalisers, "pre_tokenizer": None}


def _gemma(settings: Json) -> Json:
    return {"normalizer": _MARK_SPACES, "decoder": _sequence("decoders", *_PIECES_TO_TEXT)}


def _tokens(**roles: str | Json) -> Json:
    return {f"{role}_token": token for role, token in roles.items()}


_END = "<|endoftext|>"
_GPT2 = _tokens(bos=_END, eos=_END, unk=_END) | {"add_prefix_space": False}
_LLAMA = _tokens(bos="<s>", eos="</s>", unk="<unk>")
_MASK = {"content": "<mask>", "lstrip": True}
_ROBERTA = _LLAMA | _tokens(sep="</s>", pad="<pad>", cls="<s>", mask=_MASK)
_UNCASED = {"do_lower_case": True, "strip_accents": None, "tokenize_chinese_chars": True}

GPT2 = ModelClass("gpt2 gpt_neo gptj opt", "merges.txt", byte_level, _GPT2)
WHISPER = ModelClass("whisper", "merges.txt", byte_level, _GPT2)
ROBERTA = ModelClass(
    "roberta bart longformer led",
    "merges.txt",
    byte_level,
    _ROBERTA | {"add_prefix_space": False},
    "RobertaProcessing",
)
QWEN = ModelClass(
    "qwen2 qwen2_moe qwen3 qwen3_moe", "merges.txt", _qwen, _tokens(eos=_END, unk=_END, pad=_END)
)
BERT = ModelClass(
    "bert distilbert electra mobilebert squeezebert convbert layoutlm lxmert ernie megatron-bert",
    "vocab.txt",
    _bert,
    _tokens(unk="[UNK]", sep="[SEP]", pad="[PAD]", cls="[CLS]", mask="[MASK]") | _UNCASED,
    "BertProcessing",
)
MPNET = ModelClass(
    "mpnet", "vocab.txt", _bert, _ROBERTA | _tokens(unk="[UNK]") | _UNCASED, "RobertaProcessing"
)
T5 = ModelClass(
    "t5 mt5",
    ".model",
    _marked_words,
    _tokens(eos="</s>", unk="<unk>", pad="<pad>") | {"extra_ids": 100, "add_eos_token": True},
)
XLM_R = ModelClass("xlm-roberta", ".model", _marked_words, _ROBERTA, "RobertaProcessing")
LLAMA = ModelClass("llama mistral mixtral", ".model", _llama, _LLAMA | {"add_bos_token": True})
GEMMA = ModelClass(
    "gemma gemma2 gemma3 gemma3_text",
    ".model",
    _gemma,
    _tokens(bos="<bos>", eos="<eos>", unk="<unk>", pad="<pad>") | {"add_bos_token": True},
)
CLASSES = (GPT2, WHISPER, ROBERTA, QWEN, BERT, MPNET, T5, XLM_R, LLAMA, GEMMA)


def class_called(name: str) -> ModelClass | None:
    """Find the row for a class or a model type.

    >>> class_called("XLMRobertaTokenizerFast") is class_called("xlm-roberta") is XLM_R
    True
    """
    return next((row for row in CLASSES if _key(name) in map(_key, row.names.split())), None)


def _key(name: str) -> str:
    return re.sub(r"[-_]|tokenizer(fast)?$", "", name.lower())
