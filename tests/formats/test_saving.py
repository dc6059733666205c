"""Whatever is saved loads again with the same ids, or else saving was refused or gave a warning."""

import json
import tempfile
import warnings
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import bpe
from bpe.formats import registry
from bpe.formats.notes import noted
from tests.formats.families import awkward, character_map, load, pipelines, saved, their_tokenizer
from tests.strategies import CORPUS, NMT, options, texts

SAMPLES = Path(__file__).parents[1] / "samples"
NAMES = st.sampled_from(["out/", "a.json", "a.txt", "merges.txt", "a.b.vocab.json", "a.model"])
corpora = texts | st.lists(st.sampled_from([*"Ġ#{ \n,1", "[UNK]", "##a", "</w>", "ab"])).map(
    "".join
)


@st.composite
def any_tokenizer(draw):
    kind, corpus = draw(st.integers(0, 5)), draw(corpora)
    if kind == 0:
        return load(draw(pipelines())), corpus
    if kind == 1:
        unknown = draw(st.sampled_from(["<unk>", "[UNK]", None]))
        end, lowercase = draw(st.sampled_from(["<eos>", None])), draw(st.booleans())
        return bpe.train_words(corpus, unknown=unknown, end=end, lowercase=lowercase), corpus
    chosen = draw(options())
    if kind == 2:
        chosen |= NMT
    elif kind > 3:
        chosen |= {"alphabet": "bytes", "end_of_word": None, "attach_end": False}
    return bpe.train(corpus, 20, **chosen).tokenizer(), corpus


def save_with_warnings(tokenizer, path, format):
    with warnings.catch_warnings(record=True, action="always") as caught:
        paths = bpe.save(tokenizer, path, format)
    return paths, [str(warning.message) for warning in caught]


# These say what another tool will do, or what must be given again, and so excuse no other id here.
NO_EXCUSE = (
    "minbpe's load",
    "subword-nmt splits",
    "Text that the",
    "tokenizers gives",
    "Unlike 0.x",
    "These files do not tell",
    "Other tools",
)


@pytest.mark.filterwarnings("ignore::UserWarning")
@settings(max_examples=60)
@given(any_tokenizer(), NAMES, awkward)
def test_what_is_saved_loads_with_the_same_ids(made, name, text):
    tokenizer, corpus = made
    for format in registry.WRITABLE:
        with tempfile.TemporaryDirectory() as folder:
            try:
                paths, said = save_with_warnings(tokenizer, f"{folder}/{name}", format)
            except bpe.BPEError as error:
                assert format != "bpe-lab"
                assert format in str(error)
                assert not list(Path(folder).iterdir())
                continue
            paths = [path for path in paths if path.name != "tokenizer_config.json"]
            copies = [bpe.load(path, tokenizer.pretokenizer.only_split) for path in paths]
            excuses = [s for s in said if not s.startswith(NO_EXCUSE) and "the split" not in s]
            for sample in () if excuses else (corpus, text):
                ids = tokenizer.encode(sample, add_ends=True)
                assert [copy.encode(sample, add_ends=True) for copy in copies] == [ids] * len(paths)
                if format == "huggingface" and tokenizer.family != "Unigram":
                    theirs = their_tokenizer(json.loads(paths[0].read_bytes()))
                    assert not theirs or list(theirs.encode(sample).ids) == ids


def test_robertas_start_and_end_tokens_are_kept_or_warned_of():
    document = json.loads(saved(bpe.train("", specials=["<s>", "</s>"]).tokenizer(), "huggingface"))
    options = {"trim_offsets": True, "add_prefix_space": False}
    ends = {"type": "RobertaProcessing", "cls": ["<s>", 256], "sep": ["</s>", 257], **options}
    roberta = load(document | {"post_processor": ends})
    theirs = their_tokenizer(json.loads(saved(roberta, "huggingface")))
    assert list(theirs.encode("a").ids) == [256, 97, 257]
    [warning] = noted(saved, roberta, "base64").notes
    assert ["<s>" in warning, "</s>" in warning] == [True, True]


def test_a_special_token_that_tokenizers_would_decode_wrongly_is_named():
    tokenizer = bpe.train("", specials=["<|é|>", "<|你|>"]).tokenizer()
    export = noted(saved, tokenizer, "huggingface")
    theirs = their_tokenizer(json.loads(export.value))
    assert theirs.decode([256, 257], skip_special_tokens=False) == "<|\ufffd|><|你|>"
    assert ["'<|é|>'" in warning for warning in export.notes] == [True]


@pytest.mark.parametrize(
    ("format", "options", "warning"),
    [("minbpe", {"split": "gpt2"}, "compiled_pattern"), ("subword-nmt", NMT, "tabs")],
)
def test_a_tool_that_splits_otherwise_is_warned_of(tmp_path, format, options, warning):
    _, said = save_with_warnings(bpe.train(CORPUS, 9, **options).tokenizer(), tmp_path, format)
    assert any(warning in line for line in said)


@pytest.mark.filterwarnings("error")
def test_a_word_list_with_berts_unknown_token_loads_back(tmp_path):
    words = bpe.train_words("the cat [CLS]", unknown="[UNK]")
    assert bpe.load(*bpe.save(words, tmp_path / "vocab.txt", "words")) == words


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("merges", [1, 5])
def test_codes_that_hold_gpt2s_space_load_back(tmp_path, merges):
    tokenizer = bpe.train("Ġab Ġab", merges, **NMT).tokenizer()
    loaded = bpe.load(*bpe.save(tokenizer, tmp_path, "subword-nmt"))
    assert loaded.token(loaded.encode("Ġab")[0]) == tokenizer.token(tokenizer.encode("Ġab")[0])


