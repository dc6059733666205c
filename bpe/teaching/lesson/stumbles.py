"""The lesson's second part, on why models stumble.

Its figures are computed with the specimens at hand, or come from `sources`. A question's answers
read the same with any specimens, so that a reader's choice outlasts a download.
"""

from collections.abc import Iterator

from bpe.chat.template import CHATML
from bpe.display import conversation, views
from bpe.display.labels import label
from bpe.display.sentences import counted, percent
from bpe.engine.tokenizer import Tokenizer
from bpe.teaching.exhibits import (
    Box,
    Figures,
    Link,
    Menu,
    Offer,
    Part,
    Picture,
    Row,
    Say,
    Switch,
    Table,
)
from bpe.teaching.lesson import experiments, sources
from bpe.teaching.lesson.chapter import (
    OPENING,
    Chapter,
    Choices,
    Option,
    Prose,
    cut,
    cut_within,
    encoded,
    further,
    tokens,
)
from bpe.teaching.lesson.experiments import Specimen, Specimens

_MOST_LISTED = 12  # tokens in a list of suspects


def _miniatures_note(*shown: Specimen) -> Iterator[Offer]:
    """Say so if an exhibit shows a miniature in place of a real tokenizer."""
    if titles := [specimen.title for specimen in shown if not specimen.name]:
        subject = "is a small tokenizer" if len(titles) == 1 else "are small tokenizers"
        yield Offer(
            f"{' and '.join(titles)} {subject} that we trained to show the same effect. "
            "Real vocabularies give other pieces and ids."
        )


def _on_compare(text: str) -> Link:
    """Link to Compare, which has no miniatures: it opens on real vocabularies, or offers them."""
    return further("compare", compare={"probe": "own", "text": text})


# Counting letters


def _letters(at_hand: Specimens) -> Prose:
    title, tokenizer, _ = at_hand.best
    word, letter = OPENING.letters_text, OPENING.letters_letter
    inside, spelled = tokenizer.encode(f" {word}"), experiments.spelled_out(word)
    [letter_id] = tokenizer.encode(f" {letter}")
    return Prose(
        (
            f"How many times is {letter} in “{word}”? You look at the letters. A model gets only "
            f"ids: {title} cuts the word into {cut(tokenizer, word)}, and after a space it is "
            f"{counted(len(inside), 'token')}. An id does not show the letters that it stands for.",
            "So a model must learn each token's spelling from its training text. "
            f"{sources.SPELLING} found that most of the models they tested seem to know those "
            "spellings, yet do badly when asked to change a text letter by letter.",
        ),
        "Type a word and a letter, and look for that letter among the ids.",
        f"Which way of writing the word shows every {letter} to the model as the same id?",
        (
            Option(
                "With spaces between the letters",
                f"Each letter is then a chunk. {label(' ' + letter)} has id {letter_id}, and that "
                f"id occurs {tokenizer.encode(spelled).count(letter_id)} times.",
                right=True,
            ),
            Option("In quotation marks", "That gives " + cut(tokenizer, f'"{word}"') + "."),
            Option("With a space before it", f"That gives {cut(tokenizer, ' ' + word)}."),
        ),
        (sources.SPELLING,),
    )


def _letter_rows(chosen: Choices, at_hand: Specimens) -> Iterator[Part]:
    yield Row(
        Box("letters_text", "Word"),
        Box("letters_letter", "Letter", placeholder="One letter", required=False),
    )
    title, tokenizer, _ = at_hand.best
    text, letter = chosen.letters_text, chosen.letters_letter.strip()
    spelled = experiments.spelled_out(text)
    forms = {"as written": text, "after a space": f" {text.lstrip()}", "spelled out": spelled}
    for how, written in forms.items():
        yield tokens(tokenizer, written, f"{title}, {how}", with_ids=True)
        if len(letter) == 1 and how != "after a space":
            yield Say(experiments.where_letter_is(tokenizer, written, letter))
    if len(letter) != 1:
        yield Say("Type one letter, to see which tokens hold it.", "note")
    yield from _miniatures_note(at_hand.best)
    yield _on_compare(f"{text}\n{spelled}")


LETTERS = Chapter("Counting letters", _letters, _letter_rows)

# Numbers in pieces


