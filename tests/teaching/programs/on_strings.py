"""A right program in the textbooks' way: characters and a marker, with spaces between symbols."""

import itertools

END = "</w>"


def spaced(word):
    return " " + " ".join(word) + " " + END + " "


def join(entry, first, second):
    old, new = " " + first + " " + second + " ", " " + first + second + " "
    while old in entry:
        entry = entry.replace(old, new, 1)
    return entry


def train(text, how_many):
    table = {}
    for word in text.split():
        table[spaced(word)] = table.get(spaced(word), 0) + 1
    merges = []
    for _ in range(how_many):
        pairs = {}
        for entry, frequency in table.items():
            symbols = entry.split()
            for pair in itertools.pairwise(symbols):
                if pair not in pairs:
                    pairs[pair] = 0
                pairs[pair] += frequency
        if len(pairs) == 0:
            return merges
        first, second = sorted(pairs, key=lambda pair: (-pairs[pair], pair))[0]
        merges.append((first, second))
        table = {join(entry, first, second): frequency for entry, frequency in table.items()}
    return merges


def encode(text, merges, ids):
    result = []
    for word in text.split():
        entry = spaced(word)
        for first, second in merges:
            entry = join(entry, first, second)
        result += [ids[symbol] for symbol in entry.split()]
    return result


def decode(numbers, ids):
    symbols = {id: symbol for symbol, id in ids.items()}
    return "".join(symbols[number] for number in numbers).replace(END, " ").strip()
