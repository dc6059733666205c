"""The rules that transformers keeps in each tokenizer class, and not in a model's files.

A row says which older file the class reads, the settings that it has by default, and the stages
that transformers puts round that file's vocabulary, written as a tokenizer.json writes them.
"""

import re
from collections.abc import Callable
from typing import Literal, NamedTuple

from bpe.formats.tokenizers.json_stages import sequence
from bpe.formats.tokenizers.reading import Json

OlderFile = Literal["merges.txt", "vocab.txt", ".model"]


class ModelClass(NamedTuple):
    """One row of `CLASSES`."""

    names: str  # of the classes, and of the model types in a config.json that stand for them
    file: OlderFile
    stages: Callable[[Json], Json]  # from the settings
    defaults: Json
    processor: str = ""  # whose post-processor puts cls_token and sep_token round a text


def _gpt2(settings: Json) -> Json:
    """Give GPT-2's stages."""
    stage = {"type": "ByteLevel", "add_prefix_space": bool(settings.get("add_prefix_space"))}
    return {"pre_tokenizer": stage, "decoder": stage}


_QWEN_PATTERN = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n]*"
    r"|\s*[\r\n]+|\s+(?!\S)|\s+"
)


def _qwen(settings: Json) -> Json:
    stages = _gpt2(settings)
    split = {"type": "Split", "pattern": {"Regex": _QWEN_PATTERN}}
    to_bytes = stages["pre_tokenizer"] | {"use_regex": False}
    return stages | {"normalizer": {"type": "NFC"}} | sequence("pre_tokenizer", split, to_bytes)


def _bert(settings: Json) -> Json:
    return {
        "normalizer": {"type": "BertNormalizer"},
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "decoder": {"type": "WordPiece"},
    }


_METASPACE = {"type": "Metaspace", "replacement": "▁"}
_MARK_SPACES = {"type": "Replace", "pattern": {"String": " "}, "content": "▁"}
_UNMARK_SPACES = {"type": "Replace", "pattern": {"String": "▁"}, "content": " "}
_PIECES_TO_TEXT = (_UNMARK_SPACES, {"type": "ByteFallback"}, {"type": "Fuse"})


def _marked_words(settings: Json) -> Json:
    """Give the stages of T5 and XLM-R. `character_map` comes from the .model file."""
    table = {"type": "Precompiled", "precompiled_charsmap": settings["character_map"]}
    splits = sequence("pre_tokenizer", {"type": "WhitespaceSplit"}, _METASPACE)
    return {"normalizer": table, **splits, "decoder": _METASPACE}


def _llama(settings: Json) -> Json:
    """Give Llama's stages. The legacy way puts ▁ after each special token, too."""
    has_prefix = settings.get("add_prefix_space") is not False
    trim = [{"type": "Strip", "content": " ", "start": 1, "stop": 0}] if has_prefix else []
    stages = sequence("decoder", *_PIECES_TO_TEXT, *trim)
    if settings.get("legacy") is False:
        options = {"prepend_scheme": "first" if has_prefix else "never", "split": False}
        return stages | {"normalizer": None, "pre_tokenizer": _METASPACE | options}
    prepend = [{"type": "Prepend", "prepend": "▁"}] if has_prefix else []
    return stages | sequence("normalizer", *prepend, _MARK_SPACES) | {"pre_tokenizer": None}


def _gemma(settings: Json) -> Json:
    return {"normalizer": _MARK_SPACES} | sequence("decoder", *_PIECES_TO_TEXT)


def _tokens(**roles: str | Json) -> Json:
    return {f"{role}_token": token for role, token in roles.items()}


_END = "<|endoftext|>"
_GPT2 = _tokens(bos=_END, eos=_END, unk=_END) | {"add_prefix_space": False}
_QWEN = _tokens(eos=_END, unk=_END, pad=_END)
_PIECES = _tokens(bos="<s>", eos="</s>", unk="<unk>")
_LLAMA = _PIECES | {"add_bos_token": True}
_MASK = {"content": "<mask>", "lstrip": True}
_XLM_R = _PIECES | _tokens(sep="</s>", pad="<pad>", cls="<s>", mask=_MASK)
_ROBERTA = _XLM_R | {"add_prefix_space": False}
_UNCASED = {"do_lower_case": True, "strip_accents": None, "tokenize_chinese_chars": True}
_BERT = _tokens(unk="[UNK]", sep="[SEP]", pad="[PAD]", cls="[CLS]", mask="[MASK]") | _UNCASED
_MPNET = _XLM_R | _tokens(unk="[UNK]") | _UNCASED
_T5 = _tokens(eos="</s>", unk="<unk>", pad="<pad>") | {"extra_ids": 100, "add_eos_token": True}
_GEMMA = _tokens(bos="<bos>", eos="<eos>", unk="<unk>", pad="<pad>") | {"add_bos_token": True}
_BERTS = "distilbert electra mobilebert squeezebert convbert layoutlm lxmert ernie megatron-bert"

CLASSES = (
    GPT2 := ModelClass("gpt2 gpt_neo gptj opt", "merges.txt", _gpt2, _GPT2),
    WHISPER := ModelClass("whisper", "merges.txt", _gpt2, _GPT2),
    ROBERTA := ModelClass("roberta bart longformer led", "merges.txt", _gpt2, _ROBERTA, "Roberta"),
    ModelClass("qwen2 qwen2_moe qwen3 qwen3_moe", "merges.txt", _qwen, _QWEN),
    BERT := ModelClass(f"bert {_BERTS}", "vocab.txt", _bert, _BERT, "Bert"),
    ModelClass("mpnet", "vocab.txt", _bert, _MPNET, "Roberta"),
    T5 := ModelClass("t5 mt5", ".model", _marked_words, _T5),
    XLM_R := ModelClass("xlm-roberta", ".model", _marked_words, _XLM_R, "Roberta"),
    LLAMA := ModelClass("llama mistral mixtral", ".model", _llama, _LLAMA),
    GEMMA := ModelClass("gemma gemma2 gemma3 gemma3_text", ".model", _gemma, _GEMMA),
)


def class_called(name: str) -> ModelClass | None:
    """Find the row for a class or a model type.

    >>> class_called("XLMRobertaTokenizerFast") is class_called("xlm-roberta") is XLM_R
    True
    """
    return next((row for row in CLASSES if _key(name) in map(_key, row.names.split())), None)


def type_within(name: str) -> str:
    """Find the model type that a repository's name spells, or return "" if it spells none."""
    types = (word for row in CLASSES for word in row.names.split())
    spelled = (word for word in types if re.search(rf"(\b|distil){word}\b", name.lower()))
    return max(spelled, key=len, default="")


def _key(name: str) -> str:
    return re.sub(r"[-_]|tokenizer(fast)?$", "", name.lower())
