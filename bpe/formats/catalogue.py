"""Vocabularies known by name: what each name stands for, and where its files are kept."""

import hashlib
import json
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import quote, unquote

import platformdirs

from bpe import limits
from bpe.engine.pipeline.specials import Special
from bpe.engine.pipeline.splits import as_split
from bpe.engine.tokenizer import Tokenizer
from bpe.engine.work import Progress, effort, silent
from bpe.errors import BPEError, quoted
from bpe.formats import downloads, files, registry
from bpe.formats.downloads import DownloadError, OfflineError, Repository, UnreachableError
from bpe.formats.notes import note, noted
from bpe.formats.tokenizers import model_classes
from bpe.formats.tokenizers.model_settings import ModelSettings, UnknownClassError
from bpe.formats.tokenizers.reading import COMPANIONS, MODEL_SETTINGS, TOKENIZER_JSON, TokenizerFile

_OPENAI = "https://openaipublic.blob.core.windows.net/encodings"
_HUB_ID = re.compile(r"\w[\w.-]{0,95}/\w[\w.-]{0,95}(@\w[\w./-]{0,59})?", re.ASCII)
# The address of a model's page, of its list of files or of one of those files.
_HUB_ADDRESS = re.compile(
    r"(?i)(?:https?://)?(?:www\.)?(?:huggingface|hf)\.co/(?P<model>[\w.-]+(?:/[\w.-]+)??)"
    r"(?:/tree/(?P<tree>[^/?#]+)|/(?:blob|resolve|raw)/(?P<blob>[^/?#]+)/[^/?#]+)?/?(?:[?#].*)?"
)
_DATE = re.compile(r"(-16k)?(-\d{4}(-\d\d-\d\d)?)?$")  # as in gpt-4o-2024-08-06
# Empty files in a model's folder. A copy with neither was made by hand or by an earlier release.
_WHOLE = ".whole"  # the hub was asked for every file
_BORROWED = ".borrowed"  # the files came from the hub library's cache, while the hub was away


@dataclass(frozen=True)
class RankFile:
    """One of OpenAI's encodings: a published file of ranks, and what that file leaves out."""

    split: str  # which also names the file
    sha256: str
    specials: dict[str, int]


_CL100K_NAMES = ("<|endoftext|>", "<|fim_prefix|>", "<|fim_middle|>", "<|fim_suffix|>")
_CL100K = RankFile(
    "cl100k",
    "223921b76ee99bde995b7ff738513eef100fb51d18c93597a113bcffe865b2a7",
    {name: id for id, name in enumerate(_CL100K_NAMES, 100257)} | {"<|endofprompt|>": 100276},
)
_O200K = RankFile(
    "o200k",
    "446a9538cb6c348e3516120d7c08b09f57c36495e2acfffe59a5bf8b0cfb1a2d",
    {"<|endoftext|>": 199999, "<|endofprompt|>": 200018},
)
_HARMONY = {
    "<|startoftext|>": 199998,
    "<|return|>": 200002,
    "<|constrain|>": 200003,
    "<|channel|>": 200005,
    "<|start|>": 200006,
    "<|end|>": 200007,
    "<|message|>": 200008,
    "<|call|>": 200012,
}
# As in tiktoken, 200018 has two names: <|endofprompt|> and <|reserved_200018|>.
_RESERVED = {
    f"<|reserved_{id}|>": id for id in range(200000, 201088) if id not in _HARMONY.values()
}
RANK_FILES = {
    "cl100k_base": _CL100K,
    "o200k_base": _O200K,
    "o200k_harmony": replace(_O200K, specials=_O200K.specials | _HARMONY | _RESERVED),
}

# The vocabularies that `bpe-lab fetch` gets by default, with their titles.
NAMES = {"gpt2": "GPT-2", "cl100k_base": "GPT-4", "o200k_base": "GPT-4o"}
# One well-known model of each other family, for menus.
OTHER_FAMILIES = {"bert-base-uncased": "BERT", "t5-small": "T5", "xlm-roberta-base": "XLM-R"}
TITLES = NAMES | OTHER_FAMILIES

