"""The lesson's second part, on why models stumble.

Its figures are computed with the specimens at hand, or come from `sources`. A question's answers
read the same with any specimens, so that a reader's choice outlasts a download.
"""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import accumulate

from bpe.analysis import search
from bpe.chat.template import CHATML
from bpe.display import conversation, views
from bpe.display.labels import label
from bpe.display.sentences import counted, percent, times
from bpe.engine.tokenizer import Tokenizer
from bpe.teaching.exhibits import Box, Figures, Menu, Part, Picture, Row, Say, Switch, Table
from bpe.teaching.lesson import sources, specimens
from bpe.teaching.lesson.chapter import (
    OPENING,
    Chapter,
    Choices,
    Prose,
    cut,
    encoded,
    further,
    tokens,
)
from bpe.teaching.lesson.specimens import Specimen, Specimens, note_on_miniatures

_MOST_LISTED = 12  # tokens in a list of suspects
_CAPITAL_INSIDE = re.compile(rb"[a-z][A-Z]")  # as user names and names in programs have


def _ending(text: str, *shown: Specimen) -> Iterator[Part]:
    """Link to Compare, which has no miniatures: it opens on real vocabularies, or offers them."""
    yield note_on_miniatures(*shown)
    yield further("compare", compare={"probe": "own", "text": text})


def _covering(tokenizer: Tokenizer, text: str, part: str) -> Iterator[list[str]]:
    """Name the tokens that cover each place of a part in a text, in either letter case."""
    pieces = [tokenizer.token(id) for id in tokenizer.encode(text)]
    ends = list(accumulate(map(len, pieces)))
    for place in re.finditer(re.escape(part), text, re.IGNORECASE):
        start, end = (len(text[:at].encode()) for at in place.span())
        yield list(map(label, pieces[bisect_right(ends, start) : bisect_left(ends, end) + 1]))


def _cut_within(one: Specimen, text: str, part: str) -> str:
    """Write a part's tokens as they are in a text, where a space before it can join the first."""
    return " · ".join(next(_covering(one.tokenizer, text, part)))


def letters(chosen: Choices, at_hand: Specimens) -> Chapter:
    """Look for a letter in a word's tokens: as written, after a space, and spelled out."""
    title, tokenizer, _ = at_hand.best
    word, letter = OPENING.letters_text, OPENING.letters_letter
    [letter_id] = tokenizer.encode(f" {letter}")
    yield Prose(
        paragraphs=[
            f"How many times is {letter} in “{word}”? You look at the letters. A model gets only "
            f"ids: {title} cuts the word into {cut(tokenizer, word)}, and after a space it is "
            f"{counted(len(tokenizer.encode(' ' + word)), 'token')}. An id does not show the "
            "letters that it stands for.",
            "So a model must learn each token's spelling from its training text. "
            f"{sources.SPELLING} found that most of the models they tested seem to know those "
            "spellings, yet do badly when asked to change a text letter by letter.",
        ],
        task="Type a word and a letter, and look for that letter among the ids.",
        question=f"Which way of writing the word shows every {letter} to the model as the same id?",
        right=(
            "With spaces between the letters",
            f"Each letter is then a chunk. {label(' ' + letter)} has id {letter_id}, and that "
            f"id occurs {tokenizer.encode(_spelled_out(word)).count(letter_id)} times.",
        ),
        wrong={
            "In quotation marks": "That gives " + cut(tokenizer, f'"{word}"') + ".",
            "With a space before it": f"That gives {cut(tokenizer, ' ' + word)}.",
        },
        sources=[sources.SPELLING],
    )
    yield Row(
        Box("letters_text", "Word"),
        Box("letters_letter", "Letter", placeholder="One letter", required=False),
    )
    text, letter = chosen.letters_text, chosen.letters_letter.strip()
    spelled = _spelled_out(text)
    forms = {"as written": text, "after a space": f" {text.lstrip()}", "spelled out": spelled}
    for how, written in forms.items():
        yield tokens(tokenizer, written, f"{title}, {how}", with_ids=True)
        if len(letter) == 1 and how != "after a space":
            yield _where_letter_is(tokenizer, written, letter)
    if len(letter) != 1:
        yield Say("Type one letter, to see which tokens hold it.", "note")
    yield from _ending(f"{text}\n{spelled}", at_hand.best)


def _spelled_out(text: str) -> str:
    """Put a space before each character, so that each becomes a chunk of its own."""
    return "".join(f" {character}" for character in text if not character.isspace())


def _where_letter_is(tokenizer: Tokenizer, text: str, letter: str) -> Say:
    """Say which of a text's tokens hold a letter, in either case, and how often."""
    holders = Counter(first for first, *_ in _covering(tokenizer, text, letter))
    if not holders:
        return Say(f"This text has no {label(letter)}.")
    shares = ", ".join(f"{count} in {token}" for token, count in holders.items())
    return Say(f"{label(letter)} occurs {times(holders.total())}: {shares}.")


