"""A right program for minbpe's interface. It works on ids, and counts everything at every step."""

import regex

PATTERN = (
    r"""'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?+\p{L}+|\p{N}{1,3}"""
    r"""| ?[^\s\p{L}\p{N}]++[\r\n]*|\s*[\r\n]|\s+(?!\S)|\s+"""
)


def substitute(row, pair, new_id):
    position = 0
    while position < len(row) - 1:
        if (row[position], row[position + 1]) == pair:
            row[position] = new_id
            del row[position + 1]
        position += 1


class RegexTokenizer:
    def __init__(self):
        self.merges = {}
        self.vocab = {id: bytes([id]) for id in range(256)}

    def rows(self, text):
        return [list(chunk.encode("utf-8")) for chunk in regex.findall(PATTERN, text)]

    def train(self, text, vocab_size):
        rows = self.rows(text)
        for new_id in range(256, vocab_size):
            tally = {}
            for row in rows:
                for position in range(1, len(row)):
                    pair = (row[position - 1], row[position])
                    tally[pair] = tally.get(pair, 0) + 1
            winner, most = None, 0
            for pair, count in tally.items():
                if count > most:
                    winner, most = pair, count
            if winner is None:
                break
            for row in rows:
                substitute(row, winner, new_id)
            self.merges[winner] = new_id
            self.vocab[new_id] = self.vocab[winner[0]] + self.vocab[winner[1]]

    def encode(self, text):
        ids = []
        for row in self.rows(text):
            for pair, new_id in self.merges.items():
                if pair[0] in row:
                    substitute(row, pair, new_id)
            ids += row
        return ids

    def decode(self, ids):
        data = bytearray()
        for id in ids:
            data += self.vocab[id]
        return data.decode("utf-8", "replace")
