"""Vocabulary: look through any tokenizer's tokens, and take it in or out as a file."""

import math
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import streamlit as st

from bpe.analysis import listing, search
from bpe.analysis.search import Inventory
from bpe.display import sentences, views
from bpe.display.labels import label
from bpe.display.legend import Legend
from bpe.display.sentences import counted
from bpe.engine.tokenizer import Tokenizer
from bpe.errors import BPEError
from bpe.formats.registry import FORMATS
from bpe.ui import experiments, shell, vocabulary_downloads
from bpe.ui.jobs import runner
from bpe.ui.widgets import messages, picker, pictures, reports
from bpe.ui.workspace import state

shell.guard()

TABS = {"tokens": "Tokens", "shape": "Lengths and kinds", "files": "Upload and download"}
ROWS = 100  # of the table at a time
ROWS_IN_VIEW = 14  # in a small window
ROW_HEIGHT = 26  # in pixels
FILL_WINDOW = "<style>.st-key-long-table { flex: none; height: max(400px, 100vh - 410px) }</style>"
CHILDREN = 60
MATCHES = {"contains": "contains", "starts": "starts with", "ends": "ends with", "hex": "has hex"}
KINDS = {"all": "any", **search.KINDS}
ORDERS = {"newest": "highest id first", "id": "lowest id first", "longest": "longest first"}
# Heading, width and tooltip. Left to itself, one long token in any column but the last
# would push the rest out of sight.
COLUMNS = {
    "new": ("new", 50, "Training added this token to the tokenizer that it went on from"),
    "token": ("token", 160, None),
    "left parent": ("left parent", 100, "The first of the two tokens that were merged"),
    "right parent": ("right parent", 100, "The second of the two tokens that were merged"),
    "count when merged": ("count", 70, "How often the pair occurred when it was merged"),
    "score": ("score", 90, "The logarithm of the token's probability. The higher, the commoner"),
    "bytes": ("bytes in hex", None, "The token's text in UTF-8, two hex digits for each byte"),
}


def tokens(tokenizer: Tokenizer, stock: Inventory) -> None:
    """Draw the search and one page of its results, beside the selected token's family."""
    left, right = st.columns([3, 2], gap="medium")
    with left:
        search_controls()
        if not (ids := found(tokenizer, stock)):
            messages.say("No token matches. Capitals and spaces count.", "info")
            return
        ids = one_page(tokenizer, ids)
        table(tokenizer, ids)
    with right:
        ordinary = (id for id in ids if id not in tokenizer.special_ids)
        id = selected(tokenizer)
        family(tokenizer, next(ordinary, ids[0]) if id is None else id)


def search_controls() -> None:
    """Draw the search box and its menus. Changing any goes back to the first page of results."""

    def bound_to_search(field: str, **how: Any) -> dict[str, Any]:
        bound = state.bound("vocabulary", field, **how)

        def start_again() -> None:
            bound["on_change"]()
            state.change("vocabulary", page=1, token=-1, token_hex="")

        return bound | {"on_change": start_again}

    def menu(title: str, field: str, options: Mapping[Any, str], width: int) -> None:
        bound = bound_to_search(field, among=options)
        st.selectbox(title, options, format_func=options.__getitem__, width=width, **bound)

    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        hint = "C3 A9" if state.get().vocabulary.match == "hex" else "Text, an id or hex"
        st.text_input("Search", placeholder=hint, live=True, width=220, **bound_to_search("search"))
        menu("Token", "match", MATCHES, 130)
        menu("Kind", "kind", KINDS, 195)
        menu("Order", "order", ORDERS, 155)


def found(tokenizer: Tokenizer, stock: Inventory) -> list[int]:
    """Run the search, and say how the query was read if that was not as plain text."""
    chosen = state.get().vocabulary
    ids = search.listed(stock, chosen.kind, chosen.order)
    if chosen.search:
        ids, note = search.find(tokenizer, chosen.search, chosen.match, ids)
        if note:
            messages.say(note, "note")
    elif chosen.kind == "all" and (folded := listing.numbered_specials(tokenizer)):
        ids = [id for id in ids if id not in folded]
        st.caption(
            f"{len(folded):,} more numbered special tokens are folded away. "
            "Choose the kind “special” to list them."
        )
    return ids


def one_page(tokenizer: Tokenizer, ids: list[int]) -> list[int]:
    """Draw the line above the table, with its buttons for pages. Return the ids on this page."""
    pages = math.ceil(len(ids) / ROWS)
    page = min(state.get().vocabulary.page, pages)
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        sight = "how it was made" if tokenizer.merges or tokenizer.is_ranked else "what it is"
        space = messages.literal(label(tokenizer.pretokenizer.space_mark or " "))
        st.caption(
            f"{counted(len(ids), 'token')}. Click one to see {sight}. Bytes are in hex (base 16), "
            f"two digits for each: 20 is a space, drawn as {space}."
        )
        if pages > 1:
            bound = state.bound("vocabulary", "page", page, as_default=True)
            st.pagination(pages, max_visible_pages=5, **bound)
    return ids[(page - 1) * ROWS : page * ROWS]


