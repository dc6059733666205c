"""The Learn page's pieces: the contents, an exhibit's parts, the question and the way onward."""

import html
from collections import Counter
from collections.abc import Iterable

import msgspec
import streamlit as st

from bpe.engine.tokenizer import Tokenizer
from bpe.formats import catalogue
from bpe.teaching import exhibits
from bpe.teaching.exhibits import Link, Part
from bpe.teaching.lesson import course, experiments, plan
from bpe.teaching.lesson.chapter import ChapterName, Prose
from bpe.teaching.lesson.experiments import Specimens
from bpe.ui import browser, hosting
from bpe.ui.widgets import components, messages, picker, picker_sources, pictures, reports
from bpe.ui.workspace import state, storage
from bpe.ui.workspace.answers import Reply
from bpe.ui.workspace.contents import for_link
from bpe.ui.workspace.schema import Workspace

# The contents


def contents() -> None:
    """Show the lesson's parts, and the row of chapters in the open one."""
    name = state.get().learn.chapter
    unit = None if name == "teachers" else course.unit_of(name)
    with st.container(key="lesson-contents"):
        with st.container(horizontal=True, vertical_alignment="center"):
            messages.purpose(unit.purpose if unit else plan.PURPOSE)
            _part_switch(unit.title if unit else plan.TITLE)
        if unit:
            st.pills(
                "Chapter",
                unit.chapters,
                format_func=course.short_title,
                required=True,
                label_visibility="collapsed",
                wrap=True,
                **state.bound("learn", "chapter"),
            )
    # On a phone, Next is far down the page. The script runs again only when its text changes.
    to_top = browser.with_selectors("document.querySelector('[data-st=main]')?.scrollTo(0, 0)")
    with st.container(key="chapter-extras"):
        st.html(f"<style>{course.STYLE.read_text('utf-8')}{browser.read('learn.css')}</style>")
        script = f"{{ {course.SCRIPT.read_text('utf-8')} }} {to_top} // {name}"
        st.html(f"<script>{script}</script>", unsafe_allow_javascript=True)


def _part_switch(title: str) -> None:
    """Offer the other parts. Each opens on the chapter at which the reader left it."""
    firsts = {unit.title: next(iter(unit.chapters)) for unit in course.UNITS}
    places = st.session_state.setdefault("lesson-places", {**firsts, plan.TITLE: "teachers"})
    places[title] = state.get().learn.chapter
    st.session_state["lesson-part"] = title
    st.segmented_control(
        "Part",
        list(places),
        required=True,
        label_visibility="collapsed",
        wrap=True,
        key="lesson-part",
        on_change=lambda: state.change("learn", chapter=places[st.session_state["lesson-part"]]),
    )


# The exhibit


def draw(parts: Iterable[Part], key: str) -> None:
    """Draw some parts, with their inputs tied to the workspace. Pictures' keys start with `key`."""
    drawn = Counter[str]()

    def one(part: Part) -> None:
        kind = type(part).__name__.lower()
        drawn[kind] += 1
        own_key = f"{key}-{kind}-{drawn[kind]}"
        match part:
            case exhibits.Box(name, label, rows, placeholder):
                labelled = label != exhibits.Box.label
                components.text_box(
                    label, "learn", name, rows=rows, placeholder=placeholder, labelled=labelled
                )
            case exhibits.Menu(name, label, options):
                components.choice(label, "learn", name, options, wrap=True)
            case exhibits.Switch(name, label):
                st.toggle(label, **state.bound("learn", name))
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
                _offer_real_ones(text)
            case Link(text):
                if url := _address(part):
                    st.link_button(text, url, icon=":material/open_in_new:", type="tertiary")
            case _:
                raise TypeError(f"Only the site draws a {kind}.")

    for part in parts:
        one(part)


def _workspace_of(link: Link) -> Workspace:
    """Set up the workspace that a link describes."""
    workspace = Workspace(page=link.page)
    if link.example:
        workspace = workspace.with_example(link.example)
    for section, values in link.sections.items():
        typed = msgspec.convert(values, type(getattr(workspace, section)))
        workspace = workspace.changed(section, **{name: getattr(typed, name) for name in values})
    return workspace


