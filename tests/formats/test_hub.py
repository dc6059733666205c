"""Downloads from a stand-in for the Hugging Face hub, served on loopback."""

import hashlib
import http.server
import json
import threading
from urllib.parse import unquote, urlsplit

import pytest
from huggingface_hub import constants, hf_api, hf_hub_download

import bpe
from bpe.formats import catalogue, registry
from tests.formats.families import BERT_FILES, sentencepiece_model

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
        if name == "gated":
            return self.answer(401, "GatedRepo")
        if model is None and f"{owner}/{name}@main" in self.server.models:
            return self.answer(404, "RevisionNotFound")
        if model is None:
            return self.answer(401, "RepoNotFound")
        if not file:
            listed = [{"type": "file", "path": name, "size": 1, "oid": "0"} for name in model]
            return self.answer(200, body=json.dumps(listed).encode())
        if file[0] not in model:
            return self.answer(404, "EntryNotFound")
        return self.answer(200, body=model[file[0]])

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
        ("a/absent", "no such model"),
        ("a/b@v9", "no such revision"),
        ("a/weights", "no tokenizer file"),
    ],
)
def test_each_refusal_of_the_hub_has_its_own_message(hub, name, cause):
    hub.models["a/weights@main"] = {"model.safetensors": b"0"}
    with pytest.raises(bpe.BPEError, match=cause):
        bpe.load(name)
    assert catalogue.kept_names() == []


@pytest.mark.parametrize("name", ["a/b.", "a/b-", "a/b.git", "a./b", "a/b.json", "a/b@", "bert"])
def test_what_cannot_be_an_id_is_refused_without_asking_the_hub(hub, name):
    with pytest.raises(bpe.BPEError, match=r"not a valid Hugging Face id|There is no file"):
        bpe.load(name)
    assert hub.asked == []


def test_a_mistyped_file_in_a_folder_goes_to_the_hub_only_on_request(hub, tmp_path):
    (tmp_path / "a").mkdir()
    with pytest.raises(bpe.BPEError, match=r"There is no file 'a/b'.*add @main"):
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
    with pytest.raises(bpe.BPEError, match="could not be reached"):
        bpe.load("a/b")
    answered.set()


def test_a_download_that_does_not_load_is_not_kept(hub):
    hub.models["a/b@main"] = {"tokenizer.json": TOKENIZER_JSON[:100]}
    with pytest.raises(bpe.BPEError, match="cut short"):
        bpe.load("a/b")
    assert catalogue.kept_names() == []
