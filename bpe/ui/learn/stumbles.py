"""The exhibits of the lesson's second part. Each returns the specimens that it has shown."""

from collections.abc import Callable

import streamlit as st

from bpe.display import conversation as chat
from bpe.display import views
from bpe.display.sentences import counted
from bpe.engine.tokenizer import Tokenizer
from bpe.teaching.lesson import demonstrations, experiments, specimens
from bpe.teaching.lesson.chapter import ChapterName
from bpe.teaching.lesson.specimens import Specimen, Specimens
from bpe.ui.jobs import runner
from bpe.ui.learn import inputs
from bpe.ui.widgets import messages, pictures
from bpe.ui.workspace import state

_GLITCH_VIEWS = {"make": "Make one", "find": "Find some"}
_SMALL_RESULT = 200_000  # bytes of memory, as are the next two
_SEARCH_MEMORY = 1_000_000  # a search for one letter finds half of a vocabulary


def show(name: ChapterName, at_hand: Specimens) -> None:
    """Draw a chapter's exhibit, and below it say whether its tokenizers are the real ones."""
    inputs.offer_real_ones(*_EXHIBITS[name](at_hand))


def _tokens(tokenizer: Tokenizer, text: str, key: str, title: str, with_ids: bool = True) -> None:
    """Draw a text's tokens, with their ids beside them."""
    encoded = inputs.encoded(tokenizer, text)
    ids = str(encoded.explanation.ids) if with_ids else None
    picture = views.tokens_view(encoded, fold_menu=True)
    pictures.view(picture, f"learn-{key}", title=title, ids=ids)


def _token_list(tokenizer: Tokenizer, ids: list[int], key: str, title: str) -> None:
    """Draw the first of some tokens, each on its own."""
    picture = views.ids_view(tokenizer, ids[: experiments.MOST_LISTED], apart=True)
    if len(ids) > experiments.MOST_LISTED:
        title += f": the longest {experiments.MOST_LISTED} of {len(ids):,}"
    pictures.view(picture | {"foldMenu": True}, f"learn-{key}", title=title)


def _letters(at_hand: Specimens) -> list[Specimen]:
    title, tokenizer, _ = at_hand.best
    left, right = st.columns([3, 1])
    with left:
        text = inputs.box("letters_text", "Word")
    with right:
        letter = inputs.box("letters_letter", "Letter", placeholder="One letter")
    inputs.require(text)
    for key, how, written in (
        ("written", "as written", text),
        ("spelled", "spelled out", experiments.spelled_out(text)),
    ):
        _tokens(tokenizer, written, key, f"{title}, {how}")
        if len(letter.strip()) == 1:
            messages.say(experiments.where_letter_is(tokenizer, written, letter.strip()))
    if len(letter.strip()) != 1:
        messages.say("Type one letter, to see which tokens hold it.", "note")
    return [at_hand.best]


def _numbers(at_hand: Specimens) -> list[Specimen]:
    text = inputs.typed("numbers_text", rows=2)
    rows = {
        one.title: inputs.encoded(one.tokenizer, text) for one in (*at_hand, specimens.one_digit())
    }
    pictures.view(views.aligned_view(rows), "learn-numbers")
    messages.figures({f"tokens: {title}": f"{len(row):,}" for title, row in rows.items()})
    return list(at_hand)


def _spaces(at_hand: Specimens) -> list[Specimen]:
    title, tokenizer, _ = at_hand.best
    left, right = st.columns([3, 1])
    with left:
        start = inputs.box("spaces_text", "Prompt")
    with right:
        word = inputs.box("spaces_word", "Next word", placeholder="One word")
    inputs.require(start, word)
    asked = experiments.prompts(start, word)
    left, right = st.columns([3, 2])
    with left:
        for key, how, text in (
            ("bare", "no space at the end", asked.bare),
            ("spaced", "a space at the end", asked.spaced),
            ("finished", "the finished text", asked.finished),
        ):
            _tokens(tokenizer, text, key, f"{title}, {how}", with_ids=False)
    with right:
        st.dataframe(experiments.word_forms(tokenizer, word), hide_index=True)
    messages.say(experiments.trailing_space(tokenizer, asked))
    return [at_hand.best]


