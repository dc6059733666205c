"""The words of the lesson's first part. Its numbers come from `demonstrations` and `sources`."""

from collections.abc import Callable

from bpe.analysis.report import percent
from bpe.display.labels import code_point, in_hex, label, pair_label
from bpe.display.sentences import counted
from bpe.engine.training.trace import PairCount, Step, Trace
from bpe.engine.training.unigram.trainer import UnigramTrace
from bpe.engine.training.wordpiece.trace import ScoredPair, WordPieceTrace
from bpe.teaching.lesson import demonstrations, sources
from bpe.teaching.lesson.chapter import Chapter, ChapterName, Option, cut


def _pair(pair: Step | PairCount) -> str:
    return pair_label(pair.left, pair.right)


def _words() -> Chapter:
    by_word, by_letter, bpe = demonstrations.three_ways().values()
    word = "keepers"
    return Chapter(
        (
            "A language model reads numbers. A tokenizer cuts text into pieces, called tokens, and "
            "gives each piece a number, its id. The list of all its tokens is its vocabulary. In "
            "the model, an id picks one row of the embedding table: the numbers that the model has "
            "learned for that token. So every token in the vocabulary costs a row.",
            f"We taught three tokenizers one short story. The first has a token for each of its "
            f"{len(by_word) - 1} different words, and calls any other word unknown. The second has "
            f"its {len(by_letter) - 1} characters, and makes every text long. The third uses "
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


def _bytes() -> Chapter:
    word, cup, alphabet = "café", "🍵", len(demonstrations.bytes_only())
    size, accent = len(word.encode()), word[-1]
    return Chapter(
        (
            f"Every character has a number, its code point: {accent} is {code_point(accent)}. "
            "There are too many characters to give each a token. But UTF-8, the usual way to store "
            f"text, writes them all in bytes: a takes {len(b'a')}, {accent} takes "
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


def _merging() -> Chapter:
    run = demonstrations.example_run("hugging-face")
    trace, first, second = run.trace, *run.trace.steps[:2]
    before, after = trace.pairs(0)[1], trace.pairs(1)
    left = next(pair.count for pair in after if _pair(pair) == _pair(before))
    return Chapter(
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


def _ties() -> Chapter:
    one, other = (
        demonstrations.example_run("cs336", rule).trace for rule in ("first-seen", "greatest")
    )
    a, b = one.steps[0], other.steps[0]
    learned = [{step.left + step.right for step in trace.steps} for trace in (one, other)]
    return Chapter(
        (
            f"In this corpus {_pair(a)} and {_pair(b)} both occur {a.count} times. The algorithm "
            "does not say which goes first, so each book and library has its own tie rule.",
            f"One choice changes those after it. After {len(one.steps)} merges, the rules “first "
            f"seen” and “greatest” share only {len(learned[0] & learned[1])} of their new tokens. "
            "If your merges differ from a book's, look at the ties first.",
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


def _encoding() -> Chapter:
    run, word = demonstrations.example_run("sennrich"), "nest"
    tokenizer, steps = run.tokenizer, run.trace.steps
    number = {_pair(step): place for place, step in enumerate(steps, 1)}
    listed = ", ".join(pair.replace(" ", "\N{NO-BREAK SPACE}") for pair in number)
    return Chapter(
        (
            "Training leaves a numbered list of merges. To encode new text, start from single "
            "characters or bytes, and keep making the earliest merge that fits. Libraries call "
            "that the merge of lowest rank. Nothing is counted any more.",
            f"This tokenizer learned {len(steps)} merges from the words "
            f"{', '.join(run.trace.log.record.chunks)}. It marks the end of a word with </w>. Its "
            f"merges, in order: {listed}.",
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


def _splitting() -> Chapter:
    split, unsplit, plain = (
        demonstrations.stories_run(*choice).trace
        for choice in (("gpt2", True), ("none", True), ("gpt2", False))
    )
    crossing = max(
        (s.left + s.right for s in unsplit.steps), key=lambda t: (b" " in t.strip(), len(t))
    )
    special, apart = demonstrations.SPECIAL, plain.tokenizer()
    ending = f".{special}"  # as the stories have it, where the full stop shares its first chunk
    pieces, merges = len(apart.encode(ending)), len(apart.explain(ending).events)
    return Chapter(
        (
            f"Left alone, BPE merges across words. On these stories it learns {label(crossing)}, "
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


def _size() -> Chapter:
    curve = demonstrations.vocabulary_curve()
    assert curve.held is not None
    own, held = curve.size / curve.tokens, curve.held.size / curve.held.tokens
    half, last = curve.merges // 2, curve.merges
    saved = curve.held.tokens[0] - curve.held.tokens
    rows, length = sources.GPT2_ROWS, sources.GPT2_ROW_LENGTH
    return Chapter(
        (
            "Each merge adds a token to the vocabulary and shortens the text. We measure that by "
            "the compression ratio: UTF-8 bytes ÷ tokens. Shorter texts are cheaper to read, but "
            "each token needs a row in the embedding table. The smallest GPT-2 has "
            f"{rows:,} rows of {length} numbers, {rows * length:,} in all.",
            f"We trained on {curve.size:,} bytes of English until no pair was left, which took "
            f"{last:,} merges. We held out {curve.held.size:,} more bytes as a test. The ratio "
            f"reaches {own[-1]:.2f} on the training text, but only {held[-1]:.2f} on the test. "
            "Late merges spell out rare words that may never come again.",
        ),
        "Point at the curves to read them. See where they part.",
        f"On the held-out text, how much of the saving comes from the last {last - half:,} merges, "
        "the second half?",
        (
            Option(
                percent(1 - saved[half] / saved[-1]),
                f"The first {half:,} merges save {saved[half]:,} tokens, and the rest only "
                f"{saved[-1] - saved[half]:,}. A larger vocabulary needs a larger corpus.",
                right=True,
            ),
            Option(
                percent((last - half) / last),
                "Merges are not equal: the most frequent pairs go first.",
            ),
            Option(percent(saved[half] / saved[-1]), "That is the share of the first half."),
        ),
        (sources.GPT2_CONFIGURATION,),
    )


def _languages() -> Chapter:
    table = demonstrations.language_costs().table.set_index(["tokenizer", "language"])
    alone, mixed = (table.xs(name) for name in (demonstrations.ENGLISH_ONLY, demonstrations.MIXED))
    worst = str(alone["relative"].idxmax())
    return Chapter(
        (
            "Models are priced by the token, and can read only so many at once. So a language that "
            "takes more tokens costs more, and fits less.",
            f"Here is one passage in {len(alone)} languages. A tokenizer trained only on English "
            f"needs {alone['tokens']['English']:,} tokens for its last lines in English, and "
            f"{alone['tokens'][worst]:,} in {worst}: {alone['relative'][worst]:.1f} times as many. "
            f"It has no merges for {worst}, and each letter takes several bytes.",
        ),
        "Compare the two bars of each language.",
        f"Which change does most to close the gap for {worst}?",
        (
            Option(
                f"Add {worst} to the corpus",
                f"Trained on all {len(mixed)} languages, the tokenizer needs "
                f"{mixed['tokens'][worst]:,} tokens for {worst}: {mixed['relative'][worst]:.1f} "
                "times as many as for English.",
                right=True,
            ),
            Option("Learn more merges from English", f"English holds no {worst} letters to merge."),
            Option("Change the tie rule", "It only chooses among pairs that are in the corpus."),
        ),
    )


def _rivals() -> Chapter:
    by_count, by_score, by_loss = (run.trace for run in demonstrations.rival_runs().values())
    assert isinstance(by_count, Trace)
    assert isinstance(by_score, WordPieceTrace)
    assert isinstance(by_loss, UnigramTrace)
    frequent, best = by_count.steps[0], by_score.steps[0]
    loser = max(by_score.pairs(0), key=lambda pair: pair.count)
    assert isinstance(loser, ScoredPair)
    models = sources.MODELS_USING
    return Chapter(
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


WRITERS: dict[ChapterName, Callable[[], Chapter]] = {
    "words": _words,
    "bytes": _bytes,
    "merging": _merging,
    "ties": _ties,
    "encoding": _encoding,
    "splitting": _splitting,
    "size": _size,
    "languages": _languages,
    "rivals": _rivals,
}
