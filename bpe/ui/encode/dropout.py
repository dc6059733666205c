"""BPE-dropout on the Encode page: its probability and seed, and several samples side by side."""

import streamlit as st

from bpe import limits
from bpe.display import views
from bpe.display.encoded import Encoded
from bpe.engine.tokenizer import Tokenizer
from bpe.engine.work import size_of
from bpe.errors import BPEError
from bpe.ui.jobs import runner, tasks
from bpe.ui.widgets import messages, picker, pictures
from bpe.ui.workspace import state

_SAMPLES = 4
_DRAWN = 300  # bytes of each sample
_HELP = (
    "BPE-dropout skips each possible merge with this probability, so a word is cut in many ways. "
    "It is used in training a model, usually at 10%."
)


def controls(tokenizer: Tokenizer) -> bool:
    """Draw the probability and the seed for a BPE tokenizer, and say whether dropout is on."""
    if tokenizer.family != "BPE":
        return False
    bound = state.bound("encoding", "dropout")
    st.number_input("Dropout, in %", 0, 100, step=10, width=130, help=_HELP, **bound)
    if is_on := state.get().encoding.dropout > 0:
        st.number_input("Seed", 0, 2**31 - 1, width=130, **state.bound("encoding", "seed"))
    return is_on


def sample(tokenizer: Tokenizer, text: str, add_ends: bool, later: int = 0) -> Encoded:
    """Encode a text with dropout, under the chosen seed or one so many later."""
    chosen, size = state.get().encoding, size_of(text)
    if size > limits.DROPOUT_TEXT:
        raise BPEError(
            f"With dropout, this page takes up to {limits.DROPOUT_TEXT:,} bytes, and the text has "
            f"{size:,}. Shorten it, or set Dropout to 0. The Python API takes any length."
        )
    asked = tokenizer, text, chosen.specials, add_ends, chosen.dropout / 100, chosen.seed + later
    explanation = runner.run(tasks.explain_dropout, *asked, label="Encoding")
    return runner.remember(Encoded, tokenizer, explanation, memory=5000 + 1000 * size)


def samples(tokenizer: Tokenizer, text: str, add_ends: bool) -> None:
    """Draw the start of the text without dropout, and under several seeds."""
    chosen = state.get().encoding
    rows = {"No dropout": picker.encoded(tokenizer, text, chosen.specials, add_ends=add_ends)}
    for later in range(_SAMPLES):
        rows[f"Seed {chosen.seed + later}"] = sample(tokenizer, text, add_ends, later)
    texts = {tokenizer.decode_bytes(one.explanation.ids) for one in rows.values()}
    lengths = messages.listed([f"{len(one.explanation.ids):,}" for one in rows.values()])
    same = ", and every sample decodes to the same text" if len(texts) == 1 else ""
    messages.say(
        f"The tokens above are seed {chosen.seed}'s, and Replay shows the merges that it skips. "
        f"Other seeds skip others{same}. These rows have {lengths} tokens.",
        "note",
    )
    pictures.view(views.aligned_view(rows, _DRAWN), "samples")
