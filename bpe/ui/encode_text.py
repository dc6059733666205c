"""The parts of the Encode page that are about one text. `pages/encode.py` lays them out."""

from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from bpe import limits
from bpe.analysis import encoding, listing
from bpe.display import descriptions, stage_views, views
from bpe.display.encoded import Encoded
from bpe.display.stage_views import EXCERPT, excerpt
from bpe.engine.tokenizer import Tokenizer
from bpe.engine.work import size_of
from bpe.errors import BPEError
from bpe.formats.typed_lists import read_ids
from bpe.ui.jobs import runner
from bpe.ui.widgets import components, messages, picker, pictures
from bpe.ui.workspace import state

_CLICK = "Click a token above to follow it from characters to ids. Shift-click takes more."
_DROPOUT = (
    "BPE-dropout skips each possible merge with this probability, so a word is cut in many ways. "
    "It is used in training a model, usually at 10%."
)
_SAMPLES = 4  # of dropout
_SAMPLE_BYTES = 300  # that are drawn of each

_change = partial(state.change, "encoding")

# The switches


def specials_option(menu: DeltaGenerator | None) -> None:
    """Put the switch for special tokens into the open Options `menu`, and say if it is off."""
    if menu:
        menu.toggle("Read special tokens as special", **state.bound("encoding", "specials"))
    if not state.get().encoding.specials:
        picker.in_force("Special tokens are read as plain text", partial(_change, specials=True))


def dropout_option(tokenizer: Tokenizer, menu: DeltaGenerator | None) -> None:
    """Put BPE-dropout into the open Options `menu`, and say if it is on."""
    if menu and tokenizer.uses_merges:
        left, right = menu.columns(2)
        bound = state.bound("encoding", "dropout")
        left.number_input("Dropout, in %", 0, 100, step=10, help=_DROPOUT, **bound)
        right.number_input("Seed", 0, 2**31 - 1, **state.bound("encoding", "seed"))
    if _has_dropout(tokenizer):
        chosen = state.get().encoding
        option = f"Dropout {chosen.dropout}%, seed {chosen.seed}"
        picker.in_force(option, partial(_change, dropout=0))


def _has_dropout(tokenizer: Tokenizer) -> bool:
    return tokenizer.uses_merges and state.get().encoding.dropout > 0


def ends_switch(tokenizer: Tokenizer) -> bool:
    """Draw the switch if the tokenizer has start or end tokens, and say whether to add them."""
    if not tokenizer.ends:
        return False

    def keep(is_on: bool) -> None:
        _change(ends="added" if is_on else "left out")

    chosen = state.get().encoding.ends
    is_on = tokenizer.adds_ends if chosen == "usual" else chosen == "added"
    why = messages.literal(f"The model reads {descriptions.end_tokens(tokenizer)} of every text.")
    return st.toggle(
        "Add start and end tokens", help=why, **state.tied("encoding-ends", is_on, keep)
    )


# The text and its tokens


def box() -> str:
    """Draw the text box, and return its text. Typing sends the replay back to its start."""
    return components.text_box(
        "Text",
        "encoding",
        "text",
        labelled=True,
        on_edit=lambda: _change(step=0, page=0),
    )


def encode(tokenizer: Tokenizer, text: str, add_ends: bool) -> Encoded:
    """Encode the text as the page's switches say."""
    components.within_limit(text)
    if _has_dropout(tokenizer):
        return _sample(tokenizer, text, add_ends)
    chosen = state.get().encoding
    return picker.encoded(tokenizer, text, chosen.specials, chosen.tab == "replay", add_ends)


def tokens(encoded: Encoded, summary: encoding.Summary) -> tuple[int, ...]:
    """Draw the figures, the tokens and the ids. Return the places of the selection's two ends."""
    with st.container(horizontal=True, vertical_alignment="center"):
        messages.figures(summary.figures)
        messages.say(summary.round_trip, "warning" if summary.lossy else "note")
    chosen = state.get().encoding
    selected = encoded.selection(chosen.selected)
    pictures.view(
        views.tokens_view(encoded, chosen.text_page),
        "tokens",
        title="Tokens",
        ids=summary.ids,
        selected=selected,
        on_select=lambda _, places: _change(selected=places),
        on_page=lambda page: _change(text_page=page),
    )
    return selected


def _sample(tokenizer: Tokenizer, text: str, add_ends: bool, later: int = 0) -> Encoded:
    """Encode a text with dropout, under the chosen seed or one so many later."""
    chosen, size = state.get().encoding, size_of(text)
    if size > limits.DROPOUT_TEXT:
        raise BPEError(
            f"With dropout, this page takes up to {limits.DROPOUT_TEXT:,} bytes, and the text has "
            f"{size:,}. Shorten it, or set Dropout to 0. The Python API takes any length."
        )
    sample = chosen.dropout / 100, chosen.seed + later
    return picker.encoded(tokenizer, text, chosen.specials, True, add_ends, *sample)


def dropout_samples(tokenizer: Tokenizer, text: str, add_ends: bool) -> None:
    """Draw the start of the text without dropout, and under several seeds."""
    chosen = state.get().encoding
    rows = {"No dropout": picker.encoded(tokenizer, text, chosen.specials, add_ends=add_ends)}
    for later in range(_SAMPLES):
        rows[f"Seed {chosen.seed + later}"] = _sample(tokenizer, text, add_ends, later)
    texts = {tokenizer.decode_bytes(one.explanation.ids) for one in rows.values()}
    lengths = messages.listed([f"{len(one.explanation.ids):,}" for one in rows.values()])
    same = ", and every sample decodes to the same text" if len(texts) == 1 else ""
    messages.say(
        f"The tokens above are seed {chosen.seed}'s, and Replay shows the merges that it skips. "
        f"Other seeds skip others{same}. These rows have {lengths} tokens.",
        "note",
    )
    pictures.view(views.aligned_view(rows, _SAMPLE_BYTES), "samples")


