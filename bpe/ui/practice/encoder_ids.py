"""The Check my ids tab: the first difference between a student's ids for a text and ours."""

import streamlit as st

from bpe.engine.tokenizer import Tokenizer
from bpe.formats.typed_lists import read_ids
from bpe.teaching.checker.program_encoders import check_ids, faulty_example
from bpe.ui.exhibit_parts import draw
from bpe.ui.jobs import runner
from bpe.ui.widgets import components, messages, picker
from bpe.ui.workspace import state


def show() -> None:
    """Ask for a tokenizer, a text and its ids, and explain any difference in the replay."""
    with st.container(horizontal=True, vertical_alignment="bottom"):
        picker.controls()
    upload_box, (left, right) = st.container(), st.columns(2)
    with left:
        text = _box("Your text", "encoded_text", "A word or a few lines")
    with right:
        pasted = _box("Your encoder's ids", "encoded_ids", "What it printed: [104, 105, 33]")
    with upload_box:
        tokenizer = picker.chosen()
    if not text or not pasted.strip():
        _invite(tokenizer)
        return

    encoded = picker.encoded(tokenizer, components.within_limit(text), replay=True)
    report = runner.run(check_ids, encoded, tuple(read_ids(components.within_limit(pasted))))
    draw(report.parts(), "practice", "ids-replay")
    if report:
        st.caption("One text can hide a bug. In Python, bpe.check_encoder tries hundreds.")


def _box(label: str, field: str, hint: str) -> str:
    return components.text_box(label, "practice", field, rows=2, placeholder=hint, labelled=True)


def _invite(tokenizer: Tokenizer) -> None:
    def fill(text: str, ids: list[int]) -> None:
        state.change("practice", encoded_text=text, encoded_ids=str(ids))

    messages.say(
        "Give a text, and the ids that your own encoder made of it. "
        f"To use your own merges, choose “{picker.title('uploaded')}” as the tokenizer.",
        "info",
    )
    if example := runner.run(faulty_example, tokenizer):
        st.button("Try a faulty encoder's ids", on_click=fill, args=example)
