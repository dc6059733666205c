"""The words of the lesson's second part, on why models stumble.

Its numbers are computed with the specimens at hand, or come from `sources`. A question's answers
read the same with any specimens, so that a reader's choice outlasts a download.
"""

from collections.abc import Callable

from bpe.analysis.report import percent
from bpe.chat.template import CHATML
from bpe.display.labels import label
from bpe.display.sentences import counted
from bpe.teaching.lesson import experiments, sources, specimens
from bpe.teaching.lesson.chapter import Chapter, ChapterName, Option, cut
from bpe.teaching.lesson.specimens import Specimens

SEVEN_DIGITS = 1234567


def _letters(at_hand: Specimens) -> Chapter:
    title, tokenizer, _ = at_hand.best
    word, letter = "strawberry", "r"
    inside, spelled = tokenizer.encode(f" {word}"), experiments.spelled_out(word)
    [letter_id] = tokenizer.encode(f" {letter}")
    return Chapter(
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


def _numbers(at_hand: Specimens) -> Chapter:
    older, newer = at_hand
    plain, commas = str(SEVEN_DIGITS), f"{SEVEN_DIGITS:,}"
    return Chapter(
        (
            f"To add numbers, you line up their digits. Tokens need not line up. {older.title} "
            f"merges whichever digits were frequent, and gives {cut(older.tokenizer, plain)}. "
            f"{newer.title} first splits off three digits at a time, from the left: "
            f"{cut(newer.tokenizer, plain)}. Some tokenizers, such as the first Llama's, never "
            "merge digits at all.",
            f"The cut matters. {sources.ARITHMETIC} found that GPT-3.5 and GPT-4 did arithmetic "
            "much better when the digits were grouped from the right.",
        ),
        "Put one more digit in front of a number, and see which rows change their other tokens.",
        f"How can you make {newer.title} cut {plain} into millions, thousands and units?",
        (
            Option(
                "Write it with commas",
                f"A comma ends the run, so {commas} becomes {cut(newer.tokenizer, commas)}. "
                "That is how the study grouped digits from the right.",
                right=True,
            ),
            Option("Put a space before it", f"That gives {cut(newer.tokenizer, ' ' + plain)}."),
            Option(
                "Put spaces between its digits",
                f"That gives single digits, as the row “{specimens.one_digit().title}” has.",
            ),
        ),
        (sources.ARITHMETIC,),
    )


def _spaces(at_hand: Specimens) -> Chapter:
    title, tokenizer, _ = at_hand.best
    word = "water"
    asked = experiments.prompts("The keeper measured the", word)
    [usual], [capital], [space] = map(tokenizer.encode, (f" {word}", f" {word.title()}", " "))
    return Chapter(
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


def _indentation(at_hand: Specimens) -> Chapter:
    older, newer = at_hand
    step = "    "
    line, deeper = (f"{step * depth}return" for depth in (2, 3))
    more_for_older, more_for_newer = (
        len(one.tokenizer.encode(deeper)) - len(one.tokenizer.encode(line)) for one in at_hand
    )
    return Chapter(
        (
            f"Programs are full of indentation. {older.title} has no token for a run of spaces, so "
            f"one indented line is {cut(older.tokenizer, line)}. {newer.title} has such tokens, "
            f"and gives {cut(newer.tokenizer, line)}. A model can read only so many tokens at "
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


def _glitches(_: Specimens) -> Chapter:
    return Chapter(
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


def _chat(at_hand: Specimens) -> Chapter:
    start, end = CHATML.tokens
    tokenizer = at_hand.best.tokenizer.for_chat
    id, as_text = tokenizer.token_id(end), tokenizer.encode(end, specials=False)
    return Chapter(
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


WRITERS: dict[ChapterName, Callable[[Specimens], Chapter]] = {
    "letters": _letters,
    "numbers": _numbers,
    "spaces": _spaces,
    "indentation": _indentation,
    "glitches": _glitches,
    "chat": _chat,
}
