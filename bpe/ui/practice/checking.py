"""The Check my merges tab: a corpus, one list or a whole class's files, and what was asked."""

import streamlit as st

from bpe import limits
from bpe.display.sentences import counted
from bpe.engine.pipeline.splits import as_split, pattern_split
from bpe.engine.training.ranking import TIE_RULES
from bpe.engine.work import size_of
from bpe.errors import BPEError, quoted
from bpe.teaching.checker import submissions
from bpe.teaching.checker.assignment import Assignment
from bpe.teaching.checker.diagnosis import diagnose
from bpe.teaching.checker.reading.documents import read_document
from bpe.teaching.checker.submissions import Submission
from bpe.teaching.training_setup import SPLITS
from bpe.ui.jobs import runner
from bpe.ui.practice import verdicts
from bpe.ui.widgets import components, messages, uploads
from bpe.ui.workspace import state
from bpe.ui.workspace.sections.practice import Practice

# What a program gives on the Hugging Face course's corpus if it forgets the counts.
EXAMPLE = {
    "corpus_form": "counts",
    "corpus": "hug 10\npug 5\npun 12\nbun 4\nhugs 5",
    "merges": "[('u', 'g'), ('h', 'ug'), ('u', 'n'), ('p', 'ug')]",
}
_FORMS = {"text": "Text", "counts": "Word counts"}
_ANY = {"any": "not stated"}
_FILES_NAMED = 6
_MOST_TYPED = limits.megabytes(limits.TYPED_TEXT)

Uploads = tuple[tuple[str, bytes], ...]  # each file's name and bytes


def inputs() -> None:
    """Draw the boxes for the corpus and the merges, and the button that checks them."""
    chosen = state.get().practice
    st.session_state.setdefault("checked", _typed(chosen))  # a link opens with its result
    st.markdown(
        "Does your program, or your hand calculation, disagree with the book? Give its corpus and "
        "its merges, and we look for the reason. To mark a class, upload all its files."
    )
    left, right = st.columns(2)
    with left.container(gap="xsmall"):
        _corpus_box(chosen)
    with right.container(gap="xsmall"):
        _merges_box(chosen)
    with st.container(horizontal=True, vertical_alignment="center"):
        # A callback, since the text's last edit can start a run that cuts the click's own short.
        pressed = {"asked_to_check": True}
        label = "Check the files" if _uploads() else "Check my merges"
        st.button(label, type="primary", on_click=st.session_state.update, args=[pressed])
        if not (chosen.corpus or chosen.merges or _uploads()):
            st.button("Try an example", on_click=_fill, kwargs=EXAMPLE)
        if asked := _summary(chosen):
            messages.say(f"The assignment asks for: {asked}.", "note")


def result() -> None:
    """Draw the verdict on the typed list, or on each uploaded file, once a check is asked for."""
    chosen, pressed = state.get().practice, st.session_state.pop("asked_to_check", False)
    if pressed:
        st.session_state["checked"] = _typed(chosen)
    is_ready = chosen.corpus and (chosen.merges or _uploads())
    if _uploads() and not chosen.corpus:
        messages.say("Now give the corpus that these merges were learned from.", "info")
        return
    if st.session_state["checked"] != _typed(chosen) or not (pressed or is_ready):
        return
    assignment = _assignment(chosen)
    if runner.run(Assignment.looks_like_counts, assignment, label="Reading the corpus"):
        messages.say("This corpus looks like a table. If it is one, choose Word counts.", "warning")
    if size_of(chosen.merges) > limits.TYPED_TEXT and not _uploads():
        raise BPEError(f"These merges are over {_MOST_TYPED}. Upload them as a file.")
    handed_in: tuple[Submission, ...] = (Submission("", chosen.merges),)
    if _uploads():
        handed_in = runner.run(submissions.from_uploads, _uploads(), label="Opening the files")
    if len(handed_in) > 1:
        verdicts.of_class(assignment, handed_in)
        return
    verdicts.of_one(assignment, runner.run(diagnose, assignment, *handed_in, label="Checking"))
    if _uploads():
        _offer_as_text(handed_in[0], chosen)


