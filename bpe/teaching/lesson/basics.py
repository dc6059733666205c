"""The lesson's first part, on how BPE works. It needs nothing downloaded."""

from dataclasses import replace
from functools import cache
from typing import Any

from bpe import limits
from bpe.display import views
from bpe.display.encoded import encoding_replay
from bpe.display.labels import code_point, in_hex, label, pair_label
from bpe.display.run import Run, make_run
from bpe.display.sentences import counted
from bpe.engine.pipeline.splits import as_split
from bpe.engine.tokenizer import Tokenizer
from bpe.engine.training import algorithms, corpus
from bpe.engine.training.algorithms import ALGORITHMS, Algorithm
from bpe.engine.training.ranking import TIE_RULES
from bpe.engine.training.settings import Settings
from bpe.engine.training.trace import PairCount, Step
from bpe.engine.training.words import WordSettings, train_words
from bpe.teaching.exhibits import Box, Figures, Menu, Picture, Player, Row, Say, Switch, Table
from bpe.teaching.lesson import sources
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
from bpe.teaching.texts.examples import PRESETS, PROSE

_SPECIAL = "<|endoftext|>"
_STORIES = _SPECIAL.join(["the cat sat on the mat.", "the cat ate the rat.", "the rat sat.", ""])
_SPLITS = {
    "none": "No split",
    "whitespace": "Whitespace",
    "gpt2": "GPT-2",
    "cl100k": "GPT-4",
    "o200k": "GPT-4o",
}
_HUG_EXAMPLES: dict[Algorithm, str] = {
    "bpe": "hugging-face",
    "wordpiece": "hugging-face-wordpiece",
    "unigram": "hugging-face-unigram",
}


@cache
def _run(example: str, **changes: Any) -> Any:
    """Train on an example, perhaps with some other settings. The run is of its algorithm."""
    given = PRESETS[example].corpus
    source = given if isinstance(given, str) else tuple(given.items())
    return make_run(source, replace(PRESETS[example].settings, **changes))


def _pair(pair: Step | PairCount) -> str:
    return pair_label(pair.left, pair.right)


@cache
def _three_ways() -> dict[str, Tokenizer]:
    by_word = WordSettings(end=None)
    letters = Settings(merges=0, split=as_split("none"), alphabet="characters")
    return {
        "Words": train_words(corpus.count(PROSE, by_word.pretokenizer, limits.APP), by_word),
        "Characters": algorithms.train(PROSE, letters, limit=limits.APP).tokenizer(),
        "BPE": _run("prose").tokenizer,
    }


def words(chosen: Choices) -> Chapter:
    """Cut a sentence with a word, a character and a BPE tokenizer, all trained on one story."""
    by_word, by_letter, bpe = _three_ways().values()
    word = "keepers"
    yield Prose(
        paragraphs=[
            "A language model reads numbers. A tokenizer cuts text into pieces, called tokens, and "
            "gives each piece a number, its id. The list of all its tokens is its vocabulary. In "
            "the model, an id picks one row of the embedding table: the numbers that the model has "
            "learned for that token. So every token in the vocabulary costs a row.",
            f"We taught three tokenizers one short story. The first has {len(by_word)} tokens: one "
            "for each different word, and one that stands for any unknown word. The second has "
            f"only {len(by_letter)}, for the characters, and makes every text long. The third uses "
            "byte-pair encoding (BPE): common words stay whole, and rare ones come in pieces.",
        ],
        task="Change the sentence, and compare the three rows.",
        question=f"The story has “keeper” but never “{word}”. What does the word tokenizer give?",
        right=(cut(by_word, word), f"The word is lost. BPE keeps it, as {cut(bpe, ' ' + word)}."),
        wrong={
            "keeper · s": "That needs pieces of words, and this tokenizer has none.",
            cut(by_letter, word): (
                f"Those are the {len(word)} tokens that the character tokenizer gives."
            ),
        },
    )
    yield Box("words_text")
    for name, tokenizer in _three_ways().items():
        ids = tokenizer.encode(chosen.words_text)
        title = f"{name}: {counted(len(ids), 'token')}"
        if unknown := tokenizer.alphabet.count_unknown(ids):
            title += f", {unknown} unknown"
        yield tokens(tokenizer, chosen.words_text, title)
    sizes = ", ".join(f"{name} {len(tokenizer)}" for name, tokenizer in _three_ways().items())
    yield Say(f"Tokens in each vocabulary: {sizes}.", "note")
    same = {"tokenizers": ("words", "trained"), "probe": "own", "text": chosen.words_text}
    yield further("compare", "prose", compare=same)


