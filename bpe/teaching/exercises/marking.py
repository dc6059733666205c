"""Mark an answer against the engine, and explain the mark with the exercise's own numbers."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

from bpe import reference
from bpe.display.labels import label, pair_label
from bpe.display.sentences import counted
from bpe.engine.record import Pair
from bpe.errors import BPEError, quoted, valid_text
from bpe.formats.typed_lists import read_ids
from bpe.teaching.exercises.exercises import Exercise

_LONGEST_ANSWER = 200


@dataclass(frozen=True)
class Feedback:
    """Whether an answer is right, and why."""

    right: bool
    reason: str


@dataclass(frozen=True)
class Solution:
    """An exercise's answer, and the working that leads to it."""

    answer: str
    working: tuple[str, ...]


def mark(exercise: Exercise, answer: str) -> Feedback:
    """Mark a typed answer. One that cannot be read is an error, and not a wrong answer."""
    answer = valid_text(answer).strip()
    if not answer:
        raise BPEError("Type an answer first.")
    if len(answer) > _LONGEST_ANSWER:
        raise BPEError("That is far longer than the answer. Type only the answer.")
    markers = {"count": _count, "encode": _encoding, "decode": _decoding, "ratio": _ratio}
    reason = markers[exercise.kind](exercise, answer)
    return Feedback(False, reason) if reason else Feedback(True, " ".join(solve(exercise).working))


def mark_merge(exercise: Exercise, chosen: Sequence[Pair], pair: Pair) -> Feedback:
    """Mark the next merge, after the student's own. Any pair with the top count is right."""
    exercise, step = exercise.after(chosen), len(chosen)
    counts = exercise.run.trace.log.pair_counts(step)
    top, yours = max(counts.values()), _sum(exercise, step, pair)
    if counts.get(pair, 0) < top:
        unweighted = Counter(found for ids, _ in exercise.rows(step) for found in pairwise(ids))
        forgot = unweighted[pair] == max(unweighted.values()) and unweighted != counts
        hint = " Each word counts as often as it occurs." if forgot else ""
        return Feedback(False, f"{yours} Another pair occurs {counted(top, 'time')}.{hint}")
    others = [exercise.named(p) for p, count in counts.items() if count == top and p != pair]
    tie = f" It ties with {' and '.join(others)}, so we go on from your choice." if others else ""
    return Feedback(True, yours + tie)


def solve(exercise: Exercise) -> Solution:
    """Work out an exercise's answer, step by step."""
    trace, tokenizer = exercise.run.trace, exercise.tokenizer
    if exercise.kind == "count":
        total = trace.log.pair_counts(exercise.merges)[exercise.pair]
        return Solution(str(total), (_sum(exercise, exercise.merges, exercise.pair),))
    if exercise.kind == "merge":
        pairs = [(step.left_id, step.right_id) for step in trace.steps]
        working = []
        for k, pair in enumerate(pairs):
            tied = [(p.left_id, p.right_id) for p in trace.pairs(k, trace.steps[k].tied)]
            others = " or ".join(exercise.named(other) for other in tied if other != pair)
            also = f" Also right here: {others}." if others else ""
            working.append(_sum(exercise, k, pair) + also)
        return Solution(", ".join(exercise.named(pair) for pair in pairs), tuple(working))
    if exercise.kind == "encode":
        stages = _stages(exercise)
        steps = [f"Merge {rank + 1} gives {_spelled(exercise, ids)}." for rank, ids in stages[1:]]
        start = f"Start from {_spelled(exercise, stages[0][1])}."
        return Solution(_spelled(exercise, exercise.ids), (start, *steps))
    if exercise.kind == "decode":
        parts = ", ".join(f"{id} is {label(tokenizer.token(id))}" for id in exercise.ids)
        return Solution(exercise.word, (f"{parts}.",))
    size, tokens = trace.corpus_bytes, trace.log.corpus_tokens(exercise.merges)
    saved = " − ".join(str(step.replaced) for step in trace.steps)
    return Solution(
        f"{size / tokens:.2f}",
        (
            f"The corpus has {size} bytes. The merges leave {size} − {saved} = {tokens} tokens.",
            f"{size} ÷ {tokens} = {size / tokens:.2f}.",
        ),
    )