def numbers(chosen: Choices, at_hand: Specimens) -> Chapter:
    """Line up the ways in which three tokenizers cut the same sums."""
    (older, newer), single = at_hand, specimens.miniature("One digit")
    sums = OPENING.numbers_text
    plain, commas = (line.split()[2] for line in sums.splitlines())
    by_older, by_newer = (_cut_within(one, sums, plain) for one in at_hand)
    yield Prose(
        paragraphs=[
            f"To add numbers, you line up their digits. Tokens need not line up. {older.title} "
            f"merges whichever digits were frequent, and cuts {plain} here into {by_older}. "
            f"{newer.title} first splits off three digits at a time, from the left: {by_newer}. "
            "Some tokenizers, such as the first Llama's, never merge digits at all.",
            f"The cut matters. {sources.ARITHMETIC} found that GPT-3.5 and GPT-4 did arithmetic "
            "much better when the digits were grouped from the right.",
        ],
        task="Put one more digit in front of a number, and see which rows change their other "
        "tokens.",
        question=f"How can you make {newer.title} cut {plain} into millions, thousands and units?",
        right=(
            "Write it with commas",
            f"A comma ends the run, so {commas} becomes {_cut_within(newer, sums, commas)}. That "
            "is how the study grouped digits from the right.",
        ),
        wrong={
            "Put a space before it": f"It has one in the first sum, and is {by_newer}.",
            "Put spaces between its digits": (
                f"That gives single digits, as the row “{single.title}” has."
            ),
        },
        sources=[sources.ARITHMETIC],
    )
    yield Box("numbers_text", rows=2)
    rows = {one.title: encoded(one.tokenizer, chosen.numbers_text) for one in (*at_hand, single)}
    yield Picture(views.aligned_view(rows))
    yield Figures({f"tokens: {title}": f"{len(row):,}" for title, row in rows.items()})
    yield from _ending(chosen.numbers_text, *at_hand)


def spaces(chosen: Choices, at_hand: Specimens) -> Chapter:
    """Show a prompt with and without a space at its end, and the next word in five forms."""
    title, tokenizer, _ = at_hand.best
    word = OPENING.spaces_word
    [usual], [capital], [space] = map(tokenizer.encode, (f" {word}", f" {word.title()}", " "))
    yield Prose(
        paragraphs=[
            f"A space belongs to the word after it. To {title}, {label(' ' + word)} is id {usual} "
            f"and {label(' ' + word.title())} is id {capital}. Nothing in those ids says that they "
            "are one word, so the model has to learn each form.",
            "A prompt, the text that a model is asked to continue, can therefore stop in the "
            f"middle of a token. {sources.PROMPT_BOUNDARIES} show a model going wrong after such a "
            "prompt. A space at the end is the easiest way to make one.",
        ],
        task="Change the prompt or the next word, and compare the last tokens. Try a number too.",
        question=f"You want “{OPENING.spaces_text} {word}”. Which prompt lets the model finish it "
        "with the usual token?",
        right=(
            "The one with no space at the end",
            f"The model adds {label(' ' + word)}, id {usual}, which brings its own space.",
        ),
        wrong={
            "The one with a space at the end": (
                f"That space is a token already, id {space}. Adding {label(' ' + word)} would make "
                f"two spaces, so the model would have to write {cut(tokenizer, word)}, with none."
            ),
            "Either of them": f"Their ids differ: one has an extra {space} at the end.",
        },
        sources=[sources.PROMPT_BOUNDARIES],
    )
    yield Row(Box("spaces_text", "Prompt"), Box("spaces_word", "Next word", placeholder="One word"))
    bare, word = chosen.spaces_text.rstrip(" "), chosen.spaces_word.strip()
    spaced, finished = f"{bare} ", f"{bare} {word}"
    yield Row(
        tokens(tokenizer, bare, f"{title}, no space at the end"),
        tokens(tokenizer, spaced, f"{title}, a space at the end"),
    )
    yield tokens(tokenizer, finished, f"{title}, the finished text")
    start = tokenizer.encode(spaced)
    if tokenizer.encode(finished)[: len(start)] == start:
        yield Say("Here the space does no harm: it is a token of its own in the finished text too.")
    else:
        yield Say(
            f"With the space, the prompt ends in {label(tokenizer.token(start[-1]))}, id "
            f"{start[-1]}. The finished text has another token there, so the model can no longer "
            "write it as usual."
        )
    forms = [f" {word.lower()}", word.lower(), f" {word.capitalize()}", word.capitalize()]
    rows = [
        (label(form), cut(tokenizer, form), " ".join(map(str, tokenizer.encode(form))))
        for form in dict.fromkeys([*forms, f" {word.upper()}"])
    ]
    yield Table("The word's forms", ["Written", "Tokens", "Ids"], rows)
    yield from _ending(f"{finished}\n{spaced}", at_hand.best)