def _address(link: Link) -> str | None:
    """Give a link's address on this server, or None if it would be too long."""
    return storage.link(for_link(_workspace_of(link)), hosting.base_url())


def _table(table: exhibits.Table) -> str:
    """Write a table as HTML. Unlike Streamlit's own, it can hold links and reads as a table."""

    def cell(content: str | Link) -> str:
        if isinstance(content, str):
            return f"<td><bdi>{html.escape(content)}</bdi></td>"
        url, text = html.escape(_address(content) or ""), html.escape(content.text)
        return f'<td><a href="{url}" target="_blank" rel="noopener">{text}</a></td>'

    head = "".join(f"<th>{html.escape(column)}</th>" for column in table.columns)
    body = "".join(f"<tr>{''.join(map(cell, row))}</tr>" for row in table.rows)
    title = html.escape(table.title)
    return (
        f'<div class="small-table" role="group" tabindex="0" aria-label="{title}">'
        f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>"
    )


def specimens_at_hand() -> Specimens:
    """Choose the tokenizers for the second part. One that cannot be read gets a message."""
    real: dict[str, Tokenizer] = {}
    with st.container(key="unreadable-vocabularies"):
        for names in (experiments.OLDER, experiments.NEWER):
            for name in filter(catalogue.is_kept, _offered(names)):
                with messages.explained():
                    real[name] = picker.named(name)
                    break
    return experiments.choose(real)


def _offer_real_ones(reason: str) -> None:
    """Say that an exhibit shows a miniature, and offer to download the real vocabularies."""
    choices = map(_offered, (experiments.OLDER, experiments.NEWER))
    missing = [names[0] for names in choices if names and not any(map(catalogue.is_kept, names))]
    if missing:
        picker_sources.offer(missing, reason, primary=False)
    else:
        messages.say(reason, "note")


def _offered(names: Iterable[str]) -> list[str]:
    """Keep the vocabularies that this server's host allows."""
    return [name for name in names if name in hosting.vocabularies()]


# The words, the question and the way onward


def sources(prose: Prose) -> None:
    """Link to the publications that a chapter cites."""
    links = [f"[{messages.literal(source.title)}]({source.url})" for source in prose.sources]
    if links:
        st.caption(f"{prose.sources_label} {'; '.join(links)}")


def question(name: ChapterName, prose: Prose) -> None:
    """Ask a chapter's question, and say whether the chosen answer is right."""
    key, texts = f"question-{name}", [option.text for option in prose.options]

    def keep() -> None:
        if (index := st.session_state[key]) is not None:
            state.put_answers(state.answers().with_reply(Reply(name, texts[index])))

    given = state.answers().reply(name)
    st.session_state[key] = texts.index(given) if given in texts else None
    answer = st.radio(
        f"**Question.** {messages.literal(prose.question)}",
        range(len(texts)),
        index=None,
        format_func=lambda index: messages.literal(texts[index]),
        horizontal=all(len(text) < 16 for text in texts),
        key=key,
        on_change=keep,
    )
    if answer is not None:
        option = prose.options[answer]
        messages.say(option.verdict, "success" if option.right else "warning")


def ways_onward(name: ChapterName) -> None:
    """Show the buttons that lead to the next chapter and to the one before."""

    def turn(by: int) -> None:
        if other := course.neighbour(name, by):
            state.change("learn", chapter=other)
            components.focus_on("lesson-chapter")
        else:
            practise()

    def practise() -> None:
        state.change("practice", tab="exercises")
        components.focus_on("exercise")
        state.go_to("practice")

    with st.container(horizontal=True, vertical_alignment="center", key="lesson-ways"):
        st.button(course.next_label(name), "lesson-next", on_click=turn, args=[1], type="primary")
        if name == list(course.BASICS.chapters)[-1]:
            st.button("Test yourself", on_click=practise)
        if course.neighbour(name, -1):
            st.button("Back", "lesson-back", on_click=turn, args=[-1])