def _numbers(at_hand: Specimens) -> Prose:
    older, newer = at_hand
    sums = OPENING.numbers_text
    plain, commas = (line.split()[2] for line in sums.splitlines())
    by_older, by_newer = (cut_within(one.tokenizer, sums, plain) for one in at_hand)
    return Prose(
        (
            f"To add numbers, you line up their digits. Tokens need not line up. {older.title} "
            f"merges whichever digits were frequent, and cuts {plain} here into {by_older}. "
            f"{newer.title} first splits off three digits at a time, from the left: "
            f"{by_newer}. Some tokenizers, such as the first Llama's, never "
            "merge digits at all.",
            f"The cut matters. {sources.ARITHMETIC} found that GPT-3.5 and GPT-4 did arithmetic "
            "much better when the digits were grouped from the right.",
        ),
        "Put one more digit in front of a number, and see which rows change their other tokens.",
        f"How can you make {newer.title} cut {plain} into millions, thousands and units?",
        (
            Option(
                "Write it with commas",
                f"A comma ends the run, so {commas} becomes "
                f"{cut_within(newer.tokenizer, sums, commas)}. That is how the study grouped "
                "digits from the right.",
                right=True,
            ),
            Option("Put a space before it", f"It has one in the first sum, and is {by_newer}."),
            Option(
                "Put spaces between its digits",
                f"That gives single digits, as the row “{experiments.one_digit().title}” has.",
            ),
        ),
        (sources.ARITHMETIC,),
    )


def _number_rows(chosen: Choices, at_hand: Specimens) -> Iterator[Part]:
    yield Box("numbers_text", rows=2)
    shown = (*at_hand, experiments.one_digit())
    rows = {one.title: encoded(one.tokenizer, chosen.numbers_text) for one in shown}
    yield Picture(views.aligned_view(rows))
    yield Figures({f"tokens: {title}": f"{len(row):,}" for title, row in rows.items()})
    yield from _miniatures_note(*at_hand)
    yield _on_compare(chosen.numbers_text)


NUMBERS = Chapter("Numbers in pieces", _numbers, _number_rows)

# Spaces and capitals


def _spaces(at_hand: Specimens) -> Prose:
    title, tokenizer, _ = at_hand.best
    word = OPENING.spaces_word
    asked = experiments.prompts(OPENING.spaces_text, word)
    [usual], [capital], [space] = map(tokenizer.encode, (f" {word}", f" {word.title()}", " "))
    return Prose(
        (
            f"A space belongs to the word after it. To {title}, {label(' ' + word)} is id {usual} "
            f"and {label(' ' + word.title())} is id {capital}. Nothing in those ids says that they "
            "are one word, so the model has to learn each form.",
            "A prompt, the text that a model is asked to continue, can therefore stop in the "
            f"middle of a token. {sources.PROMPT_BOUNDARIES} show a model going wrong after such a "
            "prompt. A space at the end is the easiest way to make one.",
        ),
        "Change the prompt or the next word, and compare the last tokens. Try a number too.",
        f"You want “{asked.finished}”. Which prompt lets the model finish it with the usual token?",
        (
            Option(
                "The one with no space at the end",
                f"The model adds {label(' ' + word)}, id {usual}, which brings its own space.",
                right=True,
            ),
            Option(
                "The one with a space at the end",
                f"That space is a token already, id {space}. Adding {label(' ' + word)} would make "
                f"two spaces, so the model would have to write {cut(tokenizer, word)}, with none.",
            ),
            Option("Either of them", f"Their ids differ: one has an extra {space} at the end."),
        ),
        (sources.PROMPT_BOUNDARIES,),
    )


def _prompt_rows(chosen: Choices, at_hand: Specimens) -> Iterator[Part]:
    yield Row(Box("spaces_text", "Prompt"), Box("spaces_word", "Next word", placeholder="One word"))
    title, tokenizer, _ = at_hand.best
    asked = experiments.prompts(chosen.spaces_text, chosen.spaces_word)
    yield Row(
        tokens(tokenizer, asked.bare, f"{title}, no space at the end"),
        tokens(tokenizer, asked.spaced, f"{title}, a space at the end"),
    )
    yield tokens(tokenizer, asked.finished, f"{title}, the finished text")
    yield Say(experiments.trailing_space(tokenizer, asked))
    forms = experiments.word_forms(tokenizer, chosen.spaces_word)
    yield Table("The word's forms", ["Written", "Tokens", "Ids"], forms)
    yield from _miniatures_note(at_hand.best)
    yield _on_compare(f"{asked.finished}\n{asked.spaced}")


