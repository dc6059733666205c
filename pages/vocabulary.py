"""Vocabulary: look through any tokenizer's tokens, and take it in or out as a file."""

import math
import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from bpe.analysis import listing, search
from bpe.analysis.search import Inventory, Rows
from bpe.display import descriptions, views
from bpe.display.labels import label
from bpe.display.legend import Legend
from bpe.display.sentences import counted
from bpe.engine.tokenizer import Tokenizer
from bpe.formats.registry import FORMATS
from bpe.ui import shell, vocabulary_downloads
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
# Heading, width and tooltip. Left to itself, one long token pushes the rest out of sight.
COLUMNS = {
    "new": ("new", 50, "Training added this token to the tokenizer that it went on from"),
    "token": ("token", 160, None),
    "bytes": ("bytes in hex", 160, "The token's text in UTF-8, two hex digits for each byte"),
    "left parent": ("left parent", 100, "The first of the two tokens that were merged"),
    "right parent": ("right parent", 100, "The second of the two tokens that were merged"),
    "count when merged": ("count", 70, "How often the pair occurred when it was merged"),
    "score": ("score", 90, "The logarithm of the token's probability. The higher, the commoner"),
}


def tokens(tokenizer: Tokenizer, stock: Inventory) -> None:
    """Draw the search and its results, beside the selected token's family."""
    left, right = st.columns([3, 2], gap="medium")
    with left:
        search_controls()
        if not len(rows := found(stock)):
            messages.say("No token matches. Capitals and spaces count.", "info")
            return
        listed = paged_table(tokenizer, stock, rows)
    with right:
        ordinary = (id for id in listed if id not in tokenizer.special_ids)
        id = selected(tokenizer)
        family(tokenizer, next(ordinary, listed[0]) if id is None else id)


def search_controls() -> None:
    """Draw the search box and its menus. Changing any goes back to the first page of results."""

    def bound_to_search(field: str) -> dict[str, Any]:
        bound = state.bound("vocabulary", field)

        def start_again() -> None:
            bound["on_change"]()
            state.change("vocabulary", page=1, token=-1, token_hex="")

        return bound | {"on_change": start_again}

    def menu(title: str, field: str, options: Mapping[Any, str], width: int) -> None:
        st.selectbox(
            title, options, format_func=options.__getitem__, width=width, **bound_to_search(field)
        )

    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        hint = "C3 A9" if state.get().vocabulary.match == "hex" else "Text, an id or hex"
        st.text_input("Search", placeholder=hint, live=True, width=220, **bound_to_search("search"))
        menu("Token", "match", MATCHES, 130)
        menu("Kind", "kind", KINDS, 195)
        menu("Order", "order", ORDERS, 155)


def found(stock: Inventory) -> Rows:
    """Run the search, and say how the query was read if that was not as plain text."""
    chosen = state.get().vocabulary
    result = search.find(stock, chosen.search, chosen.match, chosen.kind, chosen.order)
    if result.note:
        messages.say(result.note, "note")
    folded = search.numbered_specials(stock)
    if chosen.search or chosen.kind != "all" or not len(folded):
        return result.rows
    st.caption(
        f"{len(folded):,} more numbered special tokens are folded away. "
        "Choose the kind “special” to list them."
    )
    return result.rows[~np.isin(result.rows, folded)]


def paged_table(tokenizer: Tokenizer, stock: Inventory, rows: Rows) -> list[int]:
    """Draw one page of the rows, and return the ids on it."""
    pages = math.ceil(len(rows) / ROWS)
    page = min(state.get().vocabulary.page, pages)
    shown = rows[(page - 1) * ROWS : page * ROWS]
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        sight = "how it was made" if tokenizer.merges or tokenizer.is_ranked else "what it is"
        space = messages.literal(label(tokenizer.pretokenizer.space_mark or " "))
        st.caption(
            f"{counted(len(rows), 'token')}. Click one to see {sight}. Bytes are in hex (base 16), "
            f"two digits for each: 20 is a space, drawn as {space}."
        )
        if pages > 1:
            st.pagination(pages, max_visible_pages=5, **state.bound("vocabulary", "page", page))
    table(tokenizer, listing.token_table(tokenizer, stock, shown))
    return list(map(int, stock.ids[shown]))


def table(tokenizer: Tokenizer, tokens: pd.DataFrame) -> None:
    """Draw a table of tokens, in which a click selects the row's token."""
    ids = tokens["id"].tolist()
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
        tokens,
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
    no_tree = descriptions.without_merges(tokenizer, "no merge tree")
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
    if not re.fullmatch("([0-9a-f]{2})+", chosen.token_hex):  # a link may give only the id
        if chosen.token not in tokenizer.vocabulary:
            return None
        select(tokenizer, chosen.token)
        return chosen.token
    spelling = bytes.fromhex(chosen.token_hex)
    id = listing.same_token(tokenizer, chosen.token, spelling)
    if id is None:
        messages.say(f"You selected “{label(spelling)}”, which this tokenizer lacks.", "note")
    return id


def lengths_and_kinds(tokenizer: Tokenizer, stock: Inventory) -> None:
    """Draw how many tokens there are of each length and kind, and the longest."""
    label = "Count the alphabet too: the smallest tokens, which are single bytes or characters"
    rows = listing.charted(stock, st.toggle(label, **state.bound("vocabulary", "with_alphabet")))
    settings = reports.tokenizer_columns([picker.current()])
    settings["alphabet counted"] = bool(stock.in_alphabet[rows].any())
    left, right = st.columns(2, gap="medium")
    with left:
        st.markdown("**Token lengths**")
        reports.show(
            listing.lengths(stock, rows), "token-lengths", settings, "Tokens of each length"
        )
    with right:
        st.markdown("**Kinds of token**")
        reports.show(listing.kinds(stock, rows), "token-kinds", settings, "Tokens of each kind")
    st.markdown("**The longest tokens**")
    longest = listing.token_table(tokenizer, stock, listing.longest(stock, 20))
    st.dataframe(longest[["length", "id", "token"]], hide_index=True, width="content")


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
    signs = descriptions.signs(tokenizer, tokenizer.vocabulary.keys())
    messages.say(" ".join([descriptions.overview(tokenizer), *signs.values()]), "note")
with state.tabs("vocabulary", TABS) as tab:
    if tab == "tokens":
        tokens(tokenizer, stock)
    elif tab == "shape":
        lengths_and_kinds(tokenizer, stock)
    else:
        upload_and_download(tokenizer)