def _spelled(exercise: Exercise, ids: Sequence[int]) -> str:
    return " ".join(label(exercise.tokenizer.token(id)) for id in ids)


def _shares(exercise: Exercise, step: int, pair: Pair) -> list[tuple[str, int, int]]:
    """List each chunk that holds the pair, how often it holds it, and how often it occurs."""
    trace = exercise.run.trace
    return [
        (label(chunk), times, weight)
        for chunk, weight in zip(trace.log.record.chunks, trace.log.weights, strict=True)
        if (times := list(pairwise(trace.log.record.ids(chunk, step))).count(pair))
    ]


def _terms(shares: list[tuple[str, int, int]]) -> str:
    return " + ".join(
        f"{times} × {weight} in {word}" if min(times, weight) > 1 else f"{times * weight} in {word}"
        for word, times, weight in shares
    )


def _sum(exercise: Exercise, step: int, pair: Pair) -> str:
    """Say how often a pair occurs, as a sum over the words."""
    shares = _shares(exercise, step, pair)
    total = counted(sum(times * weight for _, times, weight in shares), "time")
    if len(shares) == 1 and shares[0][1] == 1:
        return f"{exercise.named(pair)} occurs {total}, in {shares[0][0]}."
    terms = f": {_terms(shares)}" if shares else ""
    return f"{exercise.named(pair)} occurs {total}{terms}."


def _count(exercise: Exercise, answer: str) -> str:
    """Say what is wrong with a count, or return an empty string if it is right."""
    match = re.fullmatch(r"(?:.*=)?\s*([0-9]{1,9})(?:\s*times?)?\.?", answer)
    if not match:
        raise BPEError(f"{quoted(answer)} is not a whole number. Type digits, such as 12.")
    given, step, pair = int(match[1]), exercise.merges, exercise.pair
    counts, shares = exercise.run.trace.log.pair_counts(step), _shares(exercise, step, pair)
    if given == counts[pair]:
        return ""
    token, merged = exercise.tokenizer.token, 0
    for ids, times in exercise.rows(step):
        shorter = reference.merge(tuple(map(token, ids)), (token(pair[0]), token(pair[1])))
        merged += times * (len(ids) - len(shorter))
    missed = [word for word, times, weight in shares if counts[pair] - times * weight == given]
    if given == merged:
        slip = f"{given} is how many could be merged. Overlapping pairs all count."
    elif given == sum(times for _, times, _ in shares):
        slip = "You counted each word once. A word counts as often as it occurs."
    elif given and missed:
        slip = f"{given} is what you get without {missed[0]}."
    elif given == counts.get(pair[::-1]):
        slip = f"{given} is the count of {exercise.named(pair[::-1])}. Order matters."
    else:
        slip = f"{given} is too {'few' if given < counts[pair] else 'many'}."
    return f"{slip} Add up {_terms(shares)}."


def _stages(exercise: Exercise) -> list[tuple[int, list[int]]]:
    """List the word's tokens at the start and after each merge, with that merge's rank."""
    found = exercise.tokenizer.explain(exercise.word)
    ranks = [-1, *(event.rank or 0 for event in found.events)]
    return [(rank, found.record.ids(exercise.word, k)) for k, rank in enumerate(ranks)]


def _typed_tokens(exercise: Exercise, answer: str) -> list[bytes]:
    """Read an answer as tokens, whether it spells them out or gives their ids."""
    if not re.search(r"[^\W\d]", answer):
        return list(map(exercise.tokenizer.token, exercise.tokenizer.checked_ids(read_ids(answer))))
    marker = exercise.settings.end_of_word
    answer = answer.lower().replace("</w>", "_").replace("ġ", "_").replace("␣", "_")
    tokens = re.findall(r"""[^\s,;|+/·\-\[\]()'"‘’“”]+""", answer)
    return [(token if marker else token.replace("_", " ")).encode() for token in tokens]


