"""Encode: watch any text become tokens, under your own tokenizer or a real one."""

from functools import partial

import streamlit as st

from bpe import limits
from bpe.analysis import encoding, listing
from bpe.display import sentences, views
from bpe.display.encoded import Encoded
from bpe.engine.tokenizer import Tokenizer
from bpe.engine.work import size_of
from bpe.errors import BPEError
from bpe.formats.typed_lists import read_ids
from bpe.ui import encode_chat, shell
from bpe.ui.jobs import runner
from bpe.ui.widgets import components, messages, picker, pictures
from bpe.ui.workspace import state

shell.guard()

TABS = {
    "stages": "Stages",
    "replay": "Replay",
    "hidden": "Hidden characters",
    "decode": "Decode",
    "chat": "Chat",
}
CLICK = "Click a token above to follow it from characters to ids. Shift-click takes more."
DROPOUT = (
    "BPE-dropout skips each possible merge with this probability, so a word is cut in many ways. "
    "It is used in training a model, usually at 10%."
)
SAMPLES = 4  # of dropout
SAMPLE_BYTES = 300  # that are drawn of each

chosen, change = state.get().encoding, partial(state.change, "encoding")


def ends_switch(tokenizer: Tokenizer) -> bool:
    """Draw the switch for the start and end tokens, and say whether to add them."""
    is_on = tokenizer.adds_ends if chosen.ends == "usual" else chosen.ends == "added"
    words = {True: "added", False: "left out"}
    bound = state.tied("encoding-ends", is_on, lambda new: change(ends=words[new]))
    why = messages.literal(f"The model reads {sentences.end_tokens(tokenizer)} of every text.")
    return st.toggle("Add start and end tokens", help=why, **bound)


def encode(tokenizer: Tokenizer, add_ends: bool, seed: int = chosen.seed) -> Encoded:
    """Encode the text as the page's switches say."""
    text = components.within_limit(chosen.text)
    if not (tokenizer.uses_merges and chosen.dropout):
        return picker.encoded(tokenizer, text, chosen.specials, chosen.tab == "replay", add_ends)
    if size_of(text) > limits.DROPOUT_TEXT:
        raise BPEError(
            f"With dropout, this page takes up to {limits.DROPOUT_TEXT:,} bytes, and the text has "
            f"{size_of(text):,}. Shorten it, or set Dropout to 0. The Python API takes any length."
        )
    dropout = chosen.dropout / 100
    return picker.encoded(tokenizer, text, chosen.specials, True, add_ends, dropout, seed)


def tokens(encoded: Encoded, summary: encoding.Summary) -> None:
    """Draw the figures, the tokens and the ids."""
    with st.container(horizontal=True, vertical_alignment="center"):
        messages.figures(summary.figures)
        messages.say(summary.round_trip, "warning" if summary.lossy else "note")
    pictures.view(
        views.tokens_view(encoded, chosen.text_page),
        "tokens",
        title="Tokens",
        ids=summary.ids,
        selected=encoded.selection(chosen.selected),
        on_select=lambda _, places: change(selected=places),
        on_page=lambda page: change(text_page=page),
    )


def dropout_samples(tokenizer: Tokenizer, add_ends: bool) -> None:
    """Draw the start of the text without dropout, and under several seeds."""
    rows = {"No dropout": picker.encoded(tokenizer, chosen.text, chosen.specials, False, add_ends)}
    for seed in range(chosen.seed, chosen.seed + SAMPLES):
        rows[f"Seed {seed}"] = encode(tokenizer, add_ends, seed)
    texts = {tokenizer.decode_bytes(one.explanation.ids) for one in rows.values()}
    lengths = messages.listed([f"{len(one.explanation.ids):,}" for one in rows.values()])
    same = ", and every sample decodes to the same text" if len(texts) == 1 else ""
    messages.say(
        f"The tokens above are seed {chosen.seed}'s, and Replay shows the merges that it skips. "
        f"Other seeds skip others{same}. These rows have {lengths} tokens.",
        "note",
    )
    pictures.view(views.aligned_view(rows, SAMPLE_BYTES), "samples")


def stages(encoded: Encoded, add_ends: bool) -> None:
    """Show the text at each stage of the pipeline. For plain BPE, the close-up is all."""
    selected = encoded.selection(chosen.selected)
    if encoded.tokenizer.only_splits_and_merges:
        st.caption(f"{CLICK} This tokenizer has no normaliser, and no start or end tokens.")
    else:
        pipeline(encoded, add_ends, selected if selected == chosen.selected else ())
        if selected:
            st.caption(f"{CLICK} This close-up starts from the normalised text.")
    if selected:
        close_up(encoded, *selected)


def pipeline(encoded: Encoded, add_ends: bool, clicked: tuple[int, ...]) -> None:
    """Draw each stage's result. Of a long text, only the part round a clicked token is taken."""
    tokenizer, explanation, byte = encoded.tokenizer, encoded.explanation, 0
    if len(chosen.text) > views.EXCERPT:
        if clicked and explanation.ids:
            starts = runner.run(encoding.token_starts, explanation, label="Finding the token")
            byte = starts[min(encoded.tokens_before(clicked[0]), len(starts) - 1)]
        st.caption("This is one part of your text, encoded by itself. Click a token for its part.")
    if explanation.dropout:
        st.caption("These stages are drawn without dropout.")
    part = views.excerpt(chosen.text, byte)
    pictures.view(views.pipeline_view(tokenizer, part, chosen.specials, add_ends), "pipeline")


