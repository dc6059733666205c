"""Learn: eight short chapters, each with something to try, a question and a way further in."""

import streamlit as st

from bpe.teaching import lesson
from bpe.ui import focus, jobs, learn_chapters, learn_exhibits, messages, shell, state

shell.guard()

learn_chapters.contents()
name = state.get().learn.chapter
chapter = jobs.run(lesson.chapter, name, size=0)

with st.container(key="chapter"):
    with st.container(gap="xsmall"):
        st.subheader(lesson.TITLES[name], anchor=False)
        for paragraph in chapter.paragraphs:
            messages.say(paragraph)
    with st.container():
        messages.say(f"Try it. {chapter.task}", "info")
        with st.container(), messages.explained():
            learn_exhibits.show(name)
        learn_chapters.link_to_full_page(name)
    with st.container():
        with st.container(border=True, gap="xsmall"):
            learn_chapters.question(name, chapter)
        learn_chapters.way_on(name)
focus.deliver()