_OPENAI_MODELS = {
    "gpt2": "gpt-2 r50k_base",
    "cl100k_base": "gpt-3.5 gpt-3.5-turbo gpt-35-turbo gpt-4 gpt-4-turbo "
    "text-embedding-3-small text-embedding-3-large text-embedding-ada-002",
    "o200k_base": "gpt-4o gpt-4o-mini gpt-4.1 gpt-5 o1 o3 o4-mini",
    "o200k_harmony": "gpt-oss-20b gpt-oss-120b",
}
# Models from before the hub had owners, which books and courses still call by their short ids.
_SHORT_IDS = {
    "openai-community": "gpt2-medium gpt2-large gpt2-xl openai-gpt",
    "google-bert": "bert-base-uncased bert-base-cased bert-large-uncased bert-large-cased "
    "bert-base-multilingual-cased bert-base-multilingual-uncased bert-base-chinese "
    "bert-base-german-cased",
    "distilbert": "distilbert-base-uncased distilbert-base-cased distilgpt2 distilroberta-base "
    "distilbert-base-multilingual-cased distilbert-base-cased-distilled-squad "
    "distilbert-base-uncased-finetuned-sst-2-english",
    "FacebookAI": "roberta-base roberta-large xlm-roberta-base xlm-roberta-large",
    "google-t5": "t5-small t5-base t5-large t5-3b t5-11b",
    "albert": "albert-base-v1 albert-base-v2 albert-large-v2",
    "xlnet": "xlnet-base-cased xlnet-large-cased",
    "almanach": "camembert-base",
}
_ALIASES = {
    **{model: encoding for encoding, models in _OPENAI_MODELS.items() for model in models.split()},
    **{name: f"{owner}/{name}" for owner, names in _SHORT_IDS.items() for name in names.split()},
}
KINDS_OF_NAME = (
    "gpt2, gpt-4, gpt-4o, cl100k_base, o200k_base, a short id such as bert-base-uncased, "
    "or a Hugging Face id in the form owner/name"
)


def home() -> Path:
    """Give the folder in which downloaded vocabularies are kept."""
    return Path(os.environ.get("BPE_LAB_HOME") or platformdirs.user_cache_dir("bpe-lab"))


def full_name(name: str) -> str:
    """Turn a model's name, short id or address into the name under which its vocabulary is kept.

    >>> full_name("gpt-4"), full_name("t5-small@main"), full_name("owner/name")
    ('cl100k_base', 'google-t5/t5-small@main', 'owner/name')
    >>> full_name("https://huggingface.co/owner/name/tree/v2")
    'owner/name@v2'
    """
    if page := _HUB_ADDRESS.fullmatch(name.strip()):
        branch = unquote(page["tree"] or page["blob"] or "main")
        name = page["model"] + ("" if branch == "main" else f"@{branch}")
    model, at, revision = name.partition("@")
    return _ALIASES.get(_DATE.sub("", model.lower(), count=1), model) + at + revision


def is_address(name: str) -> bool:
    """Say whether this is the address of a model on huggingface.co."""
    return bool(_HUB_ADDRESS.fullmatch(name.strip()))


def is_name(name: str) -> bool:
    """Say whether this is a name that we know, or has the form of a Hugging Face id."""
    name = full_name(name)
    is_hub_id = bool(_HUB_ID.fullmatch(name)) and not re.search(r"\.\.|--", name)
    return name in NAMES or name in RANK_FILES or is_hub_id


def place(name: str) -> Path:
    """Give the file in which a vocabulary is kept, or would be."""
    if not is_name(name):
        raise BPEError(f"{quoted(name)} is not a vocabulary's name. Use {KINDS_OF_NAME}.")
    if known := RANK_FILES.get(full_name(name)):
        return home() / f"{known.split}_base.tiktoken"
    folder = _folder(name)
    tokenizer_json = folder.with_name(f"{folder.name}.json")
    if tokenizer_json.is_file() or not folder.is_dir():
        return tokenizer_json
    with files.on_disk("read", folder):
        older = registry.tokenizer_names(os.listdir(folder))
    return folder / older[0] if older else tokenizer_json


def address(name: str) -> str:
    """Give the address that a vocabulary is downloaded from."""
    if full_name(name) in RANK_FILES:
        return f"{os.environ.get('BPE_LAB_MIRROR') or _OPENAI}/{place(name).name}"
    return _repository(name).address()


def is_kept(name: str) -> bool:
    """Say whether a vocabulary has been downloaded."""
    return place(name).is_file()


def kept_names() -> list[str]:
    """List the vocabularies that have been downloaded, those with titles first."""
    titled = list(TITLES)
    stems = {path.name.removesuffix(".json") for path in home().glob("*--*")}
    others = {unquote(stem.replace("--", "/")) for stem in stems} - set(map(full_name, titled))
    return [name for name in [*titled, *sorted(others)] if is_name(name) and is_kept(name)]