def close_up(encoded: Encoded, first: int, last: int) -> None:
    """Follow the selected tokens from characters to ids, and say where the first comes from."""
    left, right = st.columns([3, 2], gap="medium")
    with left:
        pictures.view(views.stages_view(encoded, first, last), "stages")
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
        if no_tree := sentences.words_for(tokenizer).no_tree:
            messages.say(no_tree, "note")


def replay(encoded: Encoded) -> None:
    """Step through the encoding, and show chunks that the longest match would cut differently."""
    tokenizer, explanation = encoded.tokenizer, encoded.explanation
    if not (tokenizer.uses_merges or explanation.events):
        st.caption(f"{sentences.overview(tokenizer)} It takes no steps here to replay.")
        return
    pictures.encoding(encoded, section="encoding")
    if explanation.dropout:
        return
    if differences := runner.run(encoding.longest_match_differences, tokenizer, explanation):
        method = sentences.words_for(tokenizer).method
        st.caption(f"{method} differs from taking the longest token that fits:")
        for side, name in enumerate((tokenizer.family, "Longest match")):
            with st.container(horizontal=True, vertical_alignment="center"):
                st.markdown(name, width=110)
                pictures.view(views.chunks_view(tokenizer, [d[side] for d in differences]), name)


def hidden_characters(tokenizer: Tokenizer) -> None:
    """List the text's hidden characters, and what each costs in tokens."""
    asked = tokenizer, chosen.text, chosen.specials
    costs = runner.run(encoding.hidden_costs, *asked, label="Counting")
    if costs.rows:
        st.dataframe(costs.rows, hide_index=True, width="content")
    for sentence in costs.sentences:
        messages.say(sentence)


def decode(tokenizer: Tokenizer) -> None:
    """Take pasted ids, and show their tokens and their text."""
    hint = "Paste ids: 104, 105, 33, or a list, a tensor or JSON"
    components.text_box("Ids", "encoding", "ids", rows=2, placeholder=hint, labelled=True)
    if not (ids := tuple(read_ids(components.within_limit(chosen.ids)))):
        return
    borrowed = {special.id for special in tokenizer.for_chat.specials} - tokenizer.special_ids
    if borrowed and borrowed.issubset(ids):  # one alone is more likely a slip, and gets its error
        messages.say("These ids have the ChatML tokens that the Chat tab borrows.", "note")
        tokenizer = tokenizer.for_chat
    decoded = runner.run(encoding.decode, tokenizer, ids, chosen.specials, label="Decoding")
    with st.container():
        if decoded.recut:
            messages.say(decoded.recut, "info")
    picture = views.ids_view(tokenizer, ids, page=chosen.ids_page)
    pictures.view(picture, "decoded", title="Their tokens", on_page=lambda n: change(ids_page=n))
    st.code(decoded.shown, language=None, wrap_lines=True)
    with st.container(horizontal=True, vertical_alignment="center"):
        messages.say(decoded.remark, "note")
        components.copy_button(decoded.text, "copy-decoded", "Copy the exact text")


messages.purpose(encoding.PURPOSE)
with (controls := st.container(horizontal=True, vertical_alignment="bottom")):
    if menu := picker.controls():
        menu.toggle("Read special tokens as special", **state.bound("encoding", "specials"))
    if not chosen.specials:
        picker.in_force("Special tokens are read as plain text", partial(change, specials=True))

above_tabs = st.container()  # always there, so that the tabs keep the keyboard's focus
if chosen.tab != "chat":  # there, a conversation takes the place of the text
    with above_tabs:
        to_start = partial(change, step=0, page=0)  # of the replay
        components.text_box("Text", "encoding", "text", to_start, labelled=True)
        with st.container():
            tokenizer = picker.chosen(offer_real=True)
            with controls:
                add_ends = bool(tokenizer.ends) and ends_switch(tokenizer)
                if tokenizer.uses_merges and chosen.dropout:
                    option = f"Dropout {chosen.dropout}%, seed {chosen.seed}"
                    picker.in_force(option, partial(change, dropout=0))
            if tokenizer.uses_merges and menu:
                left, right = menu.columns(2)
                bound = state.bound("encoding", "dropout")
                left.number_input("Dropout, in %", 0, 100, step=10, help=DROPOUT, **bound)
                right.number_input("Seed", 0, 2**31 - 1, **state.bound("encoding", "seed"))
            encoded = encode(tokenizer, add_ends)
            summary = runner.run(encoding.summarise, tokenizer, encoded.explanation)
        tokens(encoded, summary)
        if encoded.explanation.dropout and chosen.text:
            dropout_samples(tokenizer, add_ends)

with state.tabs("encoding", TABS) as tab:
    if tab == "decode":
        decode(tokenizer)
    elif tab == "chat":
        encode_chat.show(picker.chosen())
    elif not chosen.text:
        st.caption("Type some text above.")
    elif tab == "stages":
        stages(encoded, add_ends)
    elif tab == "replay":
        replay(encoded)
    else:
        hidden_characters(tokenizer)
