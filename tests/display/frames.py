"""Reading a replay's frames by what they state, and not by how they word it."""

import re


def facts(replay, step):
    """List a sentence's [tokens], “quoted words” and numbers, in order, with spaces between."""
    name, found = replay.legend().tokenizer.token, []
    for part in replay.frame(step)["sentence"]:
        if "token" in part and not isinstance(part, str):
            found.append(f"[{name(part['token']).decode()}]")
        elif "word" in part and not isinstance(part, str):
            found.append(f"“{part['word']}”")
        else:
            text = part if isinstance(part, str) else "".join(part.values())
            found += re.findall(r"\d+(?:[.,/]\d+)*", text)
    return " ".join(found)


def bars(replay, step):
    """List each bar's tokens, figure and mark."""
    name = replay.legend().tokenizer.token
    return [
        (" ".join(name(id).decode() for id in bar["tokens"]), bar["figure"], bar["mark"])
        for bar in replay.frame(step)["candidates"]
    ]
