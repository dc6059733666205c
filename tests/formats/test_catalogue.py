import hashlib
import http.server
import os
import subprocess
import sys
import threading
from functools import partial

import pytest

import bpe
from bpe.formats import catalogue
from bpe.formats.notes import noted
from tests.formats.families import saved


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """A folder served on loopback in place of OpenAI's host, with a small stand-in rank file."""
    served = tmp_path / "served"
    served.mkdir()
    ranks = noted(saved, bpe.train("aa", 1).tokenizer(), "tiktoken").value
    (served / "cl100k_base.tiktoken").write_bytes(ranks)
    known = catalogue.RankFile("cl100k", hashlib.sha256(ranks).hexdigest(), {"<e>": 300})
    monkeypatch.setitem(catalogue.RANK_FILES, "cl100k_base", known)
    handler = partial(http.server.SimpleHTTPRequestHandler, directory=served)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("BPE_LAB_MIRROR", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("BPE_LAB_HOME", str(tmp_path / "home"))
        yield served
        server.shutdown()


def test_a_download_reports_progress_and_is_kept(mirror):
    calls, size = [], (mirror / "cl100k_base.tiktoken").stat().st_size
    catalogue.fetch("cl100k_base", lambda *call: calls.append(call))
    assert calls[-1] == (size, size)
    (mirror / "cl100k_base.tiktoken").unlink()
    assert bpe.load("cl100k_base").encode("aa<e>") == [256, 300]
    assert catalogue.kept_names() == ["cl100k_base"]


def test_a_download_with_the_wrong_checksum_is_not_kept(mirror):
    (mirror / "cl100k_base.tiktoken").write_text("<html>Log in to the campus network</html>")
    with pytest.raises(bpe.BPEError, match="checksum"):
        bpe.load("cl100k_base")
    assert not catalogue.is_kept("cl100k_base")


def test_a_failed_download_says_where_to_put_the_file(mirror):
    with pytest.raises(bpe.BPEError, match=r"404.*home.o200k_base\.tiktoken"):
        bpe.load("o200k_base")


def test_an_offline_hub_gives_a_message(tmp_path):
    code = "import bpe\ntry: bpe.load('gpt2')\nexcept bpe.BPEError as error: print(error)"
    environment = os.environ | {
        "HF_HUB_OFFLINE": "1",
        "BPE_LAB_HOME": str(tmp_path),
        "HF_HUB_CACHE": str(tmp_path),
    }
    said = subprocess.check_output([sys.executable, "-c", code], env=environment, text=True)
    assert "HF_HUB_OFFLINE" in said
    assert str(tmp_path / "gpt2.json") in said


@pytest.mark.parametrize("source", ["out/tokenizer.json", "../a", "/no/such/file", "nothing"])
def test_a_mistyped_path_is_not_sent_to_the_hub(source, monkeypatch):
    monkeypatch.delattr(catalogue, "fetch")
    with pytest.raises(bpe.BPEError, match=source):
        bpe.load(source)


@pytest.mark.parametrize("name", ["gpt-4", "gpt-35-turbo", "text-embedding-3-small", "GPT-4-0613"])
def test_a_models_name_stands_for_its_encoding(mirror, name):
    assert bpe.load(name) == bpe.load("cl100k_base")


def test_harmony_has_tiktokens_special_tokens(real, monkeypatch):
    from tiktoken_ext import openai_public

    monkeypatch.setattr(openai_public, "load_tiktoken_bpe", lambda *_, **__: {})
    specials = openai_public.o200k_harmony()["special_tokens"]
    base, harmony = real("o200k_base"), real("o200k_harmony")
    assert harmony.encode("Hi" + "".join(specials)) == [*base.encode("Hi"), *specials.values()]


def test_a_folder_with_two_tokenizers_says_which_was_loaded(tmp_path):
    small, large = (bpe.train("aaaa", merges).tokenizer() for merges in (1, 2))
    bpe.save(small, tmp_path / "tokenizer.json", "huggingface")
    bpe.save(large, tmp_path / "merges.txt", "gpt2")
    with pytest.warns(UserWarning, match="'tokenizer.json'.*'merges.txt'"):
        assert len(bpe.load(tmp_path)) == len(small)


@pytest.mark.filterwarnings("error")
def test_a_models_folder_may_repeat_its_tokenizer_in_older_forms(tmp_path):
    tokenizer = bpe.train("aaaa", 1).tokenizer()
    bpe.save(tokenizer, tmp_path, "huggingface")
    bpe.save(tokenizer, tmp_path, "gpt2")
    (tmp_path / "tokenizer_config.json").write_text("{}")
    assert len(bpe.load(tmp_path)) == len(tokenizer)
