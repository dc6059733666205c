"""The Encode page's Chat tab."""

import json
import re
from dataclasses import replace

import pytest

import bpe
from bpe.chat.template import ChatTemplate
from bpe.formats import registry
from bpe.ui.workspace import contents, storage
from bpe.ui.workspace.schema import Workspace
from bpe.ui.workspace.sections import AddedSpecials, ChatMessage
from tests.pages.uploading import holding

BYTES = bpe.train("", 0, specials=["</s>"]).tokenizer()  # </s> is 256
STRICT = (
    "{% for m in messages %}"
    "{% if (m.role == 'user') != loop.index is odd %}{{ raise_exception('Roles must alternate') }}"
    "{% endif %}{{ m.content }}</s>{% endfor %}{{ '>' if add_generation_prompt }}"
)


def uploaded(source):
    tokenizer = replace(BYTES, chat_template=ChatTemplate(source))
    return holding(registry.write(tokenizer, "bpe-lab"))


def chat(*contents, **fields):
    return {"tab": "chat", "messages": tuple(ChatMessage("user", c) for c in contents), **fields}


def ids(visitor):
    return json.loads(visitor.mounted["copy-chat-ids"]["text"])


@pytest.fixture
def chatting(visitor):
    return visitor.open("encode", picker=uploaded(STRICT), encoding=chat("Hi"))


def test_editing_a_conversation_changes_its_tokens_and_its_overhead(chatting):
    assert ids(chatting) == [*b"Hi", 256, *b">"]
    assert json.loads(chatting.mounted["chat-tokens"]["picture"])["outlined"] == [0, 0, 1, 1]
    chatting.click("Add a message").send("box-chat-1", text="Yes", edit=1)
    assert chatting.mounted["copy-chat-text"]["text"] == "Hi</s>Yes</s>"  # no reply is opened
    chatting.app.toggle("encoding-generation_prompt").set_value(True)
    assert ids(chatting.run()) == [*b"Hi", 256, *b"Yes", 256, *b">"]
    assert "(38%)" in chatting.text
    chatting.send("box-chat-1", text="No", edit=2)
    assert ids(chatting)[-1] == ord(">")  # the visitor's choice outlasts typing


def test_a_tool_shows_its_cost_and_can_be_left_out_without_being_lost(visitor):
    source = "{{ tools[0].name if tools }}{{ messages[0].content }}"
    visitor.open("encode", picker=uploaded(source), encoding=chat("Hi")).click("Add a tool")
    assert ids(visitor.type('```json\n{"name": "abc"}\n```', "encoding", "tools")) == [*b"abcHi"]
    assert re.search(r"\b3 [a-z ]*tools", visitor.text)
    assert ids(visitor.click("Leave out the tools")) == [*b"Hi"]
    assert ids(visitor.click("Add a tool")) == [*b"abcHi"]
    assert "copy-chat-ids" not in visitor.type("{", "encoding", "tools").mounted
    assert "line 1" in visitor.text


def test_the_switch_for_thinking_is_there_only_if_the_template_has_one(chatting):
    assert "encoding-thinking" not in [toggle.key for toggle in chatting.app.toggle]
    chatting.open("encode", picker=uploaded("a{{ '-' if enable_thinking is false }}"))
    assert chatting.app.toggle("encoding-thinking").value and ids(chatting) == [*b"a"]
    chatting.app.toggle("encoding-thinking").set_value(False)
    assert ids(chatting.run()) == [*b"a-"]


def test_a_templates_refusal_is_shown_and_a_removed_message_comes_back(chatting):
    chatting.click("Add a message").app.selectbox("chat-role-1").set_value("user")
    assert "Roles must alternate" in chatting.run().text
    chatting.click("Remove message 1")
    assert chatting.workspace.encoding.messages == (ChatMessage("user", ""),)
    assert "'Hi" in chatting.text
    chatting.click("Back to what you had before")
    assert chatting.mounted["box-chat-0"]["text"] == "Hi"


def test_a_typed_special_token_is_shown_and_can_be_read_as_text(chatting):
    chatting.click("Type a special token").click("Type a special token")
    assert chatting.workspace.encoding.messages[0].content.startswith("Hi</s>>Yes")
    assert ids(chatting).count(256) == 2 and "id 256" in chatting.text
    chatting.open("encode", encoding={"specials": False})
    assert ids(chatting).count(256) == 1 and "'</s>'" in chatting.text


def test_tokenizers_that_differ_only_in_their_templates_are_kept_apart(visitor):
    for source in ("a", "b"):
        visitor.open(
            "encode",
            picker=uploaded(source) | {"added": (AddedSpecials("upload:mine", "<x>"),)},
            encoding=chat("Hi"),
        )
        assert ids(visitor) == [ord(source)]
        assert "message 1" in visitor.text


def test_a_template_can_be_uploaded_after_its_tokenizer(visitor):
    data = registry.write(BYTES, "huggingface")["tokenizer.json"]
    visitor.open("encode", picker={"name": "uploaded"}, encoding=chat("Hi"))
    assert "ChatML" in visitor.upload(("tokenizer.json", data)).text
    visitor.upload(("tokenizer_config.json", b'{"eos_token": "</s>", "chat_template": "old"}'))
    assert ids(visitor) == [*b"old"]
    visitor.upload(("chat_template.jinja", b"{{ messages[0].content + eos_token }}"))
    assert ids(visitor) == [*b"Hi", 256]
    visitor.upload(("chat_template (1).jinja", b"new"))
    assert ids(visitor) == [*b"new"]


@pytest.mark.parametrize("name", ["trained", "words"])
def test_a_tokenizer_of_ones_own_borrows_chatml_as_an_illustration(visitor, name):
    visitor.open("encode", picker={"name": name}, encoding=chat("Hi", generation_prompt=False))
    assert visitor.mounted["copy-chat-text"]["text"] == "<|im_start|>user\nHi<|im_end|>\n"
    assert f"<|im_start|> (id {ids(visitor)[0]})" in visitor.text
    assert "illustration" in visitor.text and "Hosted APIs do not publish" in visitor.text


def test_too_many_messages_or_none_get_a_sentence(visitor):
    assert "has 41 messages" in visitor.open("encode", encoding=chat(*"a" * 41)).text
    assert "Add a message to begin" in visitor.open("encode", encoding=chat()).text


def test_a_conversation_is_in_workspace_files_and_in_links_to_its_tab():
    workspace = Workspace(page="encode").changed("encoding", **chat("<b>語\r\n", ""))
    assert storage.from_file(storage.to_file(workspace), "w.json") == workspace
    link = storage.link(
        contents.for_link(workspace.changed("encoding", text="Mine")), "http://localhost"
    )
    assert storage.unpack(link.split("=", 1)[1]).encoding == workspace.encoding
    elsewhere = contents.for_link(workspace.changed("encoding", tab="stages"))
    assert elsewhere.encoding.messages == Workspace().encoding.messages
