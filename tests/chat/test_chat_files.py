"""Chat templates on their way in and out: folders, uploads, the hub, `save` and the command."""

import json
import warnings
from dataclasses import replace

import pytest
from click.testing import CliRunner

import bpe
from bpe.chat.request import read_request
from bpe.chat.template import ChatTemplate
from bpe.cli.encode_commands import encode
from bpe.engine.pipeline.specials import Ends
from bpe.formats import registry

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

SOURCE = "{{ bos_token }}{% for m in messages %}\n{{ m.role }}: {{ m.content }}{{ eos_token }}{% endfor %}"  # noqa: E501
NAMES = {"bos_token": "<s>", "eos_token": "</s>"}
HI = [{"role": "user", "content": "Hi"}]
TEXT = "<s>user: Hi</s>"
PLAIN = bpe.train("Hi Hi", 1, specials=["<s>", "</s>"]).tokenizer()  # Hi 256, <s> 257, </s> 258
CHATTY = replace(PLAIN, chat_template=ChatTemplate(SOURCE, tuple(NAMES.items())))


def model_folder(folder, tokenizer=PLAIN, **files):
    """model_folder(path, tokenizer_config={…}, chat_template="…")"""
    bpe.save(tokenizer, folder / "tokenizer.json", "huggingface")
    for name, content in files.items():
        suffix = "jinja" if name == "chat_template" else "json"
        text = content if isinstance(content, str | bytes) else json.dumps(content)
        (folder / f"{name}.{suffix}").write_bytes(text.encode() if isinstance(text, str) else text)
    return folder


LAYOUTS = {
    "in the settings": {"tokenizer_config": NAMES | {"chat_template": SOURCE}},
    "a file of its own wins": {
        "tokenizer_config": NAMES | {"chat_template": "old"},
        "chat_template": SOURCE,
    },
    "saved by Windows": {
        "tokenizer_config": json.dumps(NAMES).encode("utf-16"),
        "chat_template": (SOURCE + "\n").replace("\n", "\r\n").encode("utf-8-sig"),
    },
    "named templates, and tokens as objects": {
        "tokenizer_config": {
            **{name: {"__type": "AddedToken", "content": text} for name, text in NAMES.items()},
            "add_bos_token": True,
            "chat_template": [
                {"name": "tool_use", "template": "tools"},
                {"name": "default", "template": SOURCE},
            ],
        }
    },
    "tokens in the older file": {
        "tokenizer_config": {"chat_template": SOURCE},
        "special_tokens_map": NAMES,
    },
}


@pytest.mark.parametrize("files", LAYOUTS.values(), ids=LAYOUTS)
def test_the_template_comes_from_a_folder_or_an_upload(tmp_path, files):
    folder = model_folder(tmp_path, **files)
    uploads = {f"{path.stem} (1){path.suffix}": path.read_bytes() for path in folder.iterdir()}
    assert bpe.load(folder).chat(HI) == TEXT
    assert bpe.load(folder / "tokenizer.json").chat(HI) == TEXT
    assert registry.read_uploads(uploads).chat(HI) == TEXT


def test_tokens_that_no_file_names_are_taken_from_the_ends_with_a_warning(tmp_path):
    folder = model_folder(tmp_path, replace(PLAIN, ends=Ends((257,))), chat_template=SOURCE)
    with pytest.warns(UserWarning) as caught:
        assert bpe.load(folder).chat(HI) == "<s>user: Hi"
    taken, left_out = (str(one.message) for one in caught)
    assert "bos_token" in taken and "'<s>'" in taken and "eos_token" in left_out


@pytest.mark.parametrize(
    ("files", "named"),
    [
        ({"tokenizer_config": '{"chat_template": "'}, "tokenizer_config"),
        ({"tokenizer_config": "<html>"}, "tokenizer_config"),
        ({"tokenizer_config": {"chat_template": 3}}, "tokenizer_config"),
        ({"chat_template": b"\xff\xff"}, "chat_template.jinja"),
        ({"chat_template": "\n"}, "chat_template.jinja"),
    ],
)
def test_a_damaged_template_is_named_and_the_tokenizer_still_loads(tmp_path, files, named):
    file = model_folder(tmp_path, **files) / "tokenizer.json"
    with pytest.warns(UserWarning, match=named):
        assert bpe.load(file).encode("Hi") == [256]


@pytest.mark.parametrize("format", registry.WRITABLE)
def test_saving_keeps_the_template_or_warns(tmp_path, format):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            paths = bpe.save(CHATTY, tmp_path, format)
        except bpe.BPEError:
            assert format not in ("bpe-lab", "huggingface")
            return
    assert sorted(paths) == sorted(tmp_path.iterdir())
    is_kept = format in ("bpe-lab", "huggingface")
    assert any("chat template" in str(one.message) for one in caught) != is_kept
    if is_kept:
        assert bpe.load(tmp_path).chat(HI) == TEXT
        bpe.save(CHATTY, tmp_path, format)  # a second time, with nothing to warn of


def test_our_own_format_holds_the_template_as_documented(tmp_path):
    [path] = bpe.save(CHATTY, tmp_path)
    document = json.loads(path.read_bytes())
    assert document["chat"] == {"template": SOURCE, "tokens": NAMES}
    path.write_text(json.dumps(document | {"chat": {"template": 3, "tokens": {}}}))
    with pytest.raises(bpe.BPEError, match=r"chat\.template"):
        bpe.load(path)