def indentation(chosen: Choices, at_hand: Specimens) -> Chapter:
    """Count the tokens of some code that hold nothing but spaces or tabs."""
    older, newer = at_hand
    code, step = OPENING.indentation_text, "    "
    line = f"{step * 2}if"
    deeper = code.replace(line, step + line)
    more_for_older, more_for_newer = (
        len(one.tokenizer.encode(deeper)) - len(one.tokenizer.encode(code)) for one in at_hand
    )
    yield Prose(
        paragraphs=[
            f"Programs are full of indentation. {older.title} has no token for a run of spaces, so "
            f"the third line here begins {_cut_within(older, code, line)}. {newer.title} has such "
            f"tokens, and gives {_cut_within(newer, code, line)}. A model can read only so many "
            "tokens at once, so each blank one leaves less room for the program.",
            f"For the code model Codex, {sources.CODEX} added tokens for runs of whitespace to "
            f"GPT-3's vocabulary. Code then took about {percent(sources.CODEX_SAVING)} fewer "
            "tokens.",
        ],
        task="Indent a line further, or paste some code of your own.",
        question=f"You indent that line by {len(step)} more spaces. What does it cost with "
        f"{older.title}?",
        right=(
            counted(more_for_older, "more token"),
            f"Each space is a token. With {newer.title} it costs {more_for_newer} more, since "
            "one longer run takes the place of the shorter one.",
        ),
        wrong={
            "One more token": "That would need a token for a run of spaces.",
            "Nothing": "Spaces are not dropped. In Python they change what a program does.",
        },
        sources=[sources.CODEX],
    )
    yield Box("indentation_text", rows=4)
    code, pictures = chosen.indentation_text, []
    for title, tokenizer, _ in at_hand:
        ids = tokenizer.encode(code)
        blank = sum(not tokenizer.token(id).strip(b" \t") for id in ids)
        cost = f"{counted(len(ids), 'token')}, {blank:,} blank ({percent(blank / len(ids))})"
        pictures.append(tokens(tokenizer, code, f"{title}: {cost}"))
    yield Row(*pictures)
    yield from _ending(code, *at_hand)


def glitches(chosen: Choices, at_hand: Specimens) -> Chapter:
    """Make a glitch token, or look for some in a vocabulary."""
    yield Prose(
        paragraphs=[
            "A tokenizer and its model are trained separately, often on different texts. A string "
            "that is common in the first text becomes a token. If the second text lacks it, the "
            "model never learns what that row of its embedding table means. Such a token is "
            "called a glitch token.",
            f"{sources.ANOMALOUS_TOKENS} found tokens that made GPT-2 and GPT-3 write bizarre "
            f"text, and named their report after ␣SolidGoldMagikarp. "
            f"{sources.UNDER_TRAINED_TOKENS} found glitch tokens in many other models, by "
            "examining their weights and prompting them.",
        ],
        task="Make a glitch token of your own, and cure it. Then look for some in a whole "
        "vocabulary.",
        question="Which change would have prevented a glitch token?",
        right=(
            "Train the model on the tokenizer's text too",
            "The model then meets the token. Copy the first text into the second box, and the "
            "list empties. Only tokens that are always merged into longer ones stay unseen.",
        ),
        wrong={
            "Learn more merges": (
                "The token stays in the vocabulary, and the model's text still lacks it."
            ),
            "Train the model for longer": (
                "However often the model reads the same text, the token is not in it."
            ),
        },
        sources=[sources.ANOMALOUS_TOKENS, sources.UNDER_TRAINED_TOKENS],
    )
    yield Menu("glitch_view", "Glitch tokens", {"make": "Make one", "find": "Find some"})
    if chosen.glitch_view == "make":
        yield from _make_a_glitch(chosen.glitches_text, chosen.glitches_model_text)
    else:
        yield from _find_glitches(chosen.glitches_search, at_hand.oldest_real)


def _make_a_glitch(text: str, model_text: str) -> Iterator[Part]:
    """Train on one text until no pair repeats, and show its tokens that the other text lacks."""
    yield Row(
        Box("glitches_text", "The tokenizer learns from", rows=5),
        Box("glitches_model_text", "The model learns from", rows=5),
    )
    tokenizer = specimens.trained(text)
    learned = set(tokenizer.vocabulary) - tokenizer.alphabet.symbol_ids
    uses, unseen = Counter(tokenizer.encode(text)), learned - set(tokenizer.encode(model_text))
    if not learned:
        said = "No pair repeats in the tokenizer's text, so it learns nothing. Repeat a word."
    elif ids := _longest_first(tokenizer, unseen & uses.keys()):
        yield _token_list(tokenizer, ids, "Tokens that the model never meets")
        said = (
            f"{label(tokenizer.token(ids[0]))} has id {ids[0]}. It occurs {times(uses[ids[0]])} in "
            "the tokenizer's text and never in the model's, so the model cannot learn its meaning."
        )
    else:
        said = "The model's text has every learned token that the tokenizer's text uses."
    if stones := len(unseen - uses.keys()):
        others = counted(stones, "other token")
        said += f" Neither text uses {others}, made only on the way to longer ones."
    yield Say(said)
    yield further("train", training={"text": text})


