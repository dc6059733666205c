"""The publications that the lesson cites, and the facts that it takes from them.

BPE Lab runs no language model. So whatever the lesson says that a model does comes from one of
these, and each of its other numbers is computed.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Source:
    """A publication, as a chapter cites it."""

    authors: str  # with the year, unless it is a page that is kept up to date
    title: str
    url: str

    def __str__(self) -> str:
        return self.authors


GPT2_CONFIGURATION = Source(
    "GPT-2's configuration",
    "config.json of openai-community/gpt2",
    "https://huggingface.co/openai-community/gpt2/blob/main/config.json",
)
GPT2_ROWS, GPT2_ROW_LENGTH = 50_257, 768  # its vocab_size and n_embd

ALGORITHMS = Source(
    "Hugging Face",
    "Tokenization algorithms",
    "https://huggingface.co/docs/transformers/tokenizer_summary",
)
MODELS_USING = {
    "bpe": "GPT-2, Llama, Gemma and Qwen2",
    "wordpiece": "BERT, DistilBERT and Electra",
    "unigram": "T5, BigBird and Pegasus",
}

SPELLING = Source(
    "Edman, Schmid and Fraser (2024)",
    "CUTE: Measuring LLMs' Understanding of Their Tokens",
    "https://aclanthology.org/2024.emnlp-main.177",
)
ARITHMETIC = Source(
    "Singh and Strouse (2024)",
    "Tokenization counts: the impact of tokenization on arithmetic in frontier LLMs",
    "https://arxiv.org/abs/2402.14903",
)
PROMPT_BOUNDARIES = Source(
    "Lundberg and Ribeiro (2023)",
    "The Art of Prompt Design: Prompt Boundaries and Token Healing",
    "https://towardsdatascience.com/"
    "the-art-of-prompt-design-prompt-boundaries-and-token-healing-3b2448b0be38",
)
CODEX = Source(
    "Chen and others (2021)",
    "Evaluating Large Language Models Trained on Code, section 3.2",
    "https://arxiv.org/abs/2107.03374",
)
CODEX_SAVING = 0.3  # the share of tokens that tokens for runs of whitespace saved, roughly

ANOMALOUS_TOKENS = Source(
    "Rumbelow and Watkins (2023)",
    "SolidGoldMagikarp (plus, prompt generation)",
    "https://www.greaterwrong.com/posts/aPeJE8bSo6rAFoLqg/",
)
UNDER_TRAINED_TOKENS = Source(
    "Land and Bartolo (2024)",
    "Fishing for Magikarp: Automatically Detecting Under-trained Tokens in Large Language Models",
    "https://aclanthology.org/2024.emnlp-main.649",
)
# Some of the tokens that they verified. The report is openai_community_gpt2_medium.md, in the
# folder results/reports_mini of github.com/cohere-ai/magikarp.
UNDER_TRAINED_IN_GPT2_MEDIUM = (
    "reportprint", " externalToEVA", "rawdownload", "quickShip", " RandomRedditor",
    "InstoreAndOnline",
)  # fmt: skip

CHAT_TEMPLATES = Source(
    "Hugging Face",
    "Chat templates",
    "https://huggingface.co/docs/transformers/chat_templating",
)