def text_is_bytes(chosen: Choices) -> Chapter:
    """Follow a text down to its bytes, under a tokenizer that has no merges."""
    tokenizer = _run("prose", merges=0).tokenizer
    plain, accent, cup = OPENING.bytes_text[0], OPENING.bytes_text[2], OPENING.bytes_text[-1]
    word, alphabet = f"caf{accent}", len(tokenizer)
    yield Prose(
        paragraphs=[
            f"Every character has a number, its code point: {accent} is {code_point(accent)}. "
            "There are too many characters to give each a token. But UTF-8, the usual way to store "
            f"text, writes them all in bytes: {plain} takes {len(plain.encode())}, {accent} takes "
            f"{len(accent.encode())} and {cup} takes {len(cup.encode())}.",
            f"A byte has only {alphabet} values. So a tokenizer that starts with those {alphabet} "
            "tokens can spell any text, and nothing is ever unknown. The price is that a token can "
            "be part of a character. We show such bytes in hexadecimal.",
        ],
        task="Type your name, or paste an emoji, and follow it down to its bytes.",
        question=f"With bytes alone, how many tokens is “{word}”?",
        right=(str(len(word.encode())), f"{accent} is two bytes, {in_hex(accent.encode())}."),
        wrong={
            str(len(word)): f"That is its characters. Look at the bytes under {accent}.",
            str(len(word.split())): "Nothing has been merged yet: each byte is a token.",
        },
    )
    yield Box("bytes_text")
    text, size = chosen.bytes_text, len(chosen.bytes_text.encode())
    sizes = {"characters": len(text), "bytes": size, "tokens in the vocabulary": alphabet}
    yield Figures({name: f"{number:,}" for name, number in sizes.items()})
    picture = views.stages_view(encoded(tokenizer, text), 0, size - 1)
    later = (views.CHUNKS_ROW, views.TOKENS_ROW)  # the lesson has not come to these
    yield Picture(picture | {"rows": [row for row in picture["rows"] if row["title"] not in later]})
    if (drawn := len(picture["stretch"]["bytes"])) < size:
        yield Say(f"The first {drawn} bytes are drawn.", "note")
    unmerged = {"name": "trained", "merges": 0}
    yield further("encode", "prose", picker=unmerged, encoding={"text": text})


def merging(_: Choices) -> Chapter:
    """Play the Hugging Face course's example."""
    run: Run = _run("hugging-face")
    trace = run.trace
    first, second = trace.steps[:2]
    before, after = trace.pairs(0)[1], trace.pairs(1)
    left = next(pair.count for pair in after if _pair(pair) == _pair(before))
    yield Prose(
        paragraphs=[
            "BPE learns its tokens from a text, the corpus. It counts every pair of neighbouring "
            "tokens, merges the most frequent pair into one new token, and starts again. That is "
            "the whole algorithm.",
            f"Here are {len(trace.log.weights)} words with their counts. The pair "
            f"{_pair(first)} occurs {first.count} times, and goes first. That shortens the corpus "
            f"from {trace.log.corpus_tokens(0)} tokens to {first.corpus_tokens}.",
        ],
        task="Press Play, or step with the arrows, and watch the bars change.",
        question=f"At the start, {_pair(before)} is in second place, with {before.count}. Which "
        "pair is merged second?",
        right=(
            _pair(second),
            f"The first merge took {before.count - left} from {_pair(before)}, leaving {left}. "
            f"{_pair(second)} still has {second.count}. So we count again after every merge.",
        ),
        wrong={
            _pair(before): f"After the first merge it has only {left}. Step once and look.",
            _pair(after[1]): f"It has {after[1].count}, and another pair has more.",
        },
    )
    yield Player(run)
    yield further("train", "hugging-face")


