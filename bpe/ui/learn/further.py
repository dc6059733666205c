"""The link from a chapter to the page on which its example can be taken further."""

from dataclasses import replace
from typing import cast

import streamlit as st

from bpe.teaching.lesson import demonstrations, experiments
from bpe.teaching.lesson.chapter import ChapterName
from bpe.teaching.lesson.specimens import Specimens
from bpe.ui import hosting
from bpe.ui.workspace import state, storage
from bpe.ui.workspace.contents import for_link
from bpe.ui.workspace.schema import Page, Workspace
from bpe.ui.workspace.sections.encoding import ChatMessage, Role
from bpe.ui.workspace.train_actions import with_example


def link(name: ChapterName, at_hand: Specimens | None) -> None:
    """Link to the page that takes a chapter further. It opens in a tab of its own."""
    full = _after_stumble(name, at_hand) if at_hand else _after_basics(name)
    if url := storage.link(for_link(full), hosting.base_url()):
        title = f"Go further on the {full.page.capitalize()} page"
        st.link_button(title, url, icon=":material/open_in_new:", type="tertiary")


def _after_basics(name: ChapterName) -> Workspace:
    """Set up the page that follows a chapter of the first part."""
    chosen, blank = state.get().learn, Workspace()
    prose = with_example(blank, "prose")
    specials = demonstrations.SPECIAL if chosen.special else ""
    stories = {"text": demonstrations.STORIES, "specials": specials}
    page: Page
    match name:
        case "words":
            page, made = "compare", prose.changed("compare", probe="own", text=chosen.words_text)
        case "bytes":
            unmerged = prose.changed("picker", merges=0)
            page, made = "encode", unmerged.changed("encoding", text=chosen.bytes_text)
        case "merging":
            page, made = "train", with_example(blank, "hugging-face")
        case "ties":
            page, made = "train", with_example(blank, "cs336").changed("training", ties=chosen.ties)
        case "encoding":
            sennrich = with_example(blank, "sennrich")
            page, made = (
                "encode",
                sennrich.changed("encoding", text=chosen.encoding_text, tab="replay"),
            )
        case "splitting":
            page, made = "train", blank.changed("training", **stories, split=chosen.split)
        case "size":
            page, made = "compression", prose.changed("training", min_count=1)
        case "rivals":
            hugs = with_example(blank, demonstrations.HUG_EXAMPLES[chosen.algorithm])
            page, made = "train", hugs.changed("training", picks=())
        case _:
            page, made = "compare", prose.changed("compare", tab="languages")
    return replace(made, page=page)


def _after_stumble(name: ChapterName, at_hand: Specimens) -> Workspace:
    """Set up the page that follows a chapter of the second part.

    Other pages have no miniatures. They open on real vocabularies, or offer to download them.
    """
    chosen, blank = state.get().learn, Workspace()
    if name == "glitches" and chosen.glitch_view == "make":
        return blank.changed("training", text=chosen.glitches_text)
    if name == "glitches":
        picked = blank.changed("picker", name=at_hand.oldest_real.name or "gpt2")
        return replace(picked.changed("vocabulary", order="longest"), page="vocabulary")
    if name == "chat":
        turns = experiments.turns(chosen.chat_system_text, chosen.chat_text)
        said = tuple(ChatMessage(cast(Role, turn["role"]), turn["content"]) for turn in turns)
        picked = blank.changed("picker", name=at_hand.best.name or blank.picker.name)
        opened = picked.changed(
            "encoding", tab="chat", messages=said, specials=chosen.read_specials
        )
        return replace(opened, page="encode")
    prompts = experiments.prompts(chosen.spaces_text, chosen.spaces_word)
    text = {
        "letters": f"{chosen.letters_text}\n{experiments.spelled_out(chosen.letters_text)}",
        "numbers": chosen.numbers_text,
        "spaces": f"{prompts.finished}\n{prompts.spaced}",
        "indentation": chosen.indentation_text,
    }[name]
    return replace(blank.changed("compare", probe="own", text=text), page="compare")
