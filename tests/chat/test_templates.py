"""Chat templates: the text, whose each token is, and the sandbox."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import date
from itertools import groupby
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import bpe
from bpe import limits
from bpe.chat.template import ChatTemplate
from bpe.display.conversation import encode_chat, remarks
from bpe.formats import registry
from tests.chat.requests import REQUESTS, digest

BYTES = bpe.train("", 0, specials=["<s>", "</s>"]).tokenizer()  # <s> is 256, and </s> 257
NAMES = (("bos_token", "<s>"), ("eos_token", "</s>"))


def with_template(source, tokenizer=BYTES):
    return replace(tokenizer, chat_template=ChatTemplate(source, NAMES))


def turns(*contents):
    roles = ("user", "assistant")
    return [{"role": roles[n % 2], "content": text} for n, text in enumerate(contents)]


def each(expression):
    return f"{{% for m in messages %}}{{{{ {expression} }}}}{{% endfor %}}"


def chat(tokenizer, messages, specials=True, **others):
    return encode_chat(tokenizer, {"messages": messages, **others}, specials)


def groups(tokenizer, messages, **options):
    """Each run of tokens from one message or from the template, as (text, the message's place)."""
    conversation = chat(tokenizer, messages, **options)
    runs = groupby(zip(conversation.ids, conversation.sources, strict=True), lambda pair: pair[1])
    return [(tokenizer.decode(id for id, _ in run), place) for place, run in runs]


def test_published_templates_give_the_text_of_transformers(data):
    folder = data / "families" / "chat"
    expected = json.loads((folder / "expected.json").read_text(encoding="utf-8"))
    for name, text in expected["text"].items():
        tokenizer = with_template((folder / name).read_text(encoding="utf-8"))
        assert tokenizer.chat(expected["messages"]) == text
        said = [
            text for text, place in groups(tokenizer, expected["messages"]) if place is not None
        ]
        assert list(map(str.strip, said)) == [m["content"].strip() for m in expected["messages"]]


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("  {% if true %}\nx\n  {% endif %}\n", "x\n"),
        ("{% for m in messages %}{{ m.role }}{% break %}{% endfor %}", "user"),
        ("{{ messages[0].content | tojson }}", '"<é>"'),
        ("{{ [1] | tojson(indent=1) }}", "[\n 1\n]"),
        ("{% generation %}{{ eos_token }}{% endgeneration %}", "</s>"),
        ("{{ tools is none }} {{ add_generation_prompt }} {{ pad_token }}", "True True "),
    ],
)
def test_templates_are_written_in_the_dialect_of_transformers(source, text):
    assert with_template(source).chat(turns("<é>", "b")) == text


def test_a_template_can_write_the_date():
    before = date.today()
    text = with_template("{{ strftime_now('%Y-%m-%d') }}").chat(turns("a"))
    assert before <= date.fromisoformat(text) <= date.today()


def test_chatml_is_borrowed_only_with_its_special_tokens():
    with pytest.raises(bpe.BPEError, match="with_specials"):
        BYTES.chat(turns("Hi"))
    borrower = BYTES.with_specials(["<|im_start|>", "<|im_end|>"])
    with pytest.warns(UserWarning, match="illustration"):
        assert (
            borrower.chat(turns("Hi")) == "<|im_start|>user\nHi<|im_end|>\n<|im_start|>assistant\n"
        )


def test_harmony_gives_the_ids_of_openais_library(real):
    real("o200k_base")
    tokenizer = real("o200k_harmony")
    messages = [{"role": "system", "content": "Be brief."}, *turns("Hi", "Yo")]
    # From openai-harmony, with its default system message.
    ids = [
        200006, 17360, 200008, 3575, 553, 17554, 162016, 11, 261, 4410, 6439, 2359, 22203, 656,
        7788, 17527, 558, 87447, 100594, 25, 220, 1323, 19, 12, 3218, 279, 30377, 289, 25, 14093,
        279, 2, 13888, 18403, 25, 8450, 11, 49159, 11, 1721, 13, 21030, 2804, 413, 7360, 395, 1753,
        3176, 13, 200007, 200006, 77944, 200008, 2, 68406, 279, 3238, 14567, 13, 200007, 200006,
        1428, 200008, 12194, 200007, 200006, 173781, 200005, 17196, 200008, 50385,
    ]  # fmt: skip
    assert tokenizer.encode(tokenizer.chat(messages)) == [*ids, 200007, 200006, 173781]
    assert tokenizer.encode(tokenizer.chat(messages, False)) == [*ids, 200002]


@pytest.mark.parametrize(
    ("messages", "cause"),
    [
        ("Hello", "list.*Hello"),
        ({"role": "user", "content": "a"}, "list"),
        ([], "empty"),
        (["Hello"], "1 .*'Hello'"),
        ([*turns("a"), {"content": "b"}], '2 .*"role"'),
        ([{"role": "user"}], '1 .*"content"'),
        (turns(3), '"content".* 1 '),
        (turns([object()]), "JSON"),
    ],
)
def test_bad_messages_get_their_cause(messages, cause):
    with pytest.raises(bpe.BPEError, match=cause):
        with_template("x").chat(messages)


