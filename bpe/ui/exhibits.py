"""Drawing any exhibit's parts with Streamlit. `bpe/teaching/exhibits.py` describes them."""

import html
from collections import Counter
from collections.abc import Callable, Iterable

import msgspec
import streamlit as st

from bpe.teaching import exhibits
from bpe.teaching.exhibits import Link, Part
from bpe.ui import hosting
from bpe.ui.widgets import components, messages, pictures, reports
from bpe.ui.workspace import state, storage
from bpe.ui.workspace.contents import for_link
from bpe.ui.workspace.schema import Workspace
from bpe.ui.workspace.train_actions import with_example


def draw(parts: Iterable[Part], section: str, key: str, offer: Callable[[str], None]) -> None:
    """Draw some parts, with their inputs tied to a section of the workspace.

    The pictures' keys start with `key`. `offer` draws an Offer, given its text.
    """
    drawn = Counter[str]()

    def one(part: Part) -> None:
        kind = type(part).__name__.lower()
        drawn[kind] += 1
        own_key = f"{key}-{kind}-{drawn[kind]}"
        match part:
            case exhibits.Box(name, label, rows, placeholder):
                labelled = label != exhibits.Box.label
                components.text_box(
                    label, section, name, rows=rows, placeholder=placeholder, labelled=labelled
                )
            case exhibits.Menu(name, label, options):
                st.segmented_control(
                    label,
                    options,
                    format_func=options.__getitem__,
                    required=True,
                    label_visibility="collapsed",
                    wrap=True,
                    **state.bound(section, name),
                )
            case exhibits.Switch(name, label):
                st.toggle(label, **state.bound(section, name))
            case exhibits.Row():
                with st.container(horizontal=True, vertical_alignment="top"):
                    for inner in part.parts:
                        is_small = isinstance(inner, exhibits.Menu | exhibits.Switch)
                        with st.container(width="content" if is_small else "stretch"):
                            one(inner)
            case exhibits.Say(text, tone):
                messages.say(text, tone)
            case exhibits.Heading(text):
                st.subheader(messages.literal(text), anchor=False)
            case exhibits.Figures(values):
                messages.figures(values)
            case exhibits.Picture(picture, title, ids):
                pictures.view(picture, own_key, title=title, ids=ids)
            case exhibits.Player(replay, step):
                pictures.player(replay, own_key, step=step)
            case exhibits.Chart(figure, alt):
                reports.chart(figure, own_key, alt)
            case exhibits.Table():
                st.html(_table(part))
            case exhibits.Offer(text):
                offer(text)
            case Link(text):
                if url := address(part):
                    st.link_button(text, url, icon=":material/open_in_new:", type="tertiary")

    for part in parts:
        one(part)


def workspace_of(link: Link) -> Workspace:
    """Set up the workspace that a link describes."""
    workspace = Workspace(page=link.page)
    if link.example:
        workspace = with_example(workspace, link.example)
    for section, values in link.sections.items():
        typed = msgspec.convert(values, type(getattr(workspace, section)))
        workspace = workspace.changed(section, **{name: getattr(typed, name) for name in values})
    return workspace


def address(link: Link) -> str | None:
    """Give a link's address on this server, or None if it would be too long."""
    return storage.link(for_link(workspace_of(link)), hosting.base_url())


def _table(table: exhibits.Table) -> str:
    """Write a table as HTML. Unlike Streamlit's own, it can hold links and reads as a table."""

    def cell(content: str | Link) -> str:
        if isinstance(content, str):
            return f"<td><bdi>{html.escape(content)}</bdi></td>"
        url, text = html.escape(address(content) or ""), html.escape(content.text)
        return f'<td><a href="{url}" target="_blank" rel="noopener">{text}</a></td>'

    head = "".join(f"<th>{html.escape(column)}</th>" for column in table.columns)
    body = "".join(f"<tr>{''.join(map(cell, row))}</tr>" for row in table.rows)
    title = html.escape(table.title)
    return (
        f'<div class="small-table" role="group" tabindex="0" aria-label="{title}">'
        f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>"
    )