SPACES = Chapter("Spaces and capitals", _spaces, _prompt_rows)

# Indented code


def _indentation(at_hand: Specimens) -> Prose:
    older, newer = at_hand
    code, step = OPENING.indentation_text, "    "
    line = f"{step * 2}if"
    by_older, by_newer = (cut_within(one.tokenizer, code, line) for one in at_hand)
    deeper = code.replace(line, step + line)
    more_for_older, more_for_newer = (
        len(one.tokenizer.encode(deeper)) - len(one.tokenizer.encode(code)) for one in at_hand
    )
    return Prose(
        (
            f"Programs are full of indentation. {older.title} has no token for a run of spaces, so "
            f"the third line here begins {by_older}. {newer.title} has such tokens, "
            f"and gives {by_newer}. A model can read only so many tokens at "
            "once, so each blank one leaves less room for the program.",
            f"For the code model Codex, {sources.CODEX} added tokens for runs of whitespace to "
            f"GPT-3's vocabulary. Code then took about {percent(sources.CODEX_SAVING)} fewer "
            "tokens.",
        ),
        "Indent a line further, or paste some code of your own.",
        f"You indent that line by {len(step)} more spaces. What does it cost with {older.title}?",
        (
            Option(
                counted(more_for_older, "more token"),
                f"Each space is a token. With {newer.title} it costs {more_for_newer} more, since "
                "one longer run takes the place of the shorter one.",
                right=True,
            ),
            Option("One more token", "That would need a token for a run of spaces."),
            Option("Nothing", "Spaces are not dropped. In Python they change what a program does."),
        ),
        (sources.CODEX,),
    )


def _code_rows(chosen: Choices, at_hand: Specimens) -> Iterator[Part]:
    yield Box("indentation_text", rows=4)
    code = chosen.indentation_text
    yield Row(
        *(
            tokens(tokenizer, code, f"{title}: {experiments.cost_of_code(tokenizer, code)}")
            for title, tokenizer, _ in at_hand
        )
    )
    yield from _miniatures_note(*at_hand)
    yield _on_compare(code)


INDENTATION = Chapter("Indented code", _indentation, _code_rows)

# Glitch tokens


def _glitches(_: Specimens) -> Prose:
    return Prose(
        (
            "A tokenizer and its model are trained separately, often on different texts. A string "
            "that is common in the first text becomes a token. If the second text lacks it, the "
            "model never learns what that row of its embedding table means. Such a token is "
            "called a glitch token.",
            f"{sources.ANOMALOUS_TOKENS} found tokens that made GPT-2 and GPT-3 write bizarre "
            f"text, and named their report after ␣SolidGoldMagikarp. "
            f"{sources.UNDER_TRAINED_TOKENS} found glitch tokens in many other models, by "
            "examining their weights and prompting them.",
        ),
        "Make a glitch token of your own, and cure it. Then look for some in a whole vocabulary.",
        "Which change would have prevented a glitch token?",
        (
            Option(
                "Train the model on the tokenizer's text too",
                "The model then meets the token. Copy the first text into the second box, and the "
                "list empties. Only tokens that are always merged into longer ones stay unseen.",
                right=True,
            ),
            Option(
                "Learn more merges",
                "The token stays in the vocabulary, and the model's text still lacks it.",
            ),
            Option(
                "Train the model for longer",
                "However often the model reads the same text, the token is not in it.",
            ),
        ),
        (sources.ANOMALOUS_TOKENS, sources.UNDER_TRAINED_TOKENS),
    )


def _glitch_views(chosen: Choices, at_hand: Specimens) -> Iterator[Part]:
    yield Menu("glitch_view", "Glitch tokens", {"make": "Make one", "find": "Find some"})
    if chosen.glitch_view == "make":
        yield from _make_a_glitch(chosen)
    else:
        yield from _find_glitches(chosen.glitches_search, at_hand.oldest_real)


def _make_a_glitch(chosen: Choices) -> Iterator[Part]:
    yield Row(
        Box("glitches_text", "The tokenizer learns from", rows=5),
        Box("glitches_model_text", "The model learns from", rows=5),
    )
    unseen = experiments.unseen_tokens(chosen.glitches_text, chosen.glitches_model_text)
    if unseen.ids:
        yield _token_list(unseen.tokenizer, unseen.ids, "Tokens that the model never meets")
    yield Say(unseen.sentence)
    yield further("train", training={"text": chosen.glitches_text})


