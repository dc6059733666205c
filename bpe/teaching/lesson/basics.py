"""The lesson's first part, on how BPE works. It needs nothing downloaded."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache

from bpe import limits
from bpe.display import stage_views
from bpe.display.encoding_replays import encoding_replay
from bpe.display.labels import code_point, in_hex, label, pair_label
from bpe.display.run import AnyRun, Corpus, Run, make_run
from bpe.display.sentences import counted
from bpe.engine.pipeline.splits import as_split
from bpe.engine.tokenizer import Tokenizer
from bpe.engine.training import corpus, words
from bpe.engine.training.algorithms import ALGORITHMS, Algorithm
from bpe.engine.training.ranking import TIE_RULES
from bpe.engine.training.settings import Settings
from bpe.engine.training.trace import PairCount, Step, Trace
from bpe.engine.training.unigram.trainer import UnigramTrace
from bpe.engine.training.wordpiece.trace import ScoredPair, WordPieceTrace
from bpe.teaching.exhibits import (
    Box,
    Figures,
    Menu,
    Part,
    Picture,
    Player,
    Row,
    Say,
    Switch,
    Table,
)
from bpe.teaching.lesson import sources
from bpe.teaching.lesson.chapter import (
    OPENING,
    Chapter,
    Choices,
    Option,
    Prose,
    cut,
    encoded,
    further,
    tokens,
)
from bpe.teaching.texts.examples import EXAMPLES, PROSE, RIVALS

SPECIAL = "<|endoftext|>"
STORIES = SPECIAL.join(["the cat sat on the mat.", "the cat ate the rat.", "the rat sat.", ""])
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


def _source_of(example: str) -> Corpus:
    given = EXAMPLES[example].corpus
    return given if isinstance(given, str) else tuple(given.items())


@cache
def example_run(example: str, ties: str | None = None) -> Run:
    """Train on an example, with its own tie rule unless another is given."""
    settings = EXAMPLES[example].settings
    assert isinstance(settings, Settings)
    return make_run(_source_of(example), replace(settings, ties=ties or settings.ties))


def _pair(pair: Step | PairCount) -> str:
    return pair_label(pair.left, pair.right)


# Why not words or characters?


@cache
def three_ways() -> dict[str, Tokenizer]:
    """Train a word, a character and a BPE tokenizer on the same short story."""
    by_word = words.WordSettings(end=None)
    letters = Settings(merges=0, split=as_split("none"), alphabet="characters")
    return {
        "Words": words.train_words(corpus.count(PROSE, by_word.pretokenizer, limits.APP), by_word),
        "Characters": make_run(PROSE, letters).tokenizer,
        "BPE": example_run("prose").tokenizer,
    }


def _words() -> Prose:
    by_word, by_letter, bpe = three_ways().values()
    word = "keepers"
    return Prose(
        (
            "A language model reads numbers. A tokenizer cuts text into pieces, called tokens, and "
            "gives each piece a number, its id. The list of all its tokens is its vocabulary. In "
            "the model, an id picks one row of the embedding table: the numbers that the model has "
            "learned for that token. So every token in the vocabulary costs a row.",
            f"We taught three tokenizers one short story. The first has {len(by_word)} tokens: one "
            "for each different word, and one that stands for any unknown word. The second has "
            f"only {len(by_letter)}, for the characters, and makes every text long. The third uses "
            "byte-pair encoding (BPE): common words stay whole, and rare ones come in pieces.",
        ),
        "Change the sentence, and compare the three rows.",
        f"The story has “keeper” but never “{word}”. What does the word tokenizer give?",
        (
            Option(
                cut(by_word, word),
                f"The word is lost. BPE keeps it, as {cut(bpe, ' ' + word)}.",
                right=True,
            ),
            Option("keeper · s", "That needs pieces of words, and this tokenizer has none."),
            Option(
                cut(by_letter, word),
                f"Those are the {len(word)} tokens that the character tokenizer gives.",
            ),
        ),
    )


def _three_rows(chosen: Choices) -> Iterator[Part]:
    yield Box("words_text")
    for name, tokenizer in three_ways().items():
        ids = tokenizer.encode(chosen.words_text)
        title = f"{name}: {counted(len(ids), 'token')}"
        if unknown := tokenizer.alphabet.count_unknown(ids):
            title += f", {unknown} unknown"
        yield tokens(tokenizer, chosen.words_text, title)
    sizes = ", ".join(f"{name} {len(tokenizer)}" for name, tokenizer in three_ways().items())
    yield Say(f"Tokens in each vocabulary: {sizes}.", "note")
    same = {"tokenizers": ("words", "trained"), "probe": "own", "text": chosen.words_text}
    yield further("compare", "prose", compare=same)


WORDS = Chapter("Why not words or characters?", _words, _three_rows)

# Text is bytes


def _bytes_only() -> Tokenizer:
    return example_run("prose").trace.tokenizer(0)


def _bytes() -> Prose:
    plain, _, accent, *_, cup = list(OPENING.bytes_text)
    word, alphabet = f"caf{accent}", len(_bytes_only())
    size = len(word.encode())
    return Prose(
        (
            f"Every character has a number, its code point: {accent} is {code_point(accent)}. "
            "There are too many characters to give each a token. But UTF-8, the usual way to store "
            f"text, writes them all in bytes: {plain} takes {len(plain.encode())}, {accent} takes "
            f"{len(accent.encode())} and {cup} takes {len(cup.encode())}.",
            f"A byte has only {alphabet} values. So a tokenizer that starts with those {alphabet} "
            "tokens can spell any text, and nothing is ever unknown. The price is that a token can "
            "be part of a character. We show such bytes in hexadecimal.",
        ),
        "Type your name, or paste an emoji, and follow it down to its bytes.",
        f"With bytes alone, how many tokens is “{word}”?",
        (
            Option(str(size), f"{accent} is two bytes, {in_hex(accent.encode())}.", right=True),
            Option(str(len(word)), f"That is its characters. Look at the bytes under {accent}."),
            Option(str(len(word.split())), "Nothing has been merged yet: each byte is a token."),
        ),
    )


def _down_to_bytes(chosen: Choices) -> Iterator[Part]:
    yield Box("bytes_text")
    text, tokenizer = chosen.bytes_text, _bytes_only()
    size = len(text.encode())
    sizes = {"characters": len(text), "bytes": size, "tokens in the vocabulary": len(tokenizer)}
    yield Figures({name: f"{number:,}" for name, number in sizes.items()})
    picture = stage_views.stages_view(encoded(tokenizer, text), 0, size - 1)
    later = (stage_views.CHUNKS_ROW, stage_views.TOKENS_ROW)  # the lesson has not come to these
    yield Picture(picture | {"rows": [row for row in picture["rows"] if row["title"] not in later]})
    if (drawn := len(picture["stretch"]["bytes"])) < size:
        yield Say(f"The first {drawn} bytes are drawn.", "note")
    yield further(
        "encode", "prose", picker={"name": "trained", "merges": 0}, encoding={"text": text}
    )


BYTES = Chapter("Text is bytes", _bytes, _down_to_bytes)

# Count and merge


def _merging() -> Prose:
    run = example_run("hugging-face")
    trace, first, second = run.trace, *run.trace.steps[:2]
    before, after = trace.pairs(0)[1], trace.pairs(1)
    left = next(pair.count for pair in after if _pair(pair) == _pair(before))
    return Prose(
        (
            "BPE learns its tokens from a text, the corpus. It counts every pair of neighbouring "
            "tokens, merges the most frequent pair into one new token, and starts again. That is "
            "the whole algorithm.",
            f"Here are {len(trace.log.weights)} words with their counts. The pair "
            f"{_pair(first)} occurs {first.count} times, and goes first. That shortens the corpus "
            f"from {trace.log.corpus_tokens(0)} tokens to {first.corpus_tokens}.",
        ),
        "Press Play, or step with the arrows, and watch the bars change.",
        f"At the start, {_pair(before)} is in second place, with {before.count}. Which pair is "
        "merged second?",
        (
            Option(
                _pair(second),
                f"The first merge took {before.count - left} from {_pair(before)}, leaving {left}. "
                f"{_pair(second)} still has {second.count}. So we count again after every merge.",
                right=True,
            ),
            Option(_pair(before), f"After the first merge it has only {left}. Step once and look."),
            Option(_pair(after[1]), f"It has {after[1].count}, and another pair has more."),
        ),
    )


def _hug_player(_: Choices) -> Iterator[Part]:
    yield Player(example_run("hugging-face"))
    yield further("train", "hugging-face")


MERGING = Chapter("Count and merge", _merging, _hug_player)

# Ties


def _shared_with_first_seen(rule: str) -> int:
    """Count the new tokens that a tie rule has in common with "first seen"."""
    one, other = (example_run("cs336", name).trace.steps for name in ("first-seen", rule))
    return len({s.left + s.right for s in one} & {s.left + s.right for s in other})


def _ties() -> Prose:
    one, other = (example_run("cs336", rule).trace for rule in ("first-seen", "greatest"))
    a, b = one.steps[0], other.steps[0]
    return Prose(
        (
            f"In this corpus {_pair(a)} and {_pair(b)} both occur {a.count} times. The algorithm "
            "does not say which goes first, so each book and library has its own tie rule.",
            f"One choice changes those after it. After {len(one.steps)} merges, the rules “first "
            f"seen” and “greatest” share only {_shared_with_first_seen('greatest')} of their new "
            "tokens. If your merges differ from a book's, look at the ties first.",
        ),
        "Change the tie rule, and step through again.",
        f"Your program merges {_pair(b)} first, and your book merges {_pair(a)}. Which is right?",
        (
            Option(
                "Both",
                f"Each has the top count, {a.count}. To match the book, use the book's rule.",
                right=True,
            ),
            Option("The book", f"{_pair(b)} occurs {b.count} times too. Look at the bars."),
            Option("Your program", f"{_pair(a)} occurs {a.count} times too. Look at the bars."),
        ),
    )


def _tie_player(chosen: Choices) -> Iterator[Part]:
    yield Menu("ties", "Tie rule", {name: rule.title for name, rule in TIE_RULES.items()})
    run = example_run("cs336", chosen.ties)
    yield Player(run)
    if chosen.ties != "first-seen":
        shared, made = _shared_with_first_seen(chosen.ties), len(run.trace.steps)
        yield Say(f"“First seen” makes {shared} of these {made} new tokens too.", "note")
    yield further("train", "cs336", training={"ties": chosen.ties})


TIES = Chapter("Ties", _ties, _tie_player)

# Encoding new text


def _encoding() -> Prose:
    run, word = example_run("sennrich"), "nest"
    tokenizer, steps = run.tokenizer, run.trace.steps
    number = {_pair(step): place for place, step in enumerate(steps, 1)}
    return Prose(
        (
            "Training leaves a numbered list of merges. To encode new text, start from single "
            "characters or bytes, and keep making the earliest merge that fits. Libraries call "
            "that the merge of lowest rank. Nothing is counted any more.",
            f"This tokenizer learned {len(steps)} merges from the words "
            f"{', '.join(run.trace.log.record.chunks)}. It marks the end of a word with </w>. Its "
            "merges are listed under the player.",
        ),
        "Press Play to encode a word that it has never seen. Then try your own.",
        f"What does it make of “{word}”?",
        (
            Option(
                cut(tokenizer, word),
                f"e + s is merge {number['e + s']}, and n + e is merge {number['n + e']}. "
                "So the e joins the s first.",
                right=True,
            ),
            Option(
                "ne · s · t · </w>",
                "That takes the longest token from the left, but BPE follows its list.",
            ),
            Option(f"{word}</w>", "No merge makes that token, so it is not in the vocabulary."),
        ),
    )


def _encoding_player(chosen: Choices) -> Iterator[Part]:
    yield Box("encoding_text")
    run, text = example_run("sennrich"), chosen.encoding_text
    yield Player(encoding_replay(encoded(run.tokenizer, text)))
    merges = (f"({number}) {_pair(step)}" for number, step in enumerate(run.trace.steps, 1))
    listed = ", ".join(merge.replace(" ", "\N{NO-BREAK SPACE}") for merge in merges)
    yield Say(f"The merges, in order: {listed}.", "note")
    opened = {"text": text, "tab": "replay"}
    yield further("encode", "sennrich", picker={"name": "trained"}, encoding=opened)


ENCODING = Chapter("Encoding new text", _encoding, _encoding_player)

# Splitting and special tokens


@cache
def stories_run(split: str, special: bool) -> Run:
    """Train on three tiny stories, with or without declaring the token between them special."""
    settings = Settings(
        min_count=2, merges=40, split=as_split(split), specials=(SPECIAL,) if special else ()
    )
    return make_run(STORIES, settings)


def _splitting() -> Prose:
    split, unsplit, plain = (
        stories_run(*choice).trace for choice in (("gpt2", True), ("none", True), ("gpt2", False))
    )
    crossing = max(
        (s.left + s.right for s in unsplit.steps), key=lambda t: (b" " in t.strip(), len(t))
    )
    special, apart = SPECIAL, plain.tokenizer()
    ending = f".{special}"  # as the stories have it, where the full stop shares its first chunk
    pieces, merges = len(apart.encode(ending)), len(apart.explain(ending).events)
    return Prose(
        (
            f"BPE would merge across words. With no split, it learns {label(crossing)} here, "
            "which is of little use elsewhere. So most tokenizers first split text into chunks, "
            "roughly a word with the space before it (␣), and merge only inside a chunk. Books "
            "call this pre-tokenization, and the chunks pre-tokens.",
            f"A special token is a signal to the model: {special} marks the end of a document. It "
            "is cut out before splitting, has an id of its own, and is never merged.",
        ),
        "This is the end of training. Change the split, or turn the special token off.",
        f"With GPT-2's split, what happens to {special} if it is not declared special?",
        (
            Option(
                "It is cut into pieces",
                f"With the full stop before it, it becomes {cut(apart, ending)}: "
                f"{pieces} tokens, at a cost of "
                f"{counted(merges, 'merge')}. Declared, it is "
                f"{counted(len(split.tokenizer().encode(special)), 'token')} and costs none.",
                right=True,
            ),
            Option(
                "It is merged into one token",
                "The split parts letters from punctuation, and no merge crosses chunks.",
            ),
            Option("It becomes unknown", "With bytes, nothing is unknown."),
        ),
    )


def _stories_player(chosen: Choices) -> Iterator[Part]:
    yield Row(Menu("split", "Split", _SPLITS), Switch("special", "Special token"))
    run = stories_run(chosen.split, chosen.special)
    yield Player(run, step=len(run.trace.steps))
    specials = SPECIAL if chosen.special else ""
    yield further("train", training={"text": STORIES, "specials": specials, "split": chosen.split})


SPLITTING = Chapter("Splitting and special tokens", _splitting, _stories_player)

# WordPiece and Unigram


@cache
def rival_runs() -> dict[Algorithm, AnyRun]:
    """Train each algorithm on hug, pug and pun, by its own rule and with no pick by hand."""
    source = _source_of(_HUG_EXAMPLES["bpe"])
    by_score = RIVALS[_HUG_EXAMPLES["wordpiece"]].settings
    by_loss = RIVALS[_HUG_EXAMPLES["unigram"]].settings
    assert isinstance(by_score, Settings)
    return {
        "bpe": example_run(_HUG_EXAMPLES["bpe"]),
        "wordpiece": make_run(source, replace(by_score, picks=())),
        "unigram": make_run(source, by_loss),
    }


def _rivals() -> Prose:
    by_count, by_score, by_loss = (run.trace for run in rival_runs().values())
    assert isinstance(by_count, Trace)
    assert isinstance(by_score, WordPieceTrace)
    assert isinstance(by_loss, UnigramTrace)
    frequent, best = by_count.steps[0], by_score.steps[0]
    loser = max(by_score.pairs(0), key=lambda pair: pair.count)
    assert isinstance(loser, ScoredPair)
    models = sources.MODELS_USING
    return Prose(
        (
            f"{models['bpe']} use BPE. {models['wordpiece']} use WordPiece, and "
            f"{models['unigram']} use Unigram.",
            "WordPiece merges pairs too, but it scores each one: the pair's count ÷ the product of "
            "its two tokens' counts. It writes ## before a token that continues a word.",
            f"Unigram works backwards. It starts with many pieces, here {len(by_loss.log.pieces)}, "
            "and cuts each word in its most probable way. Its loss says how improbable the corpus "
            "then is, and each step removes the piece that costs least in loss. Both rules are the "
            "Hugging Face course's; the libraries' own trainers use others.",
        ),
        "Step through each algorithm. Below the player, see how they cut new words.",
        f"BPE begins with {_pair(frequent)}, which occurs {frequent.count} times. Why does "
        f"WordPiece begin with {_pair(best)}?",
        (
            Option(
                "Its two tokens are less common",
                f"It scores {best.count} ÷ ({best.left_count} × {best.right_count}) = "
                f"{best.score}. {_pair(loser)} scores only {loser.score}, because "
                f"{label(loser.left)} is in every word.",
                right=True,
            ),
            Option("That pair is more frequent", f"It occurs only {best.count} times."),
            Option(
                "The two tie, and the tie rule chooses",
                f"Their scores are {loser.score} and {best.score}. Look at WordPiece's bars.",
            ),
        ),
        (sources.ALGORITHMS,),
    )


def _rival_player(chosen: Choices) -> Iterator[Part]:
    yield Menu("algorithm", "Algorithm", {name: ALGORITHMS[name].title for name in _HUG_EXAMPLES})
    runs = rival_runs()
    yield Player(runs[chosen.algorithm])
    yield Box("rivals_text", "New words")
    rows = [
        [label(word), *(cut(run.tokenizer, word) for run in runs.values())]
        for word in dict.fromkeys(chosen.rivals_text.split())
    ]
    yield Table(
        "How each algorithm cuts the words", ["Word", *(ALGORITHMS[n].title for n in runs)], rows
    )
    yield further("train", _HUG_EXAMPLES[chosen.algorithm], training={"picks": ()})


RIVALRY = Chapter("WordPiece and Unigram", _rivals, _rival_player)
