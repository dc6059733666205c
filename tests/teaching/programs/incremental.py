"""A right program for CS336's interface. It updates only the counts that a merge changes."""

from collections import Counter, defaultdict

import regex

PATTERN = r"""'(?:[sdmt]|ll|ve|re)| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+"""


def cut_at_specials(text, special_tokens):
    if not special_tokens:
        return [text]
    longest_first = sorted(special_tokens, key=len, reverse=True)
    return regex.split("(" + "|".join(regex.escape(name) for name in longest_first) + ")", text)


def single_bytes(chunk):
    data = chunk.encode("utf-8")
    return [data[i : i + 1] for i in range(len(data))]


def merged(word, left, right):
    result = []
    i = 0
    while i < len(word):
        if i + 1 < len(word) and word[i] == left and word[i + 1] == right:
            result.append(left + right)
            i += 2
        else:
            result.append(word[i])
            i += 1
    return result


def run_train_bpe(input_path, vocab_size, special_tokens):
    with open(input_path, "rb") as file:
        text = file.read().decode("utf-8")
    frequencies = Counter()
    for document in cut_at_specials(text, special_tokens)[::2]:
        frequencies.update(regex.findall(PATTERN, document))
    words = [single_bytes(chunk) for chunk in frequencies]
    weights = list(frequencies.values())

    counts, holders = defaultdict(int), defaultdict(set)
    for index, word in enumerate(words):
        for i in range(len(word) - 1):
            counts[word[i], word[i + 1]] += weights[index]
            holders[word[i], word[i + 1]].add(index)

    vocab = {i: name.encode("utf-8") for i, name in enumerate(special_tokens)}
    for byte in range(256):
        vocab[len(vocab)] = bytes([byte])
    merges = []
    while len(vocab) < vocab_size and counts:
        best = max(counts, key=lambda pair: (counts[pair], pair))
        merges.append(best)
        vocab[len(vocab)] = best[0] + best[1]
        for index in sorted(holders[best]):
            old = words[index]
            for i in range(len(old) - 1):
                pair = (old[i], old[i + 1])
                counts[pair] -= weights[index]
                holders[pair].discard(index)
                if counts[pair] == 0:
                    del counts[pair]
            new = merged(old, best[0], best[1])
            words[index] = new
            for i in range(1, len(new)):
                counts[new[i - 1], new[i]] += weights[index]
                holders[new[i - 1], new[i]].add(index)
    return vocab, merges


class Tokenizer:
    def __init__(self, vocab, merges, special_tokens=None):
        self.vocab = vocab
        self.ids = {token: id for id, token in vocab.items()}
        self.ranks = {pair: rank for rank, pair in enumerate(merges)}
        self.special_tokens = special_tokens or []

    def encode(self, text):
        ids = []
        for part in cut_at_specials(text, self.special_tokens):
            if part in self.special_tokens:
                ids.append(self.ids[part.encode("utf-8")])
                continue
            for chunk in regex.findall(PATTERN, part):
                word = single_bytes(chunk)
                while len(word) > 1:
                    pairs = [(word[i], word[i + 1]) for i in range(len(word) - 1)]
                    known = [pair for pair in pairs if pair in self.ranks]
                    if not known:
                        break
                    left, right = min(known, key=self.ranks.get)
                    word = merged(word, left, right)
                ids.extend(self.ids[token] for token in word)
        return ids

    def decode(self, ids):
        return b"".join(self.vocab[id] for id in ids).decode("utf-8", errors="replace")


def get_tokenizer(vocab, merges, special_tokens=None):
    return Tokenizer(vocab, merges, special_tokens)