def _find_glitches(query: str, specimen: Specimen) -> Iterator[Part]:
    """Search a vocabulary as the Vocabulary page does. With no query, list its oddest tokens."""
    title, tokenizer, name = specimen
    hint = "Part of a token"
    yield Box("glitches_search", "Search the vocabulary", placeholder=hint, required=False)
    if query:
        among = _longest_first(tokenizer, tokenizer.vocabulary)
        found, how_read = search.find(tokenizer, query, among=among)
    else:
        odd = (id for token, id in tokenizer.ordinary_ids.items() if _CAPITAL_INSIDE.search(token))
        found, how_read = _longest_first(tokenizer, odd), ""
    if found:
        which = "that match" if query else "with a capital inside"
        yield _token_list(tokenizer, found, f"{title}'s tokens {which}")
        doubt = "Long, odd tokens are only suspects. A vocabulary cannot show what its model read."
        yield Say(f"{how_read} {doubt}".strip(), "note")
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
    yield note_on_miniatures(specimen)
    yield further("vocabulary", picker={"name": name or "gpt2"}, vocabulary={"order": "longest"})


def _longest_first(tokenizer: Tokenizer, ids: Iterable[int]) -> list[int]:
    return sorted(ids, key=lambda id: (-len(tokenizer.token(id)), id))


def _token_list(tokenizer: Tokenizer, ids: list[int], title: str) -> Picture:
    """Picture the first of some tokens, each on its own."""
    if len(ids) > _MOST_LISTED:
        title += f": the first {_MOST_LISTED} of {len(ids):,}"
    return Picture(views.ids_view(tokenizer, ids[:_MOST_LISTED], apart=True), title)


def chat(chosen: Choices, at_hand: Specimens) -> Chapter:
    """Show a conversation in ChatML, and what a special token typed into it does."""
    (title, tokenizer, name), (start, end) = at_hand.best, CHATML.tokens
    id, as_text = tokenizer.for_chat.token_id(end), tokenizer.for_chat.encode(end, specials=False)
    yield Prose(
        paragraphs=[
            "A chat model does not get separate messages. It continues one row of tokens, like any "
            "other model. A chat template writes the messages into that row, and adds special "
            f"tokens that say who is speaking. In the format ChatML, {start} opens a turn and "
            f"{end} closes it.",
            "The row ends by opening the assistant's turn, which the model then writes. Formats "
            f"differ from model to model, and {sources.CHAT_TEMPLATES} warns that a model does "
            "much worse in a format that it was not trained on.",
        ],
        task=f"Change the messages. Then type {end} into the user's, and try the switch.",
        question=f"A user types {end}. What stops the model from reading it as the end of the "
        "turn?",
        right=(
            "Encoding the message as plain text",
            f"It then becomes {counted(len(as_text), 'ordinary token')}, and only the template "
            f"can write id {id}.",
        ),
        wrong={
            "The template": "The template copies the message, whatever it holds.",
            "The model knows who typed it": (
                f"The model gets only ids, and this one is {id} whoever typed it."
            ),
        },
        sources=[sources.CHAT_TEMPLATES],
    )
    yield Row(
        Box("chat_system_text", "System", placeholder="Instructions, if any", required=False),
        Box("chat_text", "User"),
    )
    yield Switch("read_specials", "Read special tokens in messages as special")
    specials, messages = chosen.read_specials, [{"role": "user", "content": chosen.chat_text}]
    if chosen.chat_system_text.strip():
        messages.insert(0, {"role": "system", "content": chosen.chat_system_text})
    chat = conversation.encode_chat(tokenizer, {"messages": messages}, specials)
    yield Picture(conversation.conversation_view(tokenizer, chat), f"{title}'s tokens, in ChatML")
    yield Figures(conversation.figures(chat))
    if chat.typed_specials:
        sentence = conversation.typed_specials(tokenizer, chat, specials)
        yield Say(sentence, "warning" if specials else "success")
    yield Say(f"{conversation.KEY} {conversation.origin(tokenizer)}", "note")
    yield note_on_miniatures(at_hand.best)
    opened = {"tab": "chat", "messages": messages, "specials": specials}
    yield further("encode", picker={"name": name} if name else {}, encoding=opened)
