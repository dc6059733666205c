"""Chat templates: a model's own, in Jinja, and two published formats for tokenizers with none."""

import json
from dataclasses import dataclass
from datetime import datetime
from typing import ClassVar

from bpe import limits
from bpe.chat.request import ATTACHMENTS, GREETING, Request
from bpe.errors import BPEError, quoted, valid_text

_THINKING_SWITCHES = ("enable_thinking", "thinking")  # Qwen's name, and DeepSeek's
_CUT_HERE = "CONTINUE_FINAL_MESSAGE_TAG "


@dataclass(frozen=True)
class ChatTemplate:
    """A small Jinja program that comes with a model, and lays out its messages."""

    source: str  # empty if the model has only `others`
    named_tokens: tuple[tuple[str, str], ...] = ()  # those that it knows by name, as `bos_token`
    others: tuple[tuple[str, str], ...] = ()  # further templates by name, such as "tool_use"

    def render(self, request: Request, now: datetime | None = None) -> str:
        """Return the text for a checked request. `now` is for templates that write the date."""
        if request.get("continue_final_message"):
            return self._left_open(request, now)
        return valid_text(self.write(request, now or datetime.now()))

    def write(self, request: Request, now: datetime) -> str:
        """Run the template, in a child process."""
        from bpe.chat.sandbox import render  # only now: Pyodide has no processes

        source = self.source_for(request)
        if len(source) > limits.TEMPLATE_LENGTH:
            raise BPEError(f"The chat template has over {limits.TEMPLATE_LENGTH:,} characters.")
        return render(source, dict(self.named_tokens) | request, now)

    def source_for(self, request: Request) -> str:
        """Choose among a model's templates, as transformers does."""
        named = dict(self.others) | ({"default": self.source} if self.source else {})
        has_tools = request.get("tools") is not None and "tool_use" in named
        wanted = str(request.get("chat_template") or ("tool_use" if has_tools else "default"))
        if wanted not in named and "{" not in wanted:
            raise BPEError(
                f"This model has no chat template called {quoted(wanted)}. "
                f"Set chat_template to {' or '.join(map(quoted, named))}."
            )
        return named.get(wanted, wanted)

    def thinking_switch(self) -> tuple[str, bool] | None:
        """Find the variable that turns thinking on and off, and whether it is on by default."""
        now = datetime.now()
        for name in _THINKING_SWITCHES:
            if name in self.source:
                on, off = (self.render(GREETING | {name: value}, now) for value in (True, False))
                if on != off:
                    return name, self.render(GREETING, now) == on
        return None

    def _left_open(self, request: Request, now: datetime | None) -> str:
        """Stop after the last message's words, so that the model goes on with them."""
        *earlier, last = request["messages"]
        if not isinstance(last.get("content"), str) or request["continue_final_message"] != 1:
            raise BPEError('Only a last message whose "content" is text can be continued.')
        messages = [*earlier, last | {"content": last["content"] + _CUT_HERE}]
        closed = {"continue_final_message": False, "add_generation_prompt": False}
        whole = self.render(request | closed | {"messages": messages}, now)
        text, found, after = whole.rpartition(_CUT_HERE.strip())
        if not found:
            raise BPEError("The chat template leaves out the message that should be continued.")
        return text if after.startswith(" ") else text.rstrip()  # if the template trims, so do we


@dataclass(frozen=True)
class Borrowed(ChatTemplate):
    """A published format, as an illustration. It is our own code, so it needs no sandbox."""

    source: str = ""
    tokens: ClassVar[tuple[str, ...]]  # the special tokens that it writes

    def turns(self, request: Request) -> list[tuple[str, str]]:
        """List each message's role and text."""
        messages = request["messages"]
        if any(not isinstance(m.get("content"), str) or m.get("tool_calls") for m in messages):
            raise BPEError(
                "A borrowed chat template lays out plain text only, and no tool calls or lists of "
                "parts. Use a chat model's tokenizer, which has its own template."
            )
        if request.get("chat_template"):
            raise BPEError("This tokenizer has no chat templates to choose from.")
        return [(message["role"], message["content"]) for message in messages]


class ChatML(Borrowed):
    """A common format. It has no rule for tools and documents, so we list them in JSON."""

    tokens = ("<|im_start|>", "<|im_end|>")

    def write(self, request: Request, now: datetime) -> str:
        attached = [
            ("system", f"You can use these {name}: {json.dumps(request[name], ensure_ascii=False)}")
            for name in ATTACHMENTS
            if request[name]
        ]
        text = ""
        for role, content in attached + self.turns(request):
            text += f"<|im_start|>{role}\n{content}<|im_end|>\n"
        if request["add_generation_prompt"]:
            text += "<|im_start|>assistant\n"
        return text


class Harmony(Borrowed):
    """The text that OpenAI's library, openai-harmony, gives with its default system message."""

    tokens = ("<|start|>", "<|channel|>", "<|message|>", "<|end|>", "<|return|>")

    def write(self, request: Request, now: datetime) -> str:
        if request["tools"] or request["documents"]:
            raise BPEError(
                "Our illustration of Harmony has no tools or documents. "
                "Use the model openai/gpt-oss-20b, which has its own template."
            )
        text = (
            "<|start|>system<|message|>You are ChatGPT, a large language model trained by OpenAI.\n"
            f"Knowledge cutoff: 2024-06\n\nReasoning: {request.get('reasoning_effort', 'medium')}"
            "\n\n# Valid channels: analysis, commentary, final. "
            "Channel must be included for every message.<|end|>"
        )
        for role, content in self.turns(request):
            if role in ("system", "developer"):
                text += f"<|start|>developer<|message|># Instructions\n\n{content}<|end|>"
            elif role == "user":
                text += f"<|start|>user<|message|>{content}<|end|>"
            elif role == "assistant":
                text += f"<|start|>assistant<|channel|>final<|message|>{content}<|end|>"
            else:
                raise BPEError("Harmony's roles are system, developer, user and assistant.")
        if request["add_generation_prompt"]:
            return text + "<|start|>assistant"
        return text.removesuffix("<|end|>") + "<|return|>" if role == "assistant" else text


CHATML, HARMONY = ChatML(), Harmony()
