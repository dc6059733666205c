"""Downloads from a stand-in for the Hugging Face hub, served on loopback."""

import errno
import hashlib
import http.server
import json
import os
import threading
from urllib.parse import unquote, urlsplit

import pytest
from huggingface_hub import constants, hf_api, hf_hub_download

import bpe
from bpe.formats import catalogue, registry
from tests.formats.families import BERT_FILES, sentencepiece_model
from tests.formats.model_folders import FOLDERS, write_folder

SMALL = bpe.train("aa", 1).tokenizer()
TOKENIZER_JSON = registry.write(SMALL, "huggingface")["tokenizer.json"]
MERGES, VOCABULARY = registry.write(SMALL, "gpt2").values()


class Hub(http.server.BaseHTTPRequestHandler):
    """Answers as the hub does. The server's `models` maps "owner/name@revision" to its files."""

    def do_HEAD(self):
        path = urlsplit(self.path).path
        self.server.asked.append(path)
        owner, name, _, revision, *file = path.removeprefix("/api/models").split("/")[1:]
        model = self.server.models.get(f"{owner}/{name}@{unquote(revision)}")
        if failure := self.server.failing.get("/".join(file)):
            return self.answer(failure)
        if name == "gated":
            return self.answer(401, "GatedRepo")
        if model is None and f"{owner}/{name}@main" in self.server.models:
            return self.answer(404, "RevisionNotFound")
        if model is None:
            return self.answer(401, "RepoNotFound")
        if not file:
            listed = [{"type": "file", "path": name, "size": 1, "oid": "0"} for name in model]
            return self.answer(200, body=json.dumps(listed).encode())
        if "/".join(file) not in model:
            return self.answer(404, "EntryNotFound")
        return self.answer(200, body=model["/".join(file)])

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def answer(self, status, error="", body=b""):
        self.send_response(status)
        self.send_header("X-Error-Code", error)
        self.send_header("X-Repo-Commit", "a" * 40)
        self.send_header("ETag", hashlib.sha1(body).hexdigest())
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        return body

    def log_message(self, *arguments):
        pass


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.models, server.asked = {"a/b@main": {"tokenizer.json": TOKENIZER_JSON}}, []
        server.failing = {}  # the status with which each file is refused
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        endpoint = f"http://127.0.0.1:{server.server_port}"
        template = endpoint + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(hf_api.api, "endpoint", endpoint)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub-cache"))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setenv("BPE_LAB_HOME", str(tmp_path / "home"))
        monkeypatch.chdir(tmp_path)
        yield server
        server.shutdown()


@pytest.mark.parametrize(
    ("content", "family"),
    [
        ({"tokenizer.json": TOKENIZER_JSON, **BERT_FILES}, "BPE"),
        ({"merges.txt": MERGES, "vocab.json": VOCABULARY}, "BPE"),
        (BERT_FILES, "WordPiece"),
        ({"spiece.model": sentencepiece_model(model_type="unigram")}, "Unigram"),
        ({"odd-name.model": sentencepiece_model(model_type="unigram")}, "Unigram"),
    ],
)
def test_a_repository_in_any_form_is_downloaded_once_and_kept(hub, content, family):
    hub.models["a/b@main"] = content
    first = bpe.load("a/b")
    hub.models.clear()
    assert (first.family, bpe.load("a/b"), catalogue.kept_names()) == (family, first, ["a/b"])


def test_companion_files_are_kept_with_the_tokenizer(hub):
    hub.models["a/b@main"]["chat_template.jinja"] = b"{{ messages }}"
    bpe.load("a/b")
    assert (catalogue.home() / "a--b" / "chat_template.jinja").read_bytes() == b"{{ messages }}"


def test_each_revision_is_kept_apart(hub):
    hub.models["a/b@refs/pr/1"] = BERT_FILES
    assert bpe.load("a/b@refs/pr/1").family == "WordPiece"
    assert bpe.load("a/b").encode("aa") == [256]
    assert catalogue.kept_names() == ["a/b", "a/b@refs/pr/1"]


def test_a_short_id_is_its_owners_model_unless_a_folder_has_that_name(hub, tmp_path):
    hub.models["google-bert/bert-base-uncased@main"] = BERT_FILES
    assert bpe.load("bert-base-uncased") == bpe.load("google-bert/bert-base-uncased")
    assert catalogue.kept_names() == ["bert-base-uncased"]
    bpe.save(SMALL, "bert-base-uncased/")
    assert bpe.load("bert-base-uncased") == SMALL


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("a/gated", "gated.*HF_TOKEN"),
        ("a/absent", "spelling"),
        ("a/b@v9", "revision"),
        ("a/weights", "tokenizer.json"),
    ],
)
def test_each_refusal_of_the_hub_has_its_own_message(hub, name, cause):
    hub.models["a/weights@main"] = {"model.safetensors": b"0"}
    with pytest.raises(bpe.BPEError, match=cause):
        bpe.load(name)
    assert catalogue.kept_names() == []