def ties(chosen: Choices) -> Chapter:
    """Play an example that opens on a tie, under any tie rule."""

    def shared_with_first_seen(rule: str) -> int:
        runs = (_run("cs336", ties=name) for name in ("first-seen", rule))
        one, other = ({step.left + step.right for step in run.trace.steps} for run in runs)
        return len(one & other)

    one, other = (_run("cs336", ties=rule).trace.steps for rule in ("first-seen", "greatest"))
    a, b = one[0], other[0]
    yield Prose(
        paragraphs=[
            f"In this corpus {_pair(a)} and {_pair(b)} both occur {a.count} times. The algorithm "
            "does not say which goes first, so each book and library has its own tie rule.",
            f"One choice changes those after it. After {len(one)} merges, the rules “first "
            f"seen” and “greatest” share only {shared_with_first_seen('greatest')} of their new "
            "tokens. If your merges differ from a book's, look at the ties first.",
        ],
        task="Change the tie rule, and step through again.",
        question=f"Your program merges {_pair(b)} first, and your book merges {_pair(a)}. Which "
        "is right?",
        right=(
            "Both",
            f"Each has the top count, {a.count}. To match the book, use the book's rule.",
        ),
        wrong={
            "The book": f"{_pair(b)} occurs {b.count} times too. Look at the bars.",
            "Your program": f"{_pair(a)} occurs {a.count} times too. Look at the bars.",
        },
    )
    yield Menu("ties", "Tie rule", {name: rule.title for name, rule in TIE_RULES.items()})
    yield Player(run := _run("cs336", ties=chosen.ties))
    if chosen.ties != "first-seen":
        shared = shared_with_first_seen(chosen.ties)
        yield Say(f"“First seen” makes {shared} of these {run.total} new tokens too.", "note")
    yield further("train", "cs336", training={"ties": chosen.ties})


def encoding(chosen: Choices) -> Chapter:
    """Replay the encoding of a word, with the merges of Sennrich's example."""
    run: Run = _run("sennrich")
    word, number = "nest", {_pair(step): place for place, step in enumerate(run.trace.steps, 1)}
    yield Prose(
        paragraphs=[
            "Training leaves a numbered list of merges. To encode new text, start from single "
            "characters or bytes, and keep making the earliest merge that fits. Libraries call "
            "that the merge of lowest rank. Nothing is counted any more.",
            f"This tokenizer learned {len(number)} merges from the words "
            f"{', '.join(run.trace.log.record.chunks)}. It marks the end of a word with </w>. Its "
            "merges are listed under the player.",
        ],
        task="Press Play to encode a word that it has never seen. Then try your own.",
        question=f"What does it make of “{word}”?",
        right=(
            cut(run.tokenizer, word),
            f"e + s is merge {number['e + s']}, and n + e is merge {number['n + e']}. "
            "So the e joins the s first.",
        ),
        wrong={
            "ne · s · t · </w>": (
                "That takes the longest token from the left, but BPE follows its list."
            ),
            f"{word}</w>": "No merge makes that token, so it is not in the vocabulary.",
        },
    )
    yield Box("encoding_text")
    yield Player(encoding_replay(encoded(run.tokenizer, chosen.encoding_text)))
    merges = (
        f"({place}) {pair}".replace(" ", "\N{NO-BREAK SPACE}") for pair, place in number.items()
    )
    yield Say(f"The merges, in order: {', '.join(merges)}.", "note")
    opened = {"text": chosen.encoding_text, "tab": "replay"}
    yield further("encode", "sennrich", picker={"name": "trained"}, encoding=opened)


@cache
def _stories_run(split: str, is_special: bool) -> Run:
    specials = (_SPECIAL,) if is_special else ()
    settings = Settings(min_count=2, merges=40, split=as_split(split), specials=specials)
    return make_run(_STORIES, settings)


