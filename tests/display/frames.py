"""Reading a replay's frames by what they state, and not by how they word it."""

import re

from bpe.display import sentences


def facts(replay, step):
    """List a sentence's [tokens], “quoted words” and numbers, in order, with spaces between."""
    name, found = replay.legend().tokenizer.token, []
    for part in sentences.parts(replay.frame(step).sentence):
        match part:
            case {"token": id}:
                found.append(f"[{name(id).decode()}]")
            case {"word": text}:
                found.append(f"“{text}”")
            case str(text) | {"strong": text} | {"advice": text}:
                found += re.findall(r"\d+(?:[.,/]\d+)*", text)
    return " ".join(found)


def bars(replay, step):
    """List each bar's tokens, figure and mark."""
    name = replay.legend().tokenizer.token
    return [
        (" ".join(name(id).decode() for id in bar.tokens), bar.figure, bar.mark)
        for bar in replay.frame(step).candidates
    ]