@pytest.mark.parametrize("name", ["a/b.", "a/b-", "a/b.git", "a./b", "a/b.json", "a/b@", "bert"])
def test_what_cannot_be_an_id_is_refused_without_asking_the_hub(hub, name):
    with pytest.raises(bpe.BPEError, match=name):
        bpe.load(name)
    assert hub.asked == []


def test_a_mistyped_file_in_a_folder_goes_to_the_hub_only_on_request(hub, tmp_path):
    (tmp_path / "a").mkdir()
    with pytest.raises(bpe.BPEError, match=r"'a/b'.*@main"):
        bpe.load("a/b")
    assert hub.asked == []
    assert bpe.load("a/b@main") == SMALL


def test_offline_the_hubs_own_cache_is_used(hub, monkeypatch):
    hf_hub_download("a/b", "tokenizer.json")
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    hub.asked.clear()
    assert (bpe.load("a/b").encode("aa"), hub.asked) == ([256], [])


def test_the_hubs_time_out_setting_is_obeyed(hub, monkeypatch):
    answered = threading.Event()
    monkeypatch.setattr(Hub, "do_HEAD", lambda self: answered.wait(60))
    monkeypatch.setattr(constants, "HF_HUB_ETAG_TIMEOUT", 0.05)
    with pytest.raises(bpe.BPEError, match=r"a--b.json"):
        bpe.load("a/b")
    answered.set()


def test_a_download_that_does_not_load_is_not_kept(hub):
    hub.models["a/b@main"] = {"tokenizer.json": TOKENIZER_JSON[:100]}
    with pytest.raises(bpe.BPEError, match="JSON"):
        bpe.load("a/b")
    assert catalogue.kept_names() == []


@pytest.mark.parametrize(("status", "cause"), [(429, "429"), (500, "500"), (401, "HF_TOKEN")])
def test_a_model_is_not_kept_while_one_of_its_files_fails(hub, status, cause):
    hub.models["a/b@main"]["chat_template.jinja"] = b"{{ messages }}"
    hub.failing["chat_template.jinja"] = status
    with pytest.raises(bpe.BPEError, match=cause):
        bpe.load("a/b")
    assert catalogue.kept_names() == []
    hub.failing.clear()
    assert bpe.load("a/b").chat_template.source == "{{ messages }}"


def test_fetching_completes_a_copy_that_lacks_its_template(hub):
    write_folder({"a--b.json": TOKENIZER_JSON}, catalogue.home())
    hub.models["a/b@main"]["chat_template.jinja"] = b"{{ messages }}"
    assert (bpe.load("a/b").chat_template, hub.asked) == (None, [])
    catalogue.fetch("a/b")
    assert bpe.load("a/b").chat_template.source == "{{ messages }}"


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(("name", "is_offline"), [("a/b", False), ("a/xlm-roberta-tiny", True)])
def test_a_copy_kept_without_its_class_gets_the_models_ids(hub, monkeypatch, name, is_offline):
    model = hub.models[f"{name}@main"] = FOLDERS["xlm-r"]
    kept = {file: data for file, data in model.items() if file != "config.json"}
    write_folder(kept, catalogue.home() / name.replace("/", "--"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", is_offline)
    assert bpe.load(name).encode("", add_ends=True) == [0, 2]  # SentencePiece's own are 1 and 2


def test_a_copy_whose_class_cannot_be_known_still_loads_offline(hub, monkeypatch):
    kept = {"spiece.model": sentencepiece_model(), "tokenizer_config.json": b'{"a": 1}'}
    write_folder(kept, catalogue.home() / "a--b")
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.warns(UserWarning, match="a/b"):
        assert bpe.load("a/b").family == "Unigram"


def test_a_full_disk_is_named_as_the_cause(hub, monkeypatch):
    def full(*_, **__):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr("huggingface_hub.file_download.http_get", full)
    with pytest.raises(bpe.BPEError, match="disk"):
        bpe.load("a/b")


@pytest.mark.parametrize(
    "page", ["", "/", "/tree/main", "/blob/main/tokenizer.json", "?library=transformers"]
)
def test_a_pasted_address_names_its_model(hub, page):
    assert bpe.load(f"https://huggingface.co/a/b{page}") == SMALL
    assert catalogue.kept_names() == ["a/b"]