def splitting(chosen: Choices) -> Chapter:
    """Train on three tiny stories, with or without declaring the token between them special."""
    declared, apart = (_stories_run("gpt2", is_special).tokenizer for is_special in (True, False))
    unsplit = (step.left + step.right for step in _stories_run("none", True).trace.steps)
    crossing = max(unsplit, key=lambda token: (b" " in token.strip(), len(token)))
    ending = f".{_SPECIAL}"  # as the stories have it, where the full stop shares its first chunk
    pieces = apart.explain(ending)
    yield Prose(
        paragraphs=[
            f"BPE would merge across words. With no split, it learns {label(crossing)} here, "
            "which is of little use elsewhere. So most tokenizers first split text into chunks, "
            "roughly a word with the space before it (␣), and merge only inside a chunk. Books "
            "call this pre-tokenization, and the chunks pre-tokens.",
            f"A special token is a signal to the model: {_SPECIAL} marks the end of a document. It "
            "is cut out before splitting, has an id of its own, and is never merged.",
        ],
        task="This is the end of training. Change the split, or turn the special token off.",
        question=f"With GPT-2's split, what happens to {_SPECIAL} if it is not declared special?",
        right=(
            "It is cut into pieces",
            f"With the full stop before it, it becomes {cut(apart, ending)}: {len(pieces.ids)} "
            f"tokens, at a cost of {counted(len(pieces.events), 'merge')}. Declared, it is "
            f"{counted(len(declared.encode(_SPECIAL)), 'token')} and costs none.",
        ),
        wrong={
            "It is merged into one token": (
                "The split parts letters from punctuation, and no merge crosses chunks."
            ),
            "It becomes unknown": "With bytes, nothing is unknown.",
        },
    )
    yield Row(Menu("split", "Split", _SPLITS), Switch("special", "Special token"))
    run = _stories_run(chosen.split, chosen.special)
    yield Player(run, step=run.total)
    specials = _SPECIAL if chosen.special else ""
    yield further("train", training={"text": _STORIES, "specials": specials, "split": chosen.split})


def rivals(chosen: Choices) -> Chapter:
    """Train each algorithm on hug, pug and pun, by its own rule and with no pick by hand."""
    runs = {name: _run(example, picks=()) for name, example in _HUG_EXAMPLES.items()}
    by_count, by_score, by_loss = (run.trace for run in runs.values())
    frequent, best = by_count.steps[0], by_score.steps[0]
    loser = max(by_score.pairs(0), key=lambda pair: pair.count)
    models = sources.MODELS_USING
    yield Prose(
        paragraphs=[
            f"{models['bpe']} use BPE. {models['wordpiece']} use WordPiece, and "
            f"{models['unigram']} use Unigram.",
            "WordPiece merges pairs too, but it scores each one: the pair's count ÷ the product of "
            "its two tokens' counts. It writes ## before a token that continues a word.",
            f"Unigram works backwards. It starts with many pieces, here {len(by_loss.log.pieces)}, "
            "and cuts each word in its most probable way. Its loss says how improbable the corpus "
            "then is, and each step removes the piece that costs least in loss. Both rules are the "
            "Hugging Face course's; the libraries' own trainers use others.",
        ],
        task="Step through each algorithm. Below the player, see how they cut new words.",
        question=f"BPE begins with {_pair(frequent)}, which occurs {frequent.count} times. Why "
        f"does WordPiece begin with {_pair(best)}?",
        right=(
            "Its two tokens are less common",
            f"It scores {best.count} ÷ ({best.left_count} × {best.right_count}) = {best.score}. "
            f"{_pair(loser)} scores only {loser.score}, because {label(loser.left)} is in every "
            "word.",
        ),
        wrong={
            "That pair is more frequent": f"It occurs only {best.count} times.",
            "The two tie, and the tie rule chooses": (
                f"Their scores are {loser.score} and {best.score}. Look at WordPiece's bars."
            ),
        },
        sources=[sources.ALGORITHMS],
    )
    titles: dict[str, str] = {name: ALGORITHMS[name].title for name in runs}
    yield Menu("algorithm", "Algorithm", titles)
    yield Player(runs[chosen.algorithm])
    yield Box("rivals_text", "New words")
    rows = [
        [label(word), *(cut(run.tokenizer, word) for run in runs.values())]
        for word in dict.fromkeys(chosen.rivals_text.split())
    ]
    yield Table("How each algorithm cuts the words", ["Word", *titles.values()], rows)
    yield further("train", _HUG_EXAMPLES[chosen.algorithm], training={"picks": ()})
