"""Vocabulary: look through any tokenizer's tokens, and take it in or out as a file."""

import streamlit as st

from bpe.analysis import listing
from bpe.formats.registry import FORMATS
from bpe.ui import shell
from bpe.ui.vocabulary import browsing, downloads
from bpe.ui.widgets import charts, messages, picker, reports
from bpe.ui.workspace import state

shell.guard()

messages.purpose(
    "A vocabulary is the list of all the tokens that a tokenizer knows: search it, and click a "
    "token to see where it comes from."
)
with (controls := st.container(horizontal=True, vertical_alignment="bottom")):
    picker.controls()
with st.container():
    tokenizer = picker.chosen()
    stock = browsing.stock_of(tokenizer)
with controls, st.container():
    browsing.overview(tokenizer)
settings = reports.tokenizer_settings([picker.current()])

TABS = {"tokens": "Tokens", "shape": "Lengths and kinds", "files": "Upload and download"}
with state.tabs("vocabulary", TABS) as tab:
    if tab == "tokens":
        left, right = st.columns([3, 2], gap="medium")
        with left:
            browsing.search_controls()
            if len(rows := browsing.found(stock)):
                listed = browsing.paged_table(tokenizer, stock, rows)
                with right:
                    browsing.family(tokenizer, stock, listed)
            else:
                messages.say("No token matches. Capitals and spaces count.", "info")

    elif tab == "shape":
        bound = state.bound("vocabulary", "with_alphabet")
        label = "Count the alphabet too: the smallest tokens, which are single bytes or characters"
        rows = listing.charted(stock, st.toggle(label, **bound))
        settings |= {"alphabet counted": bool(stock.in_alphabet[rows].any())}
        left, right = st.columns(2, gap="medium")
        with left:
            st.markdown("**Token lengths**")
            report = listing.lengths(stock, rows)
            charts.show(listing.lengths_chart(report.table), "lengths", "Tokens of each length")
            reports.conclude(report, "token-lengths", settings)
        with right:
            st.markdown("**Kinds of token**")
            report = listing.kinds(stock, rows)
            charts.show(listing.kinds_chart(report.table), "kinds", "Tokens of each kind")
            reports.conclude(report, "token-kinds", settings)
        st.markdown("**The longest tokens**")
        longest = listing.token_table(tokenizer, stock, listing.longest(stock, 20))
        st.dataframe(longest[["length", "id", "token"]], hide_index=True, width="content")

    else:
        left, right = st.columns(2, gap="large")
        with right:
            st.markdown("**Open a tokenizer**")
            picker.uploader()
            st.caption("The format is told from the file's content.", help=", ".join(FORMATS))
        with left:
            st.markdown("**Download this tokenizer**")
            with st.container(), messages.explained():
                downloads.tokenizer_download(tokenizer)
            st.markdown("**For a spreadsheet (CSV)**")
            with st.container(horizontal=True):
                downloads.table_downloads(tokenizer)
