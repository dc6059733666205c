"""What surrounds an exhibit on the Learn page: the contents, the question, and the way onward."""

from collections.abc import Iterable

import streamlit as st

from bpe.engine.tokenizer import Tokenizer
from bpe.formats import catalogue
from bpe.teaching.lesson import course, plan, specimens
from bpe.teaching.lesson.chapter import ChapterName, Prose
from bpe.teaching.lesson.specimens import Specimens
from bpe.ui import browser, hosting, shell
from bpe.ui.widgets import components, messages, picker, picker_sources
from bpe.ui.workspace import state
from bpe.ui.workspace.answers import Reply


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


def specimens_at_hand() -> Specimens:
    """Choose the tokenizers for the second part. One that cannot be read gets a message."""
    real: dict[str, Tokenizer] = {}
    with st.container(key="unreadable-vocabularies"):
        for names in (specimens.OLDER, specimens.NEWER):
            for name in filter(catalogue.is_kept, _offered(names)):
                with messages.explained():
                    real[name] = picker.named(name)
                    break
    return specimens.choose(real)


def offer_real_ones(reason: str) -> None:
    """Say that an exhibit shows a miniature, and offer to download the real vocabularies."""
    choices = map(_offered, (specimens.OLDER, specimens.NEWER))
    missing = [names[0] for names in choices if names and not any(map(catalogue.is_kept, names))]
    if missing:
        picker_sources.offer(missing, reason, primary=False)
    else:
        messages.say(reason, "note")


def _offered(names: Iterable[str]) -> list[str]:
    """Keep the vocabularies that this server's host allows."""
    return [name for name in names if name in hosting.vocabularies()]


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
        shell.go_to("practice")

    with st.container(horizontal=True, vertical_alignment="center", key="lesson-ways"):
        st.button(course.next_label(name), "lesson-next", on_click=turn, args=[1], type="primary")
        if name == list(course.BASICS.chapters)[-1]:
            st.button("Test yourself", on_click=practise)
        if course.neighbour(name, -1):
            st.button("Back", "lesson-back", on_click=turn, args=[-1])
