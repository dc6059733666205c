"""A published model's settings, applied as transformers applies them.

transformers makes a tokenizer.json of an older file, by the rules of the model's class, and then
lets tokenizer_config.json change it. So do we, and the result is read as any tokenizer.json is.
Where transformers 4 and 5 disagree, a tokenizer.json is left as it is.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any, Self

from bpe.engine.tokenizer import Tokenizer
from bpe.errors import quoted
from bpe.formats.tokenizers import json_stages, reading, tokenizer_json
from bpe.formats.tokenizers.model_classes import LLAMA, WHISPER, ModelClass, OlderFile, class_called
from bpe.formats.tokenizers.reading import DamagedError, Json, TokenizerFile, expect, expect_id

# In the order in which transformers numbers those that a vocabulary lacks.
ROLES = tuple(f"{role}_token" for role in ("bos", "eos", "unk", "sep", "pad", "cls", "mask"))
# These classes have no rules: they take a tokenizer.json as it is.
PLAIN_CLASSES = ("PreTrainedTokenizerFast", "PreTrainedTokenizer", "TokenizersBackend")
# The settings that change an option of a tokenizer.json's stage, and that option's name there.
_OPTIONS = {
    ("pre_tokenizer", "ByteLevel"): {"add_prefix_space": "add_prefix_space"},
    ("normalizer", "BertNormalizer"): {
        "do_lower_case": "lowercase",
        "strip_accents": "strip_accents",
        "tokenize_chinese_chars": "handle_chinese_chars",
    },
}
# These change no id of ours, but transformers pads and truncates by them, so an export keeps them.
BATCH_SETTINGS = "model_max_length", "padding_side", "truncation_side"


class UnknownClassError(DamagedError):
    """An older file needs its model's class, and no file names that."""


@dataclass(frozen=True)
class ModelSettings:
    """The settings of a model's tokenizer. They are empty, and false, if it came without any."""

    values: Json = field(default_factory=dict)
    class_name: str = ""  # such as "BertTokenizer", or the model's type, such as "bert"
    added_ids: Json = field(default_factory=dict)  # from added_tokens.json, in older models

    @classmethod
    def beside(cls, source: TokenizerFile) -> Self:
        """Read the settings that go with a file."""
        values, model = _read(source, reading.SETTINGS), _read(source, reading.MODEL_SETTINGS)
        named = values.get("tokenizer_class") or model.get("tokenizer_class")
        name = expect(named or model.get("model_type") or "", str, "the tokenizer's class")
        if "added_tokens_decoder" in values:  # it has replaced the other two files
            return cls(values, name)
        names = _read(source, reading.TOKEN_NAMES)
        if extra := _listed(values) + _listed(names):
            names = names | {"additional_special_tokens": extra}
        return cls(values | names, name, _read(source, reading.ADDED_TOKENS))

    def __bool__(self) -> bool:
        """Say whether there are any settings."""
        return bool(self.values or self.class_name or self.added_ids)

    def with_defaults(self, defaults: Json) -> Self:
        """Fill in the settings that are not given."""
        return replace(self, values=defaults | self.values)

    @property
    def _complete(self) -> Json:
        """The settings, with those that the class has by default."""
        rules = class_called(self.class_name)
        return (rules.defaults if rules else {}) | self.values

    @property
    def roles(self) -> dict[str, str]:
        """The text of each special token that has a role, such as "unk_token"."""
        return {role: entry["content"] for role, entry in _roles(self._complete).items()}

    def model_class(self, file: OlderFile, evident: ModelClass | None) -> ModelClass:
        """Give the rules for an older file. `evident` is the class, if the files leave no doubt."""
        found = class_called(self.class_name) if self.class_name else evident
        if found and found.file == file:
            return found
        self.check_no_class()
        raise UnknownClassError(
            f"its ids depend on the model's class, which its settings do not name. Supply the "
            f"model's {reading.MODEL_SETTINGS} too, or its tokenizer.json"
        )

    def check_no_class(self) -> None:
        """Refuse a file that is no tokenizer.json, because the model's class has its own rules."""
        if self.class_name:
            raise DamagedError(
                f"its model's class, {quoted(self.class_name)}, has rules that are in none of "
                "these files. Supply the model's tokenizer.json: save_pretrained in transformers "
                "writes one"
            )

    def applied_to(self, document: Json) -> Json:
        """Change a tokenizer.json as both versions of transformers do."""
        values, changed = self._complete, dict(document)
        for (key, kind), options in () if self.class_name in PLAIN_CLASSES else _OPTIONS.items():
            stage = document.get(key)
            if isinstance(stage, dict) and stage.get("type") == kind:
                given = {option: values[name] for name, option in options.items() if name in values}
                changed[key] = stage | given
        # Given add_prefix_space, both rebuild Llama's stages, and only the legacy way differs.
        prefix, is_llama = values.get("add_prefix_space"), class_called(self.class_name) is LLAMA
        is_rebuilt = prefix is False or (prefix and values.get("legacy") is False)
        if is_llama and is_rebuilt and document["model"].get("byte_fallback"):
            changed |= LLAMA.stages(values)
        listed = reading.field(document, "added_tokens", list, [])
        return changed | {"added_tokens": list(self.added_tokens(listed).values())}

    def added_tokens(self, listed: Iterable[object] = ()) -> dict[str, Json]:
        """Add to a file's own list the tokens that the settings number, then those only named."""
        entries = {entry["content"]: entry for entry in map(_entry, listed)}
        named = [*_roles(self._complete).values(), *map(_entry, _listed(self.values))]
        specials = {entry["content"]: entry | {"special": True} for entry in named}
        for text in sorted(self.added_ids, key=lambda text: expect_id(self.added_ids[text])):
            entries.setdefault(text, specials.get(text, {"content": text, "normalized": True}))
        numbered = reading.field(self.values, "added_tokens_decoder", dict, {})
        for given in (_entry(numbered[id]) for id in sorted(numbered, key=expect_id)):
            earlier = entries.get(given["content"], {})
            entries[given["content"]] = earlier | {"normalized": not given.get("special")} | given
        return entries | {text: entry for text, entry in specials.items() if text not in entries}

    def changes(self, document: Json) -> bool:
        """Say whether the settings make a tokenizer.json give other ids."""
        changed = self.applied_to(document)
        adds_tokens = len(changed["added_tokens"]) > len(document.get("added_tokens") or [])
        return adds_tokens or json_stages.read_steps(changed) != json_stages.read_steps(document)

    def converted(self, rules: ModelClass, model: Json, added: Iterable[Json] = ()) -> Tokenizer:
        """Make a tokenizer of the vocabulary in an older file, and the tokens that this adds."""
        ids = dict(tokenizer_json.vocabulary_of(model))
        # A class that no file names may have other special tokens, so none is made up for it.
        lacking = [role for role, e in _roles(rules.defaults).items() if e["content"] not in ids]
        settings = self.with_defaults({k: v for k, v in rules.defaults.items() if k not in lacking})
        document = rules.stages(settings._complete) | {"model": model, "added_tokens": list(added)}
        document = settings.applied_to(document)
        ids |= {token.text: token.id for token in tokenizer_json.added_tokens(document, ids)}
        return settings.read(document | {"post_processor": _post_processor(rules, settings, ids)})

    def read(self, document: Json) -> Tokenizer:
        """Read a finished document, and keep each special token's role for export and for chat."""
        tokenizer = tokenizer_json.from_document(document)
        texts = {special.text for special in tokenizer.specials}
        roles = {role: text for role, text in self.roles.items() if text in texts}
        if self.values.get("split_special_tokens"):  # they are then read as plain text
            specials = tuple(replace(s, never=not s.always) for s in tokenizer.specials)
            tokenizer = replace(tokenizer, specials=specials)
        batches = {key: self.values[key] for key in BATCH_SETTINGS if key in self.values}
        kept = {name: given for name, given in (("roles", roles), ("batches", batches)) if given}
        return replace(tokenizer, extras={**tokenizer.extras, **kept})


