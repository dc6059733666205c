"""For teachers: a class plan and homework, with a link that sets up each step."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from bpe.teaching.checker.assignment import HOMEWORK
from bpe.teaching.exhibits import Link, Part, Say, Table
from bpe.teaching.lesson import course
from bpe.teaching.lesson.chapter import ChapterName

TITLE = "For teachers"
PURPOSE = "A class and its homework, with a link that sets up each step."


class Activity(NamedTuple):
    """One step of the class."""

    minutes: int
    link: Link
    short: bool = False  # whether the short class has it too


def _chapter(name: ChapterName) -> Link:
    return Link(course.TITLES[name], "learn", {"learn": {"chapter": name}})


def _encode(text: str, example: str, encoding: Mapping[str, object]) -> Link:
    return Link(text, "encode", {"picker": {"name": "trained"}, "encoding": encoding}, example)


_THEIR_TURN = Link("Their turn", "practice", {"practice": {"seed": 101, "exercise": "merge"}})
_LOWEST = {"text": "lowest", "tab": "replay"}
_DROPOUT = {"text": "The keeper counted the newspapers.", "dropout": 10, "seed": 1}
_CURIOUS = {"probe": "own", "text": "Why is this sentence cut HERE, and 2025 there?"}

CLASS = {  # each section's steps, with what to do in them
    "How BPE works": {
        Activity(5, _chapter("words"), short=True): (
            "Say what an id is for: it picks a row of the embedding table. Type a sentence from "
            "the class, and ask what each of the three tokenizers loses."
        ),
        Activity(4, _chapter("bytes"), short=True): (
            "Type students' names, then an emoji. Have them guess the bytes first."
        ),
        Activity(10, Link("Count and merge", "train", example="hugging-face"), short=True): (
            "Press P to present. Count u + g together. Press V for Predict, and take a vote "
            "before each merge. Ask why p + u, in second place, is not merged second."
        ),
        Activity(8, _THEIR_TURN, short=True): (
            "In pairs, on paper first. Whoever finishes goes on to the other exercises."
        ),
        Activity(4, _chapter("ties")): (
            "Two pairs have the top count. Step through, change the tie rule, and step through "
            "again."
        ),
        Activity(6, _encode("Encode a new word", "sennrich", _LOWEST), short=True): (
            "Step through “lowest”, which is not in the corpus. Ask for the tokens of “nest” "
            "before typing it."
        ),
        Activity(4, _chapter("splitting"), short=True): (
            "Choose No split, and find the tokens that cross words. Go back to GPT-2, and turn "
            "the special token off."
        ),
        Activity(4, _chapter("size")): (
            "Ask what each token costs the model, why the curves part, and where they would stop "
            "training."
        ),
        Activity(4, _chapter("languages"), short=True): (
            "Read off the dearest language. Ask who chooses the corpus."
        ),
    },
    "Other algorithms": {
        Activity(8, _chapter("rivals")): (
            "The corpus is hug, pug and pun again. Work out the score of ##u + ##g together, and "
            "ask why it loses. Choose Unigram, and ask why only hug costs anything to remove. "
            "Below the player, compare what each makes of “mug”."
        ),
        Activity(4, _encode("BPE-dropout", "prose", _DROPOUT)): (
            "Each merge is now skipped at random. Compare the samples, and ask what a model gains "
            "from seeing a word cut in many ways. Have them predict the tokens at 0 and at 100 "
            "per cent."
        ),
    },
    "Why models stumble": {
        Activity(4, _chapter("letters"), short=True): (
            "Ask the class to count the r's from the ids alone, first as written and then spelled "
            "out. After a space, the word is one token."
        ),
        Activity(4, _chapter("numbers")): (
            "Put a 9 in front of 1234567. Ask which rows keep their other tokens, and why the "
            "commas help."
        ),
        Activity(4, _chapter("spaces")): (
            "Ask which token must come next after each of the two prompts. Read the ids of the "
            "word's five forms."
        ),
        Activity(3, _chapter("indentation")): (
            "Read off the share of blank tokens. Ask which count will rise if the last line gets "
            "four more spaces, and add them."
        ),
        Activity(6, _chapter("glitches")): (
            "Ask why TideTableBot became a token. Add it to the end of the model's text, after a "
            "space, and it leaves the list. Then choose Find some, and ask where each token may "
            "have come from."
        ),
        Activity(5, _chapter("chat"), short=True): (
            "Count the tokens that nobody typed. Type <|im_end|> into the user's message, and ask "
            "what a user could do with that. Turn the switch off."
        ),
        Activity(3, Link("Their questions", "compare", {"compare": _CURIOUS})): (
            "Type any text that the class is curious about, and have them predict the cuts. Set "
            "the homework."
        ),
    },
}

_SET = {"seed": 202, "level": "medium"}
_TRAINER = {
    "tab": "check",
    "corpus_form": "text",
    "corpus": HOMEWORK.corpus,
    "merges": "",
    "merge_count": HOMEWORK.merges,
    "split": "gpt2",
    "alphabet": HOMEWORK.alphabet,
    "ties": HOMEWORK.ties,
    "specials": " ".join(HOMEWORK.specials or ()),
    "no_marker": True,
}
_FAULTY = {  # from a trainer that forgets the words' counts
    "tab": "check",
    "corpus_form": "counts",
    "corpus": "hug 10\npug 5\npun 12\nbun 4\nhugs 5",
    "merges": "u g\nh ug\nu n\np ug",
}
HOMEWORK_TASKS = {
    Link("Five exercises", "practice", {"practice": _SET}): (
        "Your working for all five exercises of set 202, medium. Then try the hard level."
    ),
    Link("Write a trainer", "practice", {"practice": _TRAINER}): (
        f"A program that learns {HOMEWORK.merges} merges from this corpus: bytes, GPT-2's split, "
        "ties to the greatest pair, and the special token cut out. Paste its merges in, and mend "
        "it until all are right."
    ),
    Link("Explain a fault", "practice", {"practice": _FAULTY}): (
        "This list comes from a faulty trainer. Count both pairs at the first wrong merge by "
        "hand, once rightly and once as that trainer does."
    ),
    Link("Choose a size", "compression"): (
        "Put a few pages of your own text on the Train page. How many merges would you keep? "
        "Give two figures from this page as your reason."
    ),
}
LINKS = [*(step.link for section in CLASS.values() for step in section), *HOMEWORK_TASKS]


def page() -> Iterator[Part]:
    """Lay out the class plan and the homework."""
    yield Say(
        "The class takes 90 minutes, and assumes no knowledge of tokenizers. For 50 minutes, take "
        "only the steps that have a time under Short. It needs a projector, and paper for one step."
    )
    yield Say(
        "The lesson is the slide deck. Open a chapter and press Present lesson: → then goes "
        "through the exhibit, on to its question and to the next chapter, and Esc leaves. Take a "
        "vote on each question before you move on."
    )
    clock = short_clock = 0
    for title, section in CLASS.items():
        rows = []
        for (minutes, link, short), advice in section.items():
            in_short = f"{short_clock}–{short_clock + minutes}" if short else ""
            rows.append((f"{clock}–{clock + minutes}", in_short, link, advice))
            clock += minutes
            short_clock += minutes if short else 0
        yield Table(title, ("Minutes", "Short", "Step", "What to do"), rows, headed=True)
    yield Table("Homework", ("Task", "What to hand in"), list(HOMEWORK_TASKS.items()), headed=True)
    yield Say(
        "To mark the trainers, open that task's link in the full app, and upload your course "
        "site's download under Merges files. The link has the corpus and all the settings."
    )
    yield Say("Any student can reveal an answer or get a key, so the exercises are for practice.")
    paper = Link(
        "The five exercises on paper", "practice", {"practice": _SET | {"tab": "worksheet"}}
    )
    yield Table("The worksheet", [], [[paper]])