def _indentation(at_hand: Specimens) -> list[Specimen]:
    code = inputs.typed("indentation_text", rows=4)
    for column, key, one in zip(st.columns(2), at_hand._fields, at_hand, strict=True):
        with column:
            title = f"{one.title}: {experiments.cost_of_code(one.tokenizer, code)}"
            _tokens(one.tokenizer, code, key, title, with_ids=False)
    return list(at_hand)


def _glitches(at_hand: Specimens) -> list[Specimen]:
    st.segmented_control(
        "Glitch tokens",
        _GLITCH_VIEWS,
        format_func=_GLITCH_VIEWS.__getitem__,
        required=True,
        label_visibility="collapsed",
        **state.bound("learn", "glitch_view"),
    )
    if state.get().learn.glitch_view == "make":
        _make_a_glitch()
        return []
    _find_glitches(at_hand.oldest_real)
    return [at_hand.oldest_real]


def _make_a_glitch() -> None:
    left, right = st.columns(2)
    with left:
        first = inputs.box("glitches_text", "The tokenizer learns from", rows=5)
    with right:
        second = inputs.box("glitches_model_text", "The model learns from", rows=5)
    inputs.require(first, second)
    unseen = runner.remember(experiments.unseen_tokens, first, second, memory=_SMALL_RESULT)
    if unseen.ids:
        _token_list(unseen.tokenizer, unseen.ids, "unseen", "Tokens that the model never meets")
    messages.say(unseen.sentence)


def _find_glitches(specimen: Specimen) -> None:
    title, tokenizer, name = specimen
    query = inputs.box("glitches_search", "Search the vocabulary", placeholder="Part of a token")
    demonstrations.check_length(query)
    found = runner.remember(experiments.suspects, tokenizer, query, memory=_SEARCH_MEMORY)
    if found:
        which = "that match" if query.strip() else "with a capital inside"
        _token_list(tokenizer, found, "suspects", f"{title}'s tokens {which}")
        messages.say(
            "Long, odd tokens are only suspects. A vocabulary cannot show what its model read.",
            "note",
        )
    else:
        messages.say(f"None of {title}'s {counted(len(tokenizer), 'token')} holds that.", "note")
    if name == "gpt2":
        confirmed = experiments.confirmed_in_gpt2(tokenizer)
        _token_list(tokenizer, confirmed, "confirmed", "Confirmed in GPT-2 medium")
        messages.say(
            "Land and Bartolo confirmed these. Each is a step on the way to a longer token: "
            "search for one to see which.",
            "note",
        )


def _chat(at_hand: Specimens) -> list[Specimen]:
    title, plain, _ = at_hand.best
    tokenizer = plain.for_chat
    left, right = st.columns(2)
    with left:
        system = inputs.box("chat_system_text", "System", placeholder="Instructions, if any")
    with right:
        user = inputs.box("chat_text", "User")
    st.toggle("Read special tokens in messages as special", **state.bound("learn", "read_specials"))
    demonstrations.check_length(system)
    inputs.require(user)
    specials = state.get().learn.read_specials
    asked = tokenizer, system, user, specials
    conversation = runner.remember(experiments.conversation, *asked, memory=_SMALL_RESULT)
    picture = chat.conversation_view(tokenizer, conversation) | {"foldMenu": True}
    pictures.view(picture, "learn-chat", title=f"{title}'s tokens, in ChatML")
    messages.figures(chat.figures(conversation))
    if conversation.typed_specials:
        sentence = chat.typed_specials(tokenizer, conversation, specials)
        messages.say(sentence, "warning" if specials else "success")
    messages.say(f"{chat.KEY} {chat.origin(tokenizer)}", "note")
    return [at_hand.best]


_EXHIBITS: dict[ChapterName, Callable[[Specimens], list[Specimen]]] = {
    "letters": _letters,
    "numbers": _numbers,
    "spaces": _spaces,
    "indentation": _indentation,
    "glitches": _glitches,
    "chat": _chat,
}