def test_saving_leaves_a_users_settings_alone(tmp_path):
    folder = model_folder(tmp_path, tokenizer_config={"chat_template": "theirs"})
    with pytest.warns(UserWarning, match="chat template"):
        bpe.save(CHATTY, folder, "huggingface")
    assert bpe.load(folder).chat(HI) == "theirs"
    [own] = bpe.save(CHATTY, folder / "mine.json")
    with pytest.warns(UserWarning, match=r"mine\.json"):
        assert bpe.load(own).chat(HI) == TEXT


def test_a_model_from_the_hub_gives_the_ids_of_transformers(real, data):
    expected = json.loads((data / "families/chat/expected.json").read_text(encoding="utf-8"))
    [(name, ids)] = expected["ids"].items()
    tokenizer = real(name)
    assert tokenizer.encode(tokenizer.chat(expected["messages"])) == ids


TWO = [*HI, {"role": "assistant", "content": "Yes"}]


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(TWO, indent=2).replace("\n", "\r\n"),
        json.dumps({"model": "any", "messages": TWO}),
        "\n\n".join(map(json.dumps, TWO)),
    ],
)
def test_a_conversation_is_read_in_its_usual_forms(text):
    assert read_request(text, "chat.json")["messages"] == TWO


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        (str(HI), "chat.json.*line 1"),
        ("[" * 100_000, "chat.json"),
        (2 * json.dumps({"messages": HI}), "chat.json"),
        (json.dumps({"messages": HI, "system": "Be brief."}), '"system"'),
        (json.dumps({"messages": HI, "chat_template_kwargs": "x"}), "chat_template_kwargs"),
        ('[{"from": "human", "value": "Hi"}]', '"role"'),
    ],
    ids=range(7),
)
def test_a_file_that_is_no_conversation_gets_its_cause(text, cause):
    with pytest.raises(bpe.BPEError, match=cause):
        read_request(text, "chat.json")


def run(tmp_path, tokenizer, content, *flags):
    [path] = bpe.save(tokenizer, tmp_path / "t.json")
    given = json.dumps([{"role": "user", "content": content}]).encode("utf-8-sig")
    result = CliRunner().invoke(encode, [str(path), "--chat", *flags], input=given)
    return json.loads(result.stdout), result.stderr


def test_the_command_encodes_a_conversation(tmp_path):
    assert run(tmp_path, CHATTY, "x") == ([257, *b"user: x", 258], "")
    ids, said = run(tmp_path, CHATTY, "</s>")
    assert ids == [257, *b"user: ", 258, 258] and "--no-specials" in said
    assert run(tmp_path, CHATTY, "</s>", "--no-specials") == ([257, *b"user: </s>", 258], "")


def test_the_command_says_when_it_borrows_chatml(tmp_path):
    ids, said = run(tmp_path, PLAIN, "Hi", "--no-generation-prompt")
    assert ids == [259, *b"user\n", 256, 260, 10]
    assert "ChatML" in said and "<|im_end|> (id 260)" in said


def test_the_command_passes_on_a_requests_tools_and_switches(tmp_path):
    source = (
        "{{ tools[0].name }}{{ documents[0].text }}{{ mood }}{{ '>' if add_generation_prompt }}"
    )
    [path] = bpe.save(replace(PLAIN, chat_template=ChatTemplate(source)), tmp_path / "t.json")
    request = {
        "model": "any",
        "messages": HI,
        "tools": [{"name": "t"}],
        "documents": [{"text": "d"}],
        "chat_template_kwargs": {"mood": "m"},
        "add_generation_prompt": False,
    }
    result = CliRunner().invoke(encode, [str(path), "--chat"], input=json.dumps(request))
    assert json.loads(result.stdout) == [*b"tdm"]


def test_named_templates_come_from_the_settings_or_from_their_own_files(tmp_path):
    named = [{"name": "default", "template": "D"}, {"name": "tool_use", "template": "T"}]
    folder = model_folder(tmp_path, tokenizer_config={"chat_template": named})
    assert bpe.load(folder).chat(HI, tools=[{}]) == "T"
    (folder / "chat_template.jinja").write_text("d")
    (folder / "additional_chat_templates").mkdir()
    (folder / "additional_chat_templates" / "tool_use.jinja").write_text("t")
    assert [bpe.load(folder).chat(HI, tools=tools) for tools in (None, [{}])] == ["d", "t"]


@pytest.mark.parametrize(
    "folder", ["sentencepiece-chat", "tokens-in-settings", "thinking", "template-json"]
)
def test_a_models_folder_gives_the_chat_of_transformers(data, folder):
    cases = json.loads((data / "models/expected.json").read_bytes())["cases"]
    [case] = [case for case in cases if case["folder"] == folder]
    tokenizer, request = bpe.load(data / "models" / folder), case["chat"]
    text = tokenizer.chat(request["messages"], **request.get("chat_template_kwargs", {}))
    result = CliRunner().invoke(
        encode, [str(data / "models" / folder), "--chat"], input=json.dumps(request)
    )
    assert text == case.get("text", text)
    assert (
        tokenizer.encode(text)
        == json.loads(result.stdout)
        == case.get("ids", tokenizer.encode(text))
    )


def test_a_saved_file_keeps_its_control_pieces_which_only_a_chat_reads(tmp_path):
    """Version 2 saved a SentencePiece chat model in this way, and `encode` did not find <s>."""
    controls = tuple(replace(special, never=True) for special in CHATTY.specials)
    [path] = bpe.save(replace(CHATTY, specials=controls), tmp_path / "t.json")
    assert bpe.load(path).encode("<s>") == list(b"<s>")
    printed = CliRunner().invoke(encode, [str(path), "--chat"], json.dumps(HI)).stdout
    assert json.loads(printed) == [257, *b"user: ", 256, 258]