def _encoding(exercise: Exercise, answer: str) -> str:
    """Say what is wrong with a word's tokens, or return an empty string if they are right."""
    tokenizer, given = exercise.tokenizer, _typed_tokens(exercise, answer)
    right = [tokenizer.token(id) for id in exercise.ids]
    if given == right:
        return ""
    whole, typed = b"".join(right), b"".join(given)
    if typed != whole:
        hint = " Type _ for the space." if whole.startswith(b" ") else ""
        return (
            f"Your tokens spell {label(typed) or 'nothing'}, and should spell {label(whole)}.{hint}"
        )
    if unknown := [token for token in given if token not in tokenizer.ordinary_ids]:
        return f"{label(unknown[0])} is not a token: none of the {exercise.merges} merges makes it."
    # The same letters, cut differently. So some merge closes a gap that the student left open.
    cuts = set(accumulate(map(len, given)))
    for (_, before), (rank, after) in pairwise(_stages(exercise)):
        if not cuts <= set(accumulate(len(tokenizer.token(id)) for id in after)):
            step = exercise.run.trace.steps[rank]
            return (
                f"Apply the merges in their order. At {_spelled(exercise, before)}, the first "
                f"that applies is merge {rank + 1}, {pair_label(step.left, step.right)}."
            )
    return f"No merge joins any more of {_spelled(exercise, exercise.ids)}."


def _decoding(exercise: Exercise, answer: str) -> str:
    """Say what is wrong with a decoded text, or return an empty string if it is right."""
    typed = re.sub(r"[\s_␣]+", " ", answer.strip("'\"“”‘’").lower()).strip()
    given = unicodedata.normalize("NFC", typed).encode()
    if given == exercise.word.encode():
        return ""
    if given.replace(b" ", b"") == exercise.word.encode().replace(b" ", b""):
        return "The letters are right. Put nothing between tokens: only ␣ is a space."
    done = 0
    for id in exercise.ids:
        part = exercise.tokenizer.decode_bytes([id])
        if not (given + b" ").startswith(part, done):
            parents = exercise.tokenizer.model.parents(id)
            made = f"{parents[0]} + {parents[1]}, which is " if parents else ""
            after = f"You are right as far as {label(given[:done])}. Then " if done else "First, "
            return f"{after}{id} is {made}{label(exercise.tokenizer.token(id))}."
        done += len(part)
    return f"The {len(exercise.ids)} ids end after {label(exercise.word)}, and your text goes on."


def _rounds_to(value: float, given: float) -> bool:
    """Say whether `given` is `value` to two decimal places or better. A half may go either way."""
    return abs(given - value) <= 0.005 + 1e-9


def _ratio(exercise: Exercise, answer: str) -> str:
    """Say what is wrong with a ratio, or return an empty string if it is right."""
    number = r"([0-9]{1,9}(?:[.,][0-9]{0,20})?|\.[0-9]{1,20})"
    match = re.fullmatch(
        rf"(?:.*=)?\s*{number}(?:\s*[/÷:]\s*{number})?\s*(?:[x×]|bytes.*)?", answer
    )
    parts = [float(part.replace(",", ".")) for part in match.groups("1")] if match else [0, 0]
    if not parts[1]:
        raise BPEError(f"{quoted(answer)} is not a number. Type one such as 1.25, or 30/24.")
    trace, given = exercise.run.trace, parts[0] / parts[1]
    size, tokens = trace.corpus_bytes, trace.log.corpus_tokens(exercise.merges)
    rows, source = exercise.rows(exercise.merges), exercise.source
    slips = {size / tokens: "", tokens / size: "That is tokens ÷ bytes: turn it over. "}
    if isinstance(source, str):
        slips.setdefault(len(source) / tokens, f"That uses the {len(source)} characters. ")
        slips.setdefault((size - source.count(" ")) / tokens, "Each space is a byte too. ")
    else:
        once = sum(len(word) for word, _ in source) / sum(len(ids) for ids, _ in rows)
        slips.setdefault(once, "That counts each word once, and not as often as it occurs. ")
    slip = next((said for value, said in slips.items() if _rounds_to(value, given)), None)
    if slip == "":
        return ""
    if slip is None and abs(given - size / tokens) <= 0.05:
        slip = "Close: round to two decimal places. "
    terms = " + ".join(f"{len(ids)} × {n}" if n > 1 else str(len(ids)) for ids, n in rows)
    return f"{slip or ''}The corpus has {size} bytes. Word by word, its tokens are {terms}."
