"""Learn: short chapters, each with something to try and a question, and a page for teachers."""

import streamlit as st

from bpe.teaching.lesson import course, plan
from bpe.ui import exhibit_parts, learn_parts, shell
from bpe.ui.jobs import runner
from bpe.ui.widgets import messages
from bpe.ui.workspace import state

shell.guard()

learn_parts.contents()
chosen = state.get().learn
name = chosen.chapter

if name == "teachers":
    exhibit_parts.draw(plan.page(), "learn")
else:
    with st.container(key="unreadable-vocabularies"):
        at_hand = course.specimens_for(name, learn_parts.real_vocabulary)
    prose, exhibit = runner.run(course.chapter, name, chosen, at_hand)
    with st.container(key="lesson-chapter"):
        with st.container(gap="xsmall"):
            learn_parts.words(name, prose)
        with st.container(), messages.explained():
            messages.say(f"Try it. {prose.task}", "info")
            exhibit_parts.draw(exhibit, "learn", f"learn-{name}")
        with st.container():
            with st.container(border=True, gap="xsmall"):
                learn_parts.question(name, prose)
            learn_parts.ways_onward(name)
