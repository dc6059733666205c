"""The Learn page's pieces: the contents, the specimens, the question and the way onward."""

import streamlit as st

from bpe.engine.tokenizer import Tokenizer
from bpe.formats import catalogue
from bpe.teaching.lesson import course, plan
from bpe.teaching.lesson.chapter import ChapterName, Prose
from bpe.ui import browser, hosting
from bpe.ui.widgets import components, messages, picker
from bpe.ui.workspace import state


def contents() -> None:
    """Show the lesson's parts, and the row of chapters in the open one."""
    name = state.get().learn.chapter
    unit = None if name == "teachers" else course.unit_of(name)
    with st.container(key="lesson-contents"):
        with st.container(horizontal=True, vertical_alignment="center"):
            messages.purpose(unit.purpose if unit else plan.PURPOSE)
            _part_switch(unit.title if unit else plan.TITLE)
        if unit:
            titles = {chapter: course.short_title(chapter) for chapter in unit.chapters}
            components.choice("Chapter", "learn", "chapter", titles, widget=st.pills, wrap=True)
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
    tied = state.tied(
        "lesson-part",
        title,
        lambda new: state.change("learn", chapter=places[new]),
        as_default=True,
    )
    st.segmented_control(
        "Part", places, required=True, label_visibility="collapsed", wrap=True, **tied
    )


def real_vocabulary(name: str) -> Tokenizer | None:
    """Load a vocabulary, if it is allowed and on disk. One that cannot be read gets a message."""
    if name in hosting.vocabularies() and catalogue.is_kept(name):
        with messages.explained():
            return picker.named(name)
    return None


def words(name: ChapterName, prose: Prose) -> None:
    """Show a chapter's title and paragraphs, and link to the publications that they cite."""
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.subheader(course.TITLES[name], anchor=False)
        st.html(course.SLIDE_BUTTONS, width="content")
    with st.container(gap="xsmall", key="lesson-paragraphs"):
        for paragraph in prose.paragraphs:
            messages.say(paragraph)
        if links := [f"[{messages.literal(one.title)}]({one.url})" for one in prose.sources]:
            st.caption(f"Source{'s' if links[1:] else ''}: {'; '.join(links)}")


def question(name: ChapterName, prose: Prose) -> None:
    """Ask a chapter's question, and say whether the chosen answer is right."""

    def keep(answer: str) -> None:
        state.put_answers(state.answers().with_reply(name, answer))

    verdicts, given = prose.answers(name), state.answers().replies.get(name, "")
    st.radio(
        f"**Question.** {messages.literal(prose.question)}",
        verdicts,
        format_func=messages.literal,
        horizontal=all(len(answer) < 16 for answer in verdicts),
        **state.tied(
            f"question-{name}", given if given in verdicts else None, keep, among=verdicts
        ),
    )
    if verdict := verdicts.get(given):
        messages.say(verdict.text, verdict.tone)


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
