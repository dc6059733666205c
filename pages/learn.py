"""Learn: short chapters, each with something to try and a question, and a page for teachers."""

import streamlit as st

from bpe.teaching.lesson import course, plan
from bpe.ui import learn_parts, shell
from bpe.ui.jobs import runner
from bpe.ui.widgets import messages
from bpe.ui.workspace import state

shell.guard()

learn_parts.contents()
chosen = state.get().learn
name = chosen.chapter

if name == "teachers":
    learn_parts.draw(plan.page(), "teachers")
else:
    at_hand = learn_parts.specimens_at_hand() if name in course.STUMBLES.chapters else None
    prose = runner.run(course.prose, name, at_hand)
    with st.container(key="lesson-chapter"):
        with st.container(gap="xsmall"):
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                st.subheader(course.CHAPTERS[name].title, anchor=False)
                st.html(course.SLIDE_BUTTONS, width="content")
            with st.container(gap="xsmall", key="lesson-paragraphs"):
                for paragraph in prose.paragraphs:
                    messages.say(paragraph)
                learn_parts.sources(prose)
        with st.container(), messages.explained():
            parts = [course.task(prose), *runner.run(course.exhibit, name, chosen, at_hand)]
            learn_parts.draw(parts, f"learn-{name}")
        with st.container():
            with st.container(border=True, gap="xsmall"):
                learn_parts.question(name, prose)
            learn_parts.ways_onward(name)
