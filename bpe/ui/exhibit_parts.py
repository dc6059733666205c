"""Drawing the parts of an exhibit, from `bpe.teaching.exhibits`, with Streamlit."""

import html
from collections.abc import Callable, Iterable
from typing import Any

import msgspec
import streamlit as st

from bpe.errors import valid_text
from bpe.formats import catalogue
from bpe.teaching import exhibits
from bpe.teaching.exhibits import Link, Part
from bpe.teaching.lesson import specimens
from bpe.ui import hosting
from bpe.ui.widgets import components, messages, picker_sources, pictures, reports
from bpe.ui.workspace import state, storage
from bpe.ui.workspace.contents import for_link
from bpe.ui.workspace.schema import Workspace

Press = Callable[..., None] | None


def draw(parts: Iterable[Part], section: str, key: str = "part", press: Press = None) -> None:
    """Draw some parts, with their inputs tied to a section of the workspace.

    Pictures' keys start with `key`. When a button is pressed, `press` is called with its action.
    """
    for place, part in enumerate(parts):
        _draw(part, section, f"{key}-{place}", press)


def _draw(part: Part, section: str, key: str, press: Press) -> None:
    match part:
        case exhibits.Box(name, label, rows, placeholder):
            labelled = label != exhibits.Box.label
            components.text_box(
                label, section, name, rows=rows, placeholder=placeholder, labelled=labelled
            )
        case exhibits.Menu(name, label, titles, drop=True):
            bound = state.bound(section, name, among=titles)
            st.selectbox(label, titles, format_func=titles.__getitem__, **bound)
        case exhibits.Menu(name, label, titles):
            components.choice(label, section, name, titles, wrap=True)
        case exhibits.Switch(name, label):
            st.toggle(label, **state.bound(section, name))
        case exhibits.Number(name, label, least, most):
            st.number_input(label, least, most, **state.bound(section, name))
        case exhibits.Button(label, action, primary):
            kind: Any = "primary" if primary else "secondary"
            st.button(messages.literal(label), on_click=press, args=action, type=kind)
        case exhibits.Row(parts=parts) if parts:
            with st.container(horizontal=True, gap="xsmall"):
                for place, inner in enumerate(parts):
                    is_small = isinstance(inner, exhibits.Menu | exhibits.Switch | exhibits.Button)
                    with st.container(width="content" if is_small else "stretch", gap=None):
                        _draw(inner, section, f"{key}-{place}", press)
        case exhibits.Offer(text):
            _offer_real_ones(text)
        case exhibits.Say(text, tone, title) if title:
            body = f"<strong>{html.escape(title)}</strong><br>{html.escape(text)}"
            st.html(f'<p class="message {tone}">{valid_text(body)}</p>')
        case exhibits.Say(text, tone) if text:
            messages.say(text, tone)
        case exhibits.Figures(values):
            messages.figures(values)
        case exhibits.Picture(picture, title, small=True):
            st.caption(messages.literal(title))
            pictures.view(picture, key)
        case exhibits.Picture(picture, title, ids):
            pictures.view(picture | {"foldMenu": True}, key, title=title, ids=ids)
        case exhibits.Player(replay, step):
            pictures.player(replay, key, step=step)
        case exhibits.Chart(figure, alt):
            reports.chart(figure, key, alt)
        case exhibits.Table():
            _table(part)
        case Link(text) if url := _address(part):
            st.link_button(text, url, icon=":material/open_in_new:", type="tertiary")
    if isinstance(part, exhibits.Input) and part.hint:
        messages.say(part.hint, "note")


def _address(link: Link) -> str | None:
    """Give a link's address on this server, or None if it would be too long."""
    workspace = Workspace(page=link.page)
    if link.example:
        workspace = workspace.with_example(link.example)
    for section, values in link.sections.items():
        typed = msgspec.convert(values, type(getattr(workspace, section)))
        workspace = workspace.changed(section, **{name: getattr(typed, name) for name in values})
    return storage.link(for_link(workspace), hosting.base_url())


def _table(table: exhibits.Table) -> None:
    """Show a table as HTML. Unlike Streamlit's own, it can hold links and reads as a table."""

    def cell(content: str | Link) -> str:
        if isinstance(content, str):
            return f"<td><bdi>{html.escape(content)}</bdi></td>"
        url, text = html.escape(_address(content) or ""), html.escape(content.text)
        return f'<td><a href="{url}" target="_blank" rel="noopener">{text}</a></td>'

    if table.headed:
        st.subheader(messages.literal(table.title), anchor=False)
    head = "".join(f"<th>{html.escape(column)}</th>" for column in table.columns)
    body = "".join(f"<tr>{''.join(map(cell, row))}</tr>" for row in table.rows)
    title = html.escape(table.title)
    st.html(
        f'<div class="small-table" role="group" tabindex="0" aria-label="{title}">'
        f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>"
    )


def _offer_real_ones(reason: str) -> None:
    """Say that an exhibit shows a miniature, and offer to download the real vocabularies."""
    missing = []
    for names in (specimens.OLDER, specimens.NEWER):
        allowed = [name for name in names if name in hosting.vocabularies()]
        missing += [] if any(map(catalogue.is_kept, allowed)) else allowed[:1]
    if missing:
        picker_sources.offer(missing, reason, primary=False)
    else:
        messages.say(reason, "note")