@pytest.mark.parametrize("format", ["gpt2", "base64"])
def test_a_partners_name_never_lands_on_an_unrelated_file(tmp_path, format):
    (tmp_path / "notes.txt").write_text("mine")
    tokenizer = bpe.train(CORPUS, 9).tokenizer()
    for name in ("notes.txt.vocab.json", "a.json"):
        for path in bpe.save(tokenizer, tmp_path / name, format):
            assert bpe.load(path) == tokenizer
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_a_file_that_would_be_taken_for_another_format_is_not_written(tmp_path):
    with pytest.raises(bpe.BPEError, match="WordPiece"):
        bpe.save(bpe.train_words("##ing", unknown="[UNK]"), tmp_path / "vocab.txt", "words")


def test_two_names_for_one_id_are_kept_or_warned_of():
    tokenizer = bpe.train("", specials=["<a>"]).tokenizer()
    (first,) = tokenizer.specials
    tokenizer = replace(tokenizer, specials=(first, replace(first, text="<b>")))
    assert load(json.loads(saved(tokenizer, "bpe-lab"))).encode("<a><b>") == [256, 256]
    assert "'<b>' (256)" in noted(saved, tokenizer, "huggingface").notes[0]


@pytest.mark.parametrize(
    ("family", "text", "ids", "decoded"),
    [
        # Hugs → hug ##s; the accent goes; the comma is split off; m has no token.
        ("wordpiece", "Hugs büg, mug", [1, 3, 7, 4, 5, 6, 8, 0, 2], "[CLS] hugs bug, [UNK] [SEP]"),
        # ▁ + un (-1 - 3) beats ▁ + u + n (-1 - 2 - 2.5); NFKC turns ｕ into u; ? is unknown.
        ("unigram", "un ｕ?", [2, 5, 2, 3, 0, 1], "un u<unk></s>"),
        # ▁ + a merges first, then ▁a + b; é is spelled in its two bytes.
        ("bpe", "ab é", [0, 5, 1, 6, 7], "<s> ab é"),
    ],
)
def test_the_frozen_version_2_files_still_open(family, text, ids, decoded):
    tokenizer = bpe.load(SAMPLES / f"tokenizer-v2-{family}.json")
    assert (tokenizer.encode(text, add_ends=True), tokenizer.decode(ids)) == (ids, decoded)


def test_every_released_kind_of_stage_keeps_its_name_and_fields():
    """A stage is saved under the names in its class, so renaming one would lock users' files."""
    released = {
        "normalisers": [
            {"kind": "normal-form", "form": "NFC"},
            {"kind": "lowercase", "final_sigma": True},
            {"kind": "strip", "left": False, "right": False},
            {"kind": "prepend", "prefix": "_", "unless_present": True, "only_at_start": True},
            {"kind": "replace", "old": "a", "new": "b"},
            {"kind": "replace-pattern", "pattern": "a+", "new": "b"},
            {"kind": "character-rule", "name": "marks"},
            {"kind": "character-map", "table": character_map(), "by_grapheme": True}
            | {"protected": ["a"]},
        ],
        "splits": [
            {"kind": "separator", "pattern": "a", "behaviour": "Removed", "invert": True}
            | {"on_stand_ins": True}
        ],
        "decoders": [
            {"kind": "sentencepieces", "silent_ids": [1], "byte_ids": [2], "unknown_id": 3}
            | {"unknown_text": "?", "leading_spaces": "kept"},
            {"kind": "join", "separator": " "},
            {"kind": "suffixes", "suffix": "_"},
            {"kind": "continuations", "prefix": "##", "cleanup": True},
            {"kind": "speech-frames", "blank": "_", "space": "|", "cleanup": True},
            {"kind": "space-marks", "mark": "_", "drop_first": True},
            {"kind": "byte-fallback"},
            {"kind": "replace-in-tokens"}
            | {"replacement": {"kind": "replace", "old": "a", "new": "b"}},
            {"kind": "trim", "character": " ", "start": 1, "end": 2},
        ],
    }
    plain = json.loads(saved(bpe.train("", 0).tokenizer(), "bpe-lab"))
    for stages in (released, {"decoders": [{"kind": "word-ends", "marker": "_", "ids": [1]}]}):
        assert json.loads(saved(load(plain | stages), "bpe-lab")) == plain | stages


def test_the_frozen_version_3_file_still_opens_with_its_named_template():
    tokenizer, messages = (
        bpe.load(SAMPLES / "tokenizer-v3.json"),
        [{"role": "user", "content": "ab"}],
    )
    assert tokenizer.tokenize(tokenizer.chat(messages)) == ["<s>", "ab"]
    assert tokenizer.chat(messages, tools=[{"name": "b"}]) == "<s>bab"


def test_an_export_keeps_the_length_at_which_transformers_truncates(tmp_path):
    _, settings = bpe.save(bpe.train("low low", 1).tokenizer(), tmp_path / "old", "huggingface")
    batches = {"model_max_length": 512, "padding_side": "left"}
    settings.write_text(json.dumps(json.loads(settings.read_text()) | batches))
    longer = bpe.train("new new", 1, base=bpe.load(tmp_path / "old")).tokenizer()
    _, settings = bpe.save(longer, tmp_path / "new", "huggingface")
    assert batches.items() <= json.loads(settings.read_text()).items()