def table(tokenizer: Tokenizer, ids: list[int]) -> None:
    """Draw a table of tokens, in which a click selects the row's token."""
    # With other tokens in its rows it is another table, so no highlight stays behind.
    key = f"found-{hash(tuple((id, tokenizer.vocabulary[id]) for id in ids))}"

    def on_select() -> None:
        for row, _column in st.session_state[key]["selection"]["cells"]:
            select(tokenizer, ids[row])

    columns = {
        name: st.column_config.Column(heading, width=width, help=explanation)
        for name, (heading, width, explanation) in COLUMNS.items()
    }
    is_long = len(ids) > ROWS_IN_VIEW
    place = st.container(key="long-table" if is_long else "short-table")
    st.html(FILL_WINDOW)
    place.dataframe(
        listing.token_table(tokenizer, ids),
        height="stretch" if is_long else "content",
        row_height=ROW_HEIGHT,
        hide_index=True,
        column_config=columns,
        placeholder="",
        key=key,
        on_select=on_select,
        selection_mode="single-cell",
    )


def family(tokenizer: Tokenizer, id: int) -> None:
    """Draw a token's merge tree, and the tokens that are built from it."""
    no_tree = sentences.words_for(tokenizer).no_tree
    st.markdown(f"**Token {id}**" if no_tree else f"**Merge tree of token {id}**")
    pictures.view(views.tree_view(Legend(tokenizer), id), "tree")
    messages.say(listing.origin(tokenizer, id), "note")
    if no_tree:
        messages.say(no_tree, "note")
    elif children := listing.built_from(tokenizer, id, CHILDREN + 1):
        title = "Tokens built from it"
        reports.tokens(
            title, tokenizer, children, CHILDREN, on_select=lambda id, _: select(tokenizer, id)
        )
    else:
        st.caption("No token is built from it.")


def select(tokenizer: Tokenizer, id: int) -> None:
    """Make this the selected token."""
    state.change("vocabulary", token=id, token_hex=tokenizer.vocabulary[id].hex())


def selected(tokenizer: Tokenizer) -> int | None:
    """Give the selected token's id in this tokenizer, which may not be where it was selected."""
    chosen = state.get().vocabulary
    here = tokenizer.vocabulary.get(chosen.token)
    is_spelled = re.fullmatch("([0-9a-f]{2})+", chosen.token_hex)  # a link may give only the id
    if here is not None and (not is_spelled or here.hex() == chosen.token_hex):
        select(tokenizer, chosen.token)
        return chosen.token
    if is_spelled:
        spelling = bytes.fromhex(chosen.token_hex)
        with suppress(BPEError):
            return tokenizer.token_id(spelling)
        messages.say(f"You selected “{label(spelling)}”, which this tokenizer lacks.", "note")
    return None


def lengths_and_kinds(tokenizer: Tokenizer, stock: Inventory) -> None:
    """Draw how many tokens there are of each length and kind, and the longest."""
    label = "Count the alphabet too: the smallest tokens, which are single bytes or characters"
    shapes = listing.census(stock, st.toggle(label, **state.bound("vocabulary", "with_alphabet")))
    settings = experiments.tokenizer_columns([picker.current()])
    settings["alphabet counted"] = shapes["in_alphabet"].any()
    left, right = st.columns(2, gap="medium")
    with left:
        st.markdown("**Token lengths**")
        reports.show(listing.lengths(shapes), "token-lengths", settings, "Tokens of each length")
    with right:
        st.markdown("**Kinds of token**")
        reports.show(listing.kinds(shapes), "token-kinds", settings, "Tokens of each kind")
    st.markdown("**The longest tokens**")
    ordinary = {shape: ids for shape, ids in stock.items() if shape.kind != "special"}
    longest = listing.token_table(tokenizer, search.listed(ordinary, "all", "longest")[:20])
    st.dataframe(longest.filter(["length", "id", "token"]), hide_index=True, width="content")


def upload_and_download(tokenizer: Tokenizer) -> None:
    """Draw the upload box, and the downloads of this tokenizer."""
    left, right = st.columns(2, gap="large")
    with right:
        st.markdown("**Open a tokenizer**")
        picker.uploader()
        st.caption("The format is told from the file's content.", help=", ".join(FORMATS))
    with left:
        st.markdown("**Download this tokenizer**")
        with st.container(), messages.explained():
            vocabulary_downloads.tokenizer_download(tokenizer)
        st.markdown("**For a spreadsheet (CSV)**")
        with st.container(horizontal=True):
            vocabulary_downloads.table_downloads(tokenizer)


messages.purpose(
    "A vocabulary is the list of all the tokens that a tokenizer knows: search it, and click a "
    "token to see where it comes from."
)
with (controls := st.container(horizontal=True, vertical_alignment="bottom")):
    picker.controls()
with st.container():
    tokenizer = picker.chosen()
    stock = runner.run(search.take_stock, tokenizer, label="Sorting tokens")
with controls, st.container():
    signs = sentences.signs(tokenizer, tokenizer.vocabulary.keys())
    messages.say(" ".join([sentences.overview(tokenizer), *signs.values()]), "note")
with state.tabs("vocabulary", TABS) as tab:
    if tab == "tokens":
        tokens(tokenizer, stock)
    elif tab == "shape":
        lengths_and_kinds(tokenizer, stock)
    else:
        upload_and_download(tokenizer)