# The tabs


def stages(encoded: Encoded, selected: tuple[int, ...], add_ends: bool) -> None:
    """Show the text at each stage of the pipeline. For plain BPE, the close-up is all."""
    if encoded.tokenizer.only_splits_and_merges:
        st.caption(f"{_CLICK} This tokenizer has no normaliser, and no start or end tokens.")
    else:
        _pipeline(encoded, selected, add_ends)
        if selected:
            st.caption(f"{_CLICK} This close-up starts from the normalised text.")
    if selected:
        _close_up(encoded, *selected)


def _pipeline(encoded: Encoded, selected: tuple[int, ...], add_ends: bool) -> None:
    """Draw each stage's result. Of a long text, only the part round a clicked token is taken."""
    text, explanation, byte = encoded.explanation.text, encoded.explanation, 0
    if len(text) > EXCERPT:
        if selected and selected == state.get().encoding.selected and explanation.ids:
            starts = runner.run(encoding.token_starts, explanation, label="Finding the token")
            byte = starts[min(encoded.tokens_before(selected[0]), len(starts) - 1)]
        st.caption("This is one part of your text, encoded by itself. Click a token for its part.")
    if explanation.dropout:
        st.caption("These stages are drawn without dropout.")
    shown = excerpt(text, byte)
    picture = stage_views.pipeline_view(encoded.tokenizer, shown, explanation.specials, add_ends)
    pictures.view(picture, "pipeline")


def _close_up(encoded: Encoded, first: int, last: int) -> None:
    """Follow the selected tokens from characters to ids, and say where the first comes from."""
    left, right = st.columns([3, 2], gap="medium")
    with left:
        pictures.view(stage_views.stages_view(encoded, first, last), "stages")
    (token,), tokenizer = encoded.items(first, first + 1), encoded.tokenizer
    if token.id < 0:
        return
    with right:
        legend = encoded.legend()
        is_merged = legend.origin(token.id) is not None
        title = "The merges that make id" if is_merged else "The token with id"
        st.markdown(f"**{title} {token.id}**")
        pictures.view(views.tree_view(legend, token.id), "tree")
        if not is_merged:
            messages.say(listing.origin(tokenizer, token.id), "note")
        if no_tree := descriptions.without_merges(tokenizer, "no merge tree"):
            messages.say(no_tree, "note")


def replay(encoded: Encoded) -> None:
    """Step through the encoding, and show chunks that the longest match would cut differently."""
    tokenizer = encoded.tokenizer
    if not (tokenizer.uses_merges or encoded.explanation.events):
        st.caption(f"{descriptions.overview(tokenizer)} It takes no steps here to replay.")
        return
    pictures.encoding(encoded, section="encoding")
    if encoded.explanation.dropout:
        return
    differences = runner.run(encoding.longest_match_differences, tokenizer, encoded.explanation)
    if not differences:
        return
    method = descriptions.words_for(tokenizer).method
    st.caption(f"{method} differs from taking the longest token that fits:")
    rows = zip((tokenizer.family, "Longest match"), zip(*differences, strict=True), strict=True)
    for name, chunks in rows:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(name, width=110)
            pictures.view(views.chunks_view(tokenizer, chunks), name)


def hidden_characters(tokenizer: Tokenizer, text: str) -> None:
    """List the text's hidden characters, and what each costs in tokens."""
    asked = tokenizer, text, state.get().encoding.specials
    costs = runner.run(encoding.hidden_costs, *asked, label="Counting")
    if costs.rows:
        st.dataframe(costs.rows, hide_index=True, width="content")
    for sentence in costs.sentences:
        messages.say(sentence)


def decode(tokenizer: Tokenizer) -> None:
    """Take pasted ids, and show their tokens and their text."""
    hint = "Paste ids: 104, 105, 33, or a list, a tensor or JSON"
    pasted = components.text_box("Ids", "encoding", "ids", rows=2, placeholder=hint, labelled=True)
    ids, chosen = tuple(read_ids(components.within_limit(pasted))), state.get().encoding
    if not ids:
        return
    borrowed = {special.id for special in tokenizer.for_chat.specials} - tokenizer.special_ids
    if borrowed and borrowed.issubset(ids):  # one alone is more likely a slip, and gets its error
        messages.say("These ids have the ChatML tokens that the Chat tab borrows.", "note")
        tokenizer = tokenizer.for_chat
    decoded = runner.run(encoding.decode, tokenizer, ids, chosen.specials, label="Decoding")
    with st.container():
        if decoded.recut:
            messages.say(decoded.recut, "info")
    pictures.view(
        views.ids_view(tokenizer, ids, page=chosen.ids_page),
        "decoded",
        title="Their tokens",
        on_page=lambda page: _change(ids_page=page),
    )
    st.code(decoded.shown, language=None, wrap_lines=True)
    with st.container(horizontal=True, vertical_alignment="center"):
        messages.say(decoded.remark, "note")
        with st.container(width=170):
            components.copy_button(decoded.text, "copy-decoded", "Copy the exact text")
