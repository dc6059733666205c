"""The Encode page's Stages tab: the text at each stage of the pipeline, and one token close up."""

import streamlit as st

from bpe.analysis import encoding, listing
from bpe.display import descriptions, stage_views, views
from bpe.display.encoded import Encoded
from bpe.display.stage_views import EXCERPT, excerpt
from bpe.ui.jobs import runner
from bpe.ui.widgets import messages, pictures
from bpe.ui.workspace import state

_CLICK = "Click a token above to follow it from characters to ids. Shift-click takes more."


def show(encoded: Encoded, selected: tuple[int, ...], add_ends: bool) -> None:
    """Draw the tab. For plain BPE, the close-up is already the whole pipeline."""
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