# Tools, documents and switches

TOOLS = [{"name": "f"}]


def test_published_templates_lay_out_tools_and_switches_as_transformers_does(data):
    expected = json.loads(Path(__file__).with_name("transformers.json").read_bytes())
    for name, digests in expected["sha256"].items():
        tokenizer = with_template((data / "families/chat" / name).read_text(encoding="utf-8"))
        for case, wanted in digests.items():
            assert digest(tokenizer.chat(**REQUESTS[case])) == wanted, (name, case)
            assert digest(chat(tokenizer, **REQUESTS[case]).text) == wanted, (name, case)


def test_documents_and_any_other_keyword_reach_the_template():
    tokenizer = with_template("{{ documents[0].text }} {{ effort }} {{ bos_token }}")
    given = {"documents": [{"text": "d"}], "effort": "low", "bos_token": "B"}
    assert tokenizer.chat(turns("a"), **given) == "d low B"


def test_a_named_template_is_used_for_tools_or_when_asked_for():
    others = ("rag", "R"), ("tool_use", "T")
    tokenizer = replace(BYTES, chat_template=ChatTemplate("D", others=others))
    asked = {}, {"tools": TOOLS}, {"tools": TOOLS, "chat_template": "rag"}
    assert [tokenizer.chat(turns("a"), **given) for given in asked] == ["D", "T", "R"]
    with pytest.raises(bpe.BPEError, match="'rag' or 'tool_use'"):
        replace(BYTES, chat_template=ChatTemplate("", others=others)).chat(turns("a"))


@pytest.mark.parametrize("tools", [{"name": "f"}, "f", [len], [{"default": object()}]])
def test_tools_must_be_a_list_of_json_objects(tools):
    with pytest.raises(bpe.BPEError, match="JSON"):
        with_template("x").chat(turns("a"), tools=tools)


def test_tools_cost_what_they_add_and_a_template_that_ignores_them_is_named():
    using = with_template("{{ tools | tojson if tools }}" + each("m.content"))
    assert chat(using, turns("a"), tools=TOOLS).costs == {"tools": len('[{"name": "f"}]')}
    [remark] = remarks(chat(with_template(each("m.content")), turns("a"), tools=TOOLS), turns("a"))
    assert "tools" in remark


def test_a_special_token_in_a_document_is_never_passed_off_as_plain_text():
    tokenizer = with_template("{{ documents[0].text }}")
    with pytest.raises(bpe.BPEError, match="</s>"):
        chat(tokenizer, turns("a"), specials=False, documents=[{"text": "</s>"}])


@pytest.mark.parametrize(
    ("source", "switch"),
    [
        ("{{ '-' if enable_thinking is false }}", ("enable_thinking", True)),
        ("{{ '<think>' if thinking }}", ("thinking", False)),
        ("{{ messages[0].thinking }}", None),
    ],
)
def test_a_switch_for_thinking_is_found_by_its_effect(source, switch):
    assert ChatTemplate(source).thinking_switch() == switch


def test_a_borrowed_template_needs_no_process(monkeypatch):
    monkeypatch.setitem(sys.modules, "bpe.chat.sandbox", None)  # importing it now fails
    assert chat(BYTES, turns("Hi"), tools=TOOLS).sources.count(0) == 2


# Whose each token is


def test_a_message_that_spells_the_templates_words_is_told_from_them():
    tokenizer = with_template(each("m.role ~ m.content"))
    expected = [("user", None), ("user", 0), ("assistant", None), ("assistant", 1)]
    assert groups(tokenizer, turns("user", "assistant")) == expected


def test_whitespace_is_the_messages_only_where_the_template_keeps_it():
    tokenizer = with_template(each("(m.content if loop.first else m.content | trim) ~ '\\n'"))
    assert groups(tokenizer, turns("a\n", "b\n")) == [
        ("a\n", 0),
        ("\n", None),
        ("b", 1),
        ("\n", None),
    ]


def test_a_long_conversation_of_trimmed_messages_is_followed():
    conversation = chat(with_template(each("m.content | trim")), turns(*["a\n"] * 300))
    assert conversation.sources == list(range(300))


def test_messages_that_are_cut_dropped_or_rewritten_are_followed_or_named():
    source = (
        "[{{ messages[1].content.split('</think>')[-1].lstrip() }}]"
        "{{ messages[2].content | length }}{{ messages[3].content[0].text }}"
    )
    messages = turns("dropped", "<think>hm</think>\nYes", "abc", [{"type": "text", "text": "part"}])
    tokenizer = with_template(source)
    assert groups(tokenizer, messages) == [("[", None), ("Yes", 1), ("]3", None), ("part", 3)]
    left_out, rewritten = remarks(chat(tokenizer, messages), messages)
    assert "message 1" in left_out and "message 3" in rewritten