def load(name: str, progress: Progress = silent) -> Tokenizer:
    """Read a vocabulary. The hub is asked only if the copy here is missing, or will not do."""
    if not is_kept(name) or (_folder(name) / _BORROWED).exists() or _lacks_class(name):
        fetch(name, progress)
    return read(name)


def read(name: str) -> Tokenizer:
    """Read a vocabulary that has been downloaded."""
    source = _open(name)
    if known := RANK_FILES.get(full_name(name)):
        if hashlib.sha256(source.data).hexdigest() != known.sha256:
            raise BPEError(
                f"{place(name)} is damaged or is another file: its SHA-256 checksum is wrong. "
                "Delete it and fetch it again."
            )
        ranks = registry.read(replace(source, split=as_split(known.split)))
        specials = tuple(Special(text, id) for text, id in known.specials.items())
        # Where two names share an id, the first is what it decodes to.
        tokens = sorted({s.id: s.text.encode() for s in reversed(specials)}.items())
        return replace(ranks, vocabulary={**ranks.vocabulary, **dict(tokens)}, specials=specials)
    if not _lacks_class(name):
        return registry.read(source)
    try:  # As transformers 4 does, take the class from the model's name.
        config = {"model_type": model_classes.type_within(full_name(name))}
        return registry.read(source.among({MODEL_SETTINGS: json.dumps(config).encode()}))
    except UnknownClassError:
        note(
            f"This copy of {name} lacks its {MODEL_SETTINGS}, so {quoted(source.name)} was read "
            f"alone. For the model's own ids, go online and run: bpe-lab fetch {name}"
        )
        return registry.read(source.among(dict.fromkeys(COMPANIONS)))


@effort(always=limits.MB)
def fetch(name: str, progress: Progress = silent) -> Path:
    """Download a vocabulary unless all of it is here already, check it, and keep it."""
    known = RANK_FILES.get(full_name(name))
    if is_kept(name) and (known or (_folder(name) / _WHOLE).exists()):
        return place(name)
    try:
        if known:
            downloads.from_address(address(name), known.sha256, place(name), progress)
        else:
            _keep(name, _repository(name).tokenizer_files(progress), _WHOLE)
    except DownloadError as error:
        is_offline = isinstance(error, OfflineError) and not (known or is_kept(name))
        if is_offline and (cached := _repository(name).cached_files()):
            _keep(name, cached, _BORROWED)
        if is_kept(name):
            note(
                f"The copy of {name} that is here may lack a file, such as its chat template. "
                f"The hub could not be asked: {error}."
            )
        elif isinstance(error, UnreachableError):
            advice = f"get {address(name)} on another machine and save it as {place(name)}"
            raise BPEError(f"Could not download {name}: {error}. Try again, or {advice}") from None
        else:
            raise BPEError(f"Could not download {name}: {error}.") from None
    return place(name)


def _open(name: str) -> TokenizerFile:
    return replace(registry.open_file(place(name), _folder(name)), in_folder=True)


def _lacks_class(name: str) -> bool:
    """Say whether a copy is of an older file, and was kept without what names its class."""
    if place(name).parent != _folder(name) or (_folder(name) / _WHOLE).exists():
        return False
    return not ModelSettings.beside(_open(name)).class_name


def _folder(name: str) -> Path:
    """Give the folder for a repository's files. Only its tokenizer.json is kept outside it."""
    model, at, revision = full_name(name).partition("@")
    return home() / (model.replace("/", "--") + at + quote(revision, safe=""))


def _repository(name: str) -> Repository:
    model, _, revision = full_name(name).partition("@")
    return Repository("openai-community/gpt2" if model == "gpt2" else model, revision or None)


def _keep(name: str, downloaded: Mapping[str, bytes], state: str) -> None:
    """Store a repository's files, if they load, with the file that says how complete they are."""
    best = registry.tokenizer_names(downloaded)[0]
    called = name if best == TOKENIZER_JSON else best
    noted(registry.read, TokenizerFile(called, downloaded[best], downloaded.get, in_folder=True))
    folder = _folder(name)
    path = folder.with_name(f"{folder.name}.json") if best == TOKENIZER_JSON else folder / best
    others = {folder / file: data for file, data in downloaded.items() if file != best}
    # Each is moved in only once all are written, and the one that `is_kept` looks for comes late.
    files.write(others | {path: downloaded[best], folder / state: b""})