def _post_processor(rules: ModelClass, settings: ModelSettings, ids: Json) -> Json | None:
    """Write the post-processor that adds a class's start and end tokens."""
    names, values = settings.roles, settings.values
    if rules.processor:
        if not names.keys() >= {"cls_token", "sep_token"}:
            return None
        ends = {end: [names[f"{end}_token"], ids[names[f"{end}_token"]]] for end in ("cls", "sep")}
        options = {"trim_offsets": True, "add_prefix_space": bool(values.get("add_prefix_space"))}
        return {"type": f"{rules.processor}Processing", **ends, **options}
    start = [names["bos_token"]] if values.get("add_bos_token") and "bos_token" in names else []
    end = [names["eos_token"]] if values.get("add_eos_token") and "eos_token" in names else []
    if rules is WHISPER:  # its start tokens say what it is to do with the sound
        timing = None if values.get("predict_timestamps") else "notimestamps"
        words = ("startoftranscript", values.get("language"), values.get("task"), timing)
        start, end = [f"<|{word}|>" for word in words if word], [names.get("eos_token", "")]
    if lacking := [name for name in (*start, *end) if name not in ids]:
        raise DamagedError(
            f"its settings put {quoted(lacking[0])} round a text, and it has no such token. "
            "Supply the model's tokenizer.json"
        )
    return json_stages.template(start, end, ids)


def _roles(values: Json) -> dict[str, Json]:
    """Collect the special tokens that have a role, such as bos_token or image_token."""
    extra = values.get("extra_special_tokens")
    named = dict.fromkeys(ROLES) | values | (extra if isinstance(extra, dict) else {})
    return {
        role: _entry(given)
        for role, given in named.items()
        if role.endswith("_token") and given and isinstance(given, str | dict)
    }


def _listed(values: Json) -> list[Any]:
    """List the special tokens that have no role. Each version of transformers has its own key."""
    lists = (values.get(f"{word}_special_tokens") for word in ("additional", "extra"))
    return [token for given in lists if isinstance(given, list) for token in given]


def _read(source: TokenizerFile, name: str) -> Json:
    file = source.find(name)
    try:
        if file and not file.first_line.startswith("{"):
            raise DamagedError("it is not a JSON object")
        return file.json if file else {}
    except DamagedError as error:
        raise DamagedError(f"the {name} beside it cannot be read, as {error}") from None


def _entry(given: object) -> Json:
    """Read a token that is given by its text alone, or as an object with options."""
    entry = given if isinstance(given, dict) else {"content": given}
    expect(entry.get("content"), str, "a token")
    return entry