def _corpus_box(chosen: Practice) -> None:
    hint = "low 5\nlower 2" if chosen.corpus_form == "counts" else "The text that you trained on"
    components.text_box("Corpus", "practice", "corpus", rows=5, placeholder=hint, labelled=True)
    with st.container(horizontal=True, gap="xsmall", vertical_alignment="center"):
        st.segmented_control(
            "The corpus is",
            _FORMS,
            format_func=_FORMS.__getitem__,
            required=True,
            label_visibility="collapsed",
            **state.bound("practice", "corpus_form"),
        )
        with st.popover("Corpus file", key="check-corpus-menu", on_change="rerun"):
            uploads.text_file("Text, or a CSV of word counts", "check-corpus", _keep_corpus)


def _merges_box(chosen: Practice) -> None:
    if _uploads():
        _file_list(chosen)
    else:
        hint = "One a line, such as:  e s\nOr as your program prints them:  [(b'e', b's'), …]"
        components.text_box(
            "Your merges", "practice", "merges", rows=5, placeholder=hint, labelled=True
        )
    with st.container(horizontal=True, gap="xsmall", vertical_alignment="center"):
        with st.popover("Merges files", key="check-merges-menu", on_change="rerun"):
            # A new key empties the uploader, since the files are kept and listed on the page.
            key = f"check-merges-{st.session_state.get('upload_round', 0)}"
            st.file_uploader(
                "One student's file, many files, or a zip from your course site",
                key=key,
                accept_multiple_files=True,
                max_upload_size=limits.APP_UNZIPPED // limits.MB,
                on_change=_keep_files,
                args=[key],
            )
        # Drawn only when open: a widget in a closed menu misses the value that a link gave it.
        menu = st.popover("What the assignment asks", key="check-asks", on_change="rerun")
        if menu.open:
            with menu.container(width=560):
                _settings(chosen)


def _file_list(chosen: Practice) -> None:
    """List the uploaded files. They take the place of the typed merges, which are kept."""
    names = [name for name, _ in _uploads()]
    more = f", and {len(names) - _FILES_NAMED:,} more" if names[_FILES_NAMED:] else ""
    with st.container(border=True, gap="xsmall"):
        messages.say(f"{counted(len(names), 'file')}: {', '.join(names[:_FILES_NAMED])}{more}")
        kept = " What you typed comes back when they are removed." if chosen.merges else ""
        messages.say(f"Files are not kept in links or through a reload.{kept}", "note")
        st.button("Remove the files", on_click=_remove_files)


def _settings(chosen: Practice) -> None:
    st.caption("Optional. Whatever is not stated here, we try every way.")
    first, second = st.columns(2)
    splits = _ANY | SPLITS
    rules = _ANY | {
        name: f"{rule.title} ({rule.used_by.split(',')[0]})" for name, rule in TIE_RULES.items()
    }
    units = _ANY | {"bytes": "bytes", "characters": "characters"}
    with first:
        count = state.bound("practice", "merge_count")
        st.number_input("Number of merges (0 if not stated)", 0, limits.APP.merges, **count)
        st.selectbox(
            "Ties", rules, format_func=rules.__getitem__, **state.bound("practice", "ties")
        )
        st.selectbox(
            "Split", splits, format_func=splits.__getitem__, **state.bound("practice", "split")
        )
        if chosen.split == "pattern" or chosen.pattern:
            st.text_input("Pattern", **state.bound("practice", "pattern"))
    bound = state.bound("practice", "specials", " ".join(chosen.specials))

    def keep_specials() -> None:
        state.change("practice", specials=tuple(st.session_state[bound["key"]].split()))

    with second:
        st.selectbox(
            "Alphabet", units, format_func=units.__getitem__, **state.bound("practice", "alphabet")
        )
        st.text_input("End-of-word marker", **state.bound("practice", "end_of_word"))
        label = "Special tokens, with spaces between"
        st.text_input(label, key=bound["key"], on_change=keep_specials)