def _find_glitches(query: str, specimen: Specimen) -> Iterator[Part]:
    title, tokenizer, name = specimen
    yield Box(
        "glitches_search", "Search the vocabulary", placeholder="Part of a token", required=False
    )
    found, how_read = experiments.suspects(tokenizer, query)
    if found:
        which = "that match" if query else "with a capital inside"
        yield _token_list(tokenizer, found, f"{title}'s tokens {which}")
        caution = (
            "Long, odd tokens are only suspects. A vocabulary cannot show what its model read."
        )
        yield Say(f"{how_read} {caution}".strip(), "note")
    else:
        yield Say(f"None of {title}'s {counted(len(tokenizer), 'token')} holds that.", "note")
    if name == "gpt2":
        confirmed = list(map(tokenizer.token_id, sources.UNDER_TRAINED_IN_GPT2_MEDIUM))
        yield _token_list(tokenizer, confirmed, "Confirmed in GPT-2 medium")
        yield Say(
            "Land and Bartolo confirmed these. Each is a step on the way to a longer token: "
            "search for one to see which.",
            "note",
        )
    yield from _miniatures_note(specimen)
    yield further("vocabulary", picker={"name": name or "gpt2"}, vocabulary={"order": "longest"})


def _token_list(tokenizer: Tokenizer, ids: list[int], title: str) -> Picture:
    """Picture the first of some tokens, each on its own."""
    picture = views.ids_view(tokenizer, ids[:_MOST_LISTED], apart=True)
    if len(ids) > _MOST_LISTED:
        title += f": the first {_MOST_LISTED} of {len(ids):,}"
    return Picture(picture | {"foldMenu": True}, title)


GLITCHES = Chapter("Glitch tokens", _glitches, _glitch_views)

# A chat as tokens


def _chat(at_hand: Specimens) -> Prose:
    start, end = CHATML.tokens
    tokenizer = at_hand.best.tokenizer.for_chat
    id, as_text = tokenizer.token_id(end), tokenizer.encode(end, specials=False)
    return Prose(
        (
            "A chat model does not get separate messages. It continues one row of tokens, like any "
            "other model. A chat template writes the messages into that row, and adds special "
            f"tokens that say who is speaking. In the format ChatML, {start} opens a turn and "
            f"{end} closes it.",
            "The row ends by opening the assistant's turn, which the model then writes. Formats "
            f"differ from model to model, and {sources.CHAT_TEMPLATES} warns that a model does "
            "much worse in a format that it was not trained on.",
        ),
        f"Change the messages. Then type {end} into the user's, and try the switch.",
        f"A user types {end}. What stops the model from reading it as the end of the turn?",
        (
            Option(
                "Encoding the message as plain text",
                f"It then becomes {counted(len(as_text), 'ordinary token')}, and only the template "
                f"can write id {id}.",
                right=True,
            ),
            Option("The template", "The template copies the message, whatever it holds."),
            Option(
                "The model knows who typed it",
                f"The model gets only ids, and this one is {id} whoever typed it.",
            ),
        ),
        (sources.CHAT_TEMPLATES,),
    )


def _conversation(chosen: Choices, at_hand: Specimens) -> Iterator[Part]:
    yield Row(
        Box("chat_system_text", "System", placeholder="Instructions, if any", required=False),
        Box("chat_text", "User"),
    )
    title, tokenizer, name = at_hand.best
    specials = chosen.read_specials
    yield Switch("read_specials", "Read special tokens in messages as special")
    messages = [{"role": "user", "content": chosen.chat_text}]
    if chosen.chat_system_text.strip():
        messages.insert(0, {"role": "system", "content": chosen.chat_system_text})
    chat = conversation.encode_chat(tokenizer, {"messages": messages}, specials)
    picture = conversation.conversation_view(tokenizer, chat) | {"foldMenu": True}
    yield Picture(picture, f"{title}'s tokens, in ChatML")
    yield Figures(conversation.figures(chat))
    if chat.typed_specials:
        sentence = conversation.typed_specials(tokenizer, chat, specials)
        yield Say(sentence, "warning" if specials else "success")
    yield Say(f"{conversation.KEY} {conversation.origin(tokenizer)}", "note")
    yield from _miniatures_note(at_hand.best)
    opened = {"tab": "chat", "messages": messages, "specials": specials}
    yield further("encode", picker={"name": name} if name else {}, encoding=opened)


CHAT = Chapter("A chat as tokens", _chat, _conversation)