def test_a_token_that_joins_the_templates_space_to_a_word_is_the_messages():
    tokenizer = with_template(each("'Q: ' ~ m.content"), bpe.train(" a a", 1).tokenizer())
    conversation = chat(tokenizer, turns("a"))
    assert (conversation.ids, conversation.sources.count(None)) == ([*b"Q:", 256], 2)


def test_a_typed_special_token_can_be_read_as_plain_text_while_the_templates_stay():
    tokenizer = with_template(each("bos_token ~ m.content ~ eos_token"))
    obeyed = chat(tokenizer, turns("a</s>"))
    guarded = chat(tokenizer, turns("a</s>"), specials=False)
    assert (obeyed.ids, obeyed.sources) == ([256, 97, 257, 257], [None, 0, 0, None])
    assert (guarded.ids, guarded.sources.count(None)) == ([256, *b"a</s>", 257], 2)
    assert obeyed.typed_specials == guarded.typed_specials == [257]
    assert obeyed.text == guarded.text == "<s>a</s></s>"


def test_a_sentencepiece_model_reads_the_templates_control_pieces(data):
    model = (data / "families" / "small-bpe.model").read_bytes()
    source = each("'<s>' ~ m.content").encode()
    chatty = registry.read_uploads({"tokenizer.model": model, "chat_template.jinja": source})
    ids = [1, *chatty.encode("the")]
    assert chat(chatty, turns("the")).ids == chatty.encode(chatty.chat(turns("the"))) == ids


PIECES = st.sampled_from(
    [" ", "\n", "a", "語", "0", "</s>", "\U000f0000", "\U000f0001", "\0", "{{"]
)


@settings(max_examples=60)
@given(st.lists(st.lists(PIECES, max_size=6).map("".join), min_size=1, max_size=4), st.booleans())
def test_the_messages_tokens_spell_the_messages(contents, specials):
    tokenizer = with_template(each("bos_token ~ m.content | trim ~ eos_token"))
    found = groups(tokenizer, turns(*contents), specials=specials)
    assert "".join(text for text, _ in found) == tokenizer.chat(turns(*contents))
    said = [(text.strip(), place) for place, text in enumerate(contents) if text.strip()]
    assert [group for group in found if group[1] is not None] == said


# The sandbox


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("{{ raise_exception('Roles must alternate') }}", "Roles must alternate$"),
        ("{{ raise_exception('\\x1b[2J' * 999) }}", r"conversation: \\x1b\[2J[ -~]{1,999}$"),
        pytest.param("x" * 200_001, "over 200,000", id="too long"),
        ("a\n{% if %}", "line 2"),
        ("a\n\n{{ 1 / 0 }}", "line 3.*division by zero"),
        ("{{ messages.__class__.__mro__ }}", "unsafe"),
        ("{{ raise_exception.__globals__.sys }}", "unsafe"),
        ("{{ messages.append(1) }}", "unsafe"),
        ("{% include 'notes.txt' %}", "no loader"),
        ("{% macro f() %}{{ f() }}{% endmacro %}{{ f() }}", "recursion"),
        ("{% for n in range(99999) %}{{ 'x' * 999 }}{% endfor %}", "10,000,000"),
        pytest.param(
            "{{ (messages[0].content * 10**9) | length }}",
            "memory",
            marks=pytest.mark.skipif(sys.platform != "linux", reason="only Linux limits memory"),
        ),
    ],
)
def test_a_templates_fault_becomes_a_message(source, cause):
    with pytest.raises(bpe.BPEError, match=cause):
        with_template(source).chat(turns("a"))


@pytest.mark.parametrize(
    "source",
    [
        "{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}",
        "{{ 9**(9**9) }}",
    ],
)
def test_an_endless_template_is_stopped_and_the_next_one_runs(monkeypatch, source):
    with monkeypatch.context() as patch, pytest.raises(bpe.BPEError, match=r"0\.2 seconds"):
        patch.setattr(limits, "TEMPLATE_SECONDS", 0.2)
        with_template(source).chat(turns("a"))
    assert with_template(each("m.content")).chat(turns("a")) == "a"


def test_threads_get_their_own_answers():
    tokenizer, texts = with_template(each("m.content")), list(map(str, range(100)))
    with ThreadPoolExecutor(8) as threads:
        assert list(threads.map(lambda text: tokenizer.chat(turns(text)), texts)) == texts


def test_jinja_is_never_loaded_into_the_callers_process():
    program = (
        "import sys, bpe; assert 'bpe.chat.sandbox' not in sys.modules;"
        "t = bpe.train('', 0, specials=['<s>']).tokenizer(); import dataclasses;"
        "t = dataclasses.replace(t, chat_template=bpe.chat.template.ChatTemplate('{{ 6 * 7 }}'));"
        "print(t.chat([{'role': 'u', 'content': ''}]), 'jinja2' in sys.modules)"
    )
    root = os.path.dirname(os.path.dirname(bpe.__file__))
    done = subprocess.run([sys.executable, "-c", program], cwd=root, capture_output=True, text=True)
    assert done.stdout.split() == ["42", "False"]