def _summary(chosen: Practice) -> str:
    parts = [
        counted(chosen.merge_count, "merge") if chosen.merge_count else "",
        chosen.alphabet if chosen.alphabet != "any" else "",
        f"split: {SPLITS[chosen.split]}" if chosen.split != "any" else "",
        f"ties: {TIE_RULES[chosen.ties].title}" if chosen.ties != "any" else "",
        f"marker: {chosen.end_of_word[:20]}" if chosen.end_of_word else "",
        f"special: {' '.join(chosen.specials)[:60]}" if chosen.specials else "",
    ]
    return " · ".join(filter(None, parts))


def _assignment(chosen: Practice) -> Assignment:
    """Turn what is on the page into the assignment that the checker takes."""
    if size_of(chosen.corpus) > limits.TYPED_TEXT:
        raise _too_large("This corpus")
    split = None if chosen.split in ("any", "pattern") else as_split(chosen.split)
    if chosen.split == "pattern" and chosen.corpus_form == "text":
        if not chosen.pattern:
            raise BPEError("There is no pattern. Give one, or choose another split.")
        split = pattern_split(chosen.pattern)
    asked = Assignment(
        corpus="",
        merges=chosen.merge_count or None,
        split=split,
        alphabet=None if chosen.alphabet == "any" else chosen.alphabet,
        end_of_word=chosen.end_of_word or None,
        ties=None if chosen.ties == "any" else chosen.ties,
        specials=chosen.specials or None,
        other_pattern=chosen.pattern,
    )
    corpus = (chosen.corpus,), chosen.corpus_form == "counts"
    return runner.run(Assignment.with_texts, asked, *corpus, label="Reading the corpus")


def _too_large(name: str) -> BPEError:
    return BPEError(
        f"{name} is over {_MOST_TYPED}, the limit for a check in the app. Use a part of it, since "
        "a fault shows there too, or use the command `bpe-lab check`."
    )


def _typed(chosen: Practice) -> tuple[str, str]:
    """Return what is typed. It is checked on request, and not at each key."""
    return chosen.corpus, chosen.merges


def _fill(**fields: object) -> None:
    """Change some fields for the visitor, and check the result without waiting for the button."""
    state.change("practice", **fields)
    st.session_state["checked"] = _typed(state.get().practice)


def _keep_corpus(name: str, text: str) -> None:
    st.session_state["check-corpus-menu"] = False
    if size_of(text) > limits.TYPED_TEXT:
        raise _too_large(quoted(name))
    _fill(corpus=text, corpus_form="counts" if uploads.is_table(name) else "text")


def _uploads() -> Uploads:
    files: Uploads = st.session_state.get("merge_files", ())
    return files


def _keep_files(key: str) -> None:
    """Add the new uploads to the earlier ones. A name that is taken gets a number."""
    files = dict(_uploads())
    for upload in st.session_state.get(key) or ():
        name, data, number = upload.name, upload.getvalue(), 1
        while files.get(name, data) != data:
            number += 1
            name = f"{upload.name} ({number})"
        files[name] = data
    st.session_state["check-merges-menu"] = False
    st.session_state["upload_round"] = st.session_state.get("upload_round", 0) + 1
    if sum(map(len, files.values())) > limits.APP_UNZIPPED:
        most = limits.megabytes(limits.APP_UNZIPPED)
        messages.defer(f"The files would be over {most}. The command `bpe-lab check` takes more.")
        return
    st.session_state["merge_files"] = tuple(files.items())
    _fill()


def _remove_files() -> None:
    st.session_state.pop("merge_files", None)


def _offer_as_text(submission: Submission, chosen: Practice) -> None:
    """Offer to move one file's merges into the box, where they can be edited and shared."""
    try:
        document = runner.run(read_document, submission, label="Reading the file")
    except BPEError:
        return

    def move() -> None:
        _remove_files()
        stated = {name: getattr(document, name) for name in ("end_of_word", "specials", "pattern")}
        unset = {name: v for name, v in stated.items() if v and not getattr(chosen, name)}
        _fill(merges=document.text, **unset)

    if size_of(document.text) <= limits.TYPED_TEXT:
        label = "Replace what I typed with this file" if chosen.merges else "Edit this file as text"
        st.button(label, on_click=move, type="tertiary")
