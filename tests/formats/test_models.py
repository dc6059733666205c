"""A model's folder gives the ids of transformers, and our export is such a folder."""

import json
from dataclasses import replace

import pytest

import bpe
from bpe.chat.template import ChatTemplate
from bpe.formats import registry
from bpe.formats.notes import noted
from tests.command import succeeds
from tests.formats.families import from_hub, their_tokenizer
from tests.formats.model_folders import FOLDERS, RECORDED, TEXTS, write_folder
from tests.strategies import CORPUS, NMT

EXPECTED = json.loads(RECORDED.read_text())


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", FOLDERS)
def test_a_folder_an_upload_and_their_copies_give_the_ids_of_transformers(name, tmp_path):
    tokenizer = bpe.load(write_folder(FOLDERS[name], tmp_path))
    copies = [tokenizer, registry.read_uploads(FOLDERS[name])]
    for format in ["bpe-lab"] if "as text" in name else ["bpe-lab", "huggingface"]:
        copies.append(registry.read_uploads(noted(registry.write, tokenizer, format).value))
    agreed = [(t, ids) for t, ids in zip(TEXTS, EXPECTED[name], strict=True) if ids is not None]
    assert agreed
    for text, ids in agreed:
        assert [copy.encode(text, add_ends=True) for copy in copies] == [ids] * len(copies), text


def test_the_outside_models_give_the_ids_of_transformers(data):
    for case in json.loads((data / "models/expected.json").read_text())["cases"]:
        tokenizer = bpe.load(data / "models" / case["folder"])
        if "encode" in case:
            assert tokenizer.encode(case["encode"], add_ends=True) == case["ids_with_ends"]
            continue
        switches = case["chat"].get("chat_template_kwargs", {})
        text = tokenizer.chat(case["chat"]["messages"], **switches)
        assert text == case["text"] if "text" in case else tokenizer.encode(text) == case["ids"]


@pytest.mark.parametrize(
    ("repository", "names", "text", "ids"),
    [
        ("xlm-roberta-base", ["sentencepiece.bpe.model"], "Hello world", [0, 35378, 8999, 2]),
        ("roberta-base", ["merges.txt", "vocab.json"], "Hello world", [0, 31414, 232, 2]),
    ],
)
def test_a_published_model_needs_no_tokenizer_json(repository, names, text, ids):
    paths = {n: from_hub(f"FacebookAI/{repository}", n) for n in (*names, "config.json")}
    tokenizer = registry.read_uploads({name: path.read_bytes() for name, path in paths.items()})
    assert tokenizer.encode(text, add_ends=True) == ids


@pytest.mark.parametrize(
    ("name", "file"), [("json, prefix space", "tokenizer.json"), ("t5", "spiece.model")]
)
def test_a_single_file_gives_its_own_tools_ids_and_points_to_the_folder(name, file, tmp_path):
    write_folder(FOLDERS[name], tmp_path)
    with pytest.warns(UserWarning, match="folder"):
        alone = bpe.load(tmp_path / file)
    assert alone == registry.read_uploads({file: FOLDERS[name][file]}) != bpe.load(tmp_path)


def test_an_export_names_the_roles_and_the_template(tmp_path):
    tokenizer = bpe.train(CORPUS, 9).tokenizer().with_roles("<s>", "</s>", "<pad>")
    tokenizer = replace(tokenizer, chat_template=ChatTemplate("{{ messages[0].content }}"))
    file, settings = bpe.save(tokenizer, tmp_path / "model", "huggingface")
    expected = {"bos_token": "<s>", "eos_token": "</s>", "pad_token": "<pad>"}
    expected |= {"chat_template": "{{ messages[0].content }}"}
    assert json.loads(settings.read_bytes()).items() >= expected.items()
    assert list(their_tokenizer(json.loads(file.read_bytes())).encode("a").ids) == [265, 97, 266]


def test_an_attached_marker_decodes_as_a_space_in_tokenizers():
    tokenizer = bpe.train("low lower", 9, **NMT).tokenizer()
    theirs = their_tokenizer(json.loads(registry.write(tokenizer, "huggingface")["tokenizer.json"]))
    assert theirs.decode(tokenizer.encode("low lower")) == "low lower"


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("split", ["none", "whitespace", "cl100k", "o200k"])
def test_merges_txt_keeps_another_split(split, tmp_path):
    tokenizer = bpe.train(CORPUS, 60, split=split).tokenizer()
    bpe.save(tokenizer, tmp_path, "gpt2")
    assert bpe.load(tmp_path).encode(CORPUS) == tokenizer.encode(CORPUS)


def test_saving_never_replaces_a_models_settings_nor_lets_them_change_the_ids(tmp_path):
    write_folder(FOLDERS["json, prefix space"], tmp_path)
    with pytest.raises(bpe.BPEError, match=tmp_path.name):
        bpe.save(bpe.train(CORPUS, 9).tokenizer(), tmp_path, "huggingface")
    assert {p.name: p.read_bytes() for p in tmp_path.iterdir()} == FOLDERS["json, prefix space"]


@pytest.mark.parametrize("source", ["bpe-lab", "tiktoken"], ids=["merges", "ranks"])
@pytest.mark.parametrize("format", ["bpe-lab", "huggingface", "gpt2", "tiktoken", "base64"])
def test_a_tokenizer_that_went_on_from_another_survives_each_format(source, format):
    def copy(tokenizer, format):
        written = noted(registry.write, tokenizer, format).value
        assert not any(b"first_new" in data for data in written.values())
        return registry.read_uploads(written, tokenizer.pretokenizer.only_split)

    text = "नमस्ते दुनिया, the ferry नमस्ते"
    extended = bpe.train(text, 20, base=copy(bpe.train(CORPUS, 40).tokenizer(), source)).tokenizer()
    assert copy(extended, format).encode(text + CORPUS) == extended.encode(text + CORPUS)


def test_the_command_gives_an_export_its_roles(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    bpe.save(bpe.train("", 0).tokenizer(), "a.json")
    succeeds("convert a.json -o model --format huggingface --end </s> --padding <pad>")
    settings = json.loads((tmp_path / "model/tokenizer_config.json").read_bytes())
    assert (settings["eos_token"], settings["pad_token"]) == ("</s>", "<pad>")
    assert bpe.load("model").encode("a", add_ends=True) == [97, 256]
