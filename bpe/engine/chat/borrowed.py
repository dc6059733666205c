"""Two published chat formats, written here as templates for tokenizers that have none."""

import warnings
from collections.abc import Iterable

from bpe.chat.template import ChatTemplate
from bpe.engine.pipeline.specials import Special
from bpe.errors import BPEError

CHATML_TOKENS = ("<|im_start|>", "<|im_end|>")
HARMONY_TOKENS = ("<|start|>", "<|channel|>", "<|message|>", "<|end|>", "<|return|>")

_TEXT_ONLY = """\
{% for message in messages if message.content is not string or message.tool_calls %}
  {{- raise_exception("it lays out plain text only, not tool calls or lists of parts.") -}}
{% endfor %}
"""

CHATML = ChatTemplate(
    _TEXT_ONLY
    + r"""{% for message in messages %}
  {{- "<|im_start|>" + message.role + "\n" + message.content + "<|im_end|>\n" -}}
{% endfor %}
{% if add_generation_prompt %}
  {{- "<|im_start|>assistant\n" -}}
{% endif %}
""",
    borrowed="ChatML",
)

# The text is what OpenAI's library, openai-harmony, gives with its default system message.
HARMONY = ChatTemplate(
    _TEXT_ONLY
    + r"""{{- "<|start|>system<|message|>" -}}
{{- "You are ChatGPT, a large language model trained by OpenAI.\n" -}}
{{- "Knowledge cutoff: 2024-06\n\nReasoning: medium\n\n" -}}
{{- "# Valid channels: analysis, commentary, final. " -}}
{{- "Channel must be included for every message.<|end|>" -}}
{% for message in messages %}
  {% if message.role in ["system", "developer"] %}
    {{- "<|start|>developer<|message|># Instructions\n\n" + message.content + "<|end|>" -}}
  {% elif message.role == "user" %}
    {{- "<|start|>user<|message|>" + message.content + "<|end|>" -}}
  {% elif message.role == "assistant" %}
    {{- "<|start|>assistant<|channel|>final<|message|>" + message.content -}}
    {{- "<|return|>" if loop.last and not add_generation_prompt else "<|end|>" -}}
  {% else %}
    {{- raise_exception("its roles are system, developer, user and assistant.") -}}
  {% endif %}
{% endfor %}
{% if add_generation_prompt %}
  {{- "<|start|>assistant" -}}
{% endif %}
""",
    borrowed="Harmony",
)


def template_for(own: ChatTemplate | None, specials: Iterable[Special]) -> ChatTemplate:
    """Choose a tokenizer's template: its own, else Harmony if it has those tokens, else ChatML."""
    return own or (HARMONY if has_tokens(specials, HARMONY_TOKENS) else CHATML)


def check_borrowing(template: ChatTemplate, specials: Iterable[Special]) -> None:
    """Let a tokenizer borrow ChatML only if it has the special tokens, and warn that it does."""
    if template != CHATML:
        return
    if not has_tokens(specials, CHATML_TOKENS):
        raise BPEError(
            "This tokenizer has no chat template. Load a chat model by its Hugging Face id or its "
            f"folder, or borrow ChatML: tokenizer.with_specials({list(CHATML_TOKENS)})."
        )
    warnings.warn(
        "This tokenizer has no chat template, so it borrows ChatML as an illustration. "
        "A real model's own template may give another text.",
        stacklevel=3,
    )


def has_tokens(specials: Iterable[Special], names: Iterable[str]) -> bool:
    """Say whether all these names are special tokens."""
    return {special.text for special in specials}.issuperset(names)
