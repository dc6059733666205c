"""The fast trainer and encoder are held to bpe/reference.py, under every option."""

import runpy
import shutil
from itertools import count

from hypothesis import given, settings
from hypothesis import strategies as st

import bpe
from bpe import reference
from bpe.engine.training.ranking import TIE_RULES
from tests.strategies import crowded, options, tables, texts


@settings(max_examples=200)
@given(texts | crowded, texts | crowded, st.integers(0, 30))
def test_the_defaults_give_the_references_merges_and_ids(corpus, text, wanted):
    merges, trace = reference.train(corpus, wanted), bpe.train(corpus, wanted)
    assert merges == [(step.left, step.right) for step in trace.steps]
    assert reference.encode(text, merges) == trace.tokenizer().encode(text)
    assert reference.decode(reference.encode(text, merges), merges) == text


def test_the_file_runs_when_copied_out_of_the_package(tmp_path):
    copy = runpy.run_path(shutil.copy(reference.__file__, tmp_path))
    assert copy["train"]("aaabdaaabac", 1) == [(b"a", b"a")]  # Wikipedia's first step


class ReferenceRun:
    """`reference.learn`, on a trace's alphabet and with a `choose` made from its options.

    Each symbol is spelled as its id, so that a marker differs from the same letters in the text.
    """

    def __init__(self, trace, picks):
        start, self.settings, self.picks = trace.tokenizer(0), trace.log.settings, iter(picks)
        self.tokens = [start.token(id) for id in range(trace.log.first_id)]
        self.names = [id.to_bytes(2) for id in range(trace.log.first_id)]
        self.counts = []  # before each merge
        self.corpus = {
            self.spell(trace.log.record.ids(chunk, 0)): weight
            for chunk, weight in zip(trace.log.record.chunks, trace.log.weights, strict=True)
        }
        self.merges = reference.learn(self.corpus, 10**6, self.choose)

    def spell(self, ids):
        return tuple(self.names[id] for id in ids)

    def ids(self, tokens):
        return tuple(map(self.names.index, tokens))

    def choose(self, counts):
        counts = {self.ids(pair): times for pair, times in counts.items()}
        key, seen = TIE_RULES[self.settings.ties].key, dict(zip(counts, count()))
        pair = next(self.picks, None)
        if pair is None:
            allowed = [pair for pair in counts if counts[pair] >= self.settings.min_count]
            if not allowed:
                return None
            pair = max(allowed, key=lambda p: (counts[p], key(p, seen[p], self.tokens)))
        self.counts.append(counts)
        self.tokens.append(self.tokens[pair[0]] + self.tokens[pair[1]])
        self.names.append(b"".join(self.spell(pair)))
        return self.spell(pair)


@settings(max_examples=300)
@given(texts | crowded | tables, options(), st.lists(st.integers(0, 30), max_size=3))
def test_the_fast_trainer_takes_the_references_steps(corpus, options, choices):
    picks = []
    for choice in choices:
        trace = bpe.train(corpus, len(picks), picks=picks, **options)
        if pairs := trace.pairs(len(picks)):
            pair = pairs[choice % len(pairs)]
            picks.append((pair.left_id, pair.right_id))
    trace = bpe.train(corpus, picks=picks, **options)
    run = ReferenceRun(trace, picks)
    assert [(step.left_id, step.right_id) for step in trace.steps] == list(map(run.ids, run.merges))
    chunks = list(run.corpus)
    for k, (step, pair, counts) in enumerate(zip(trace.steps, run.merges, run.counts, strict=True)):
        chunks = [reference.merge(chunk, pair) for chunk in chunks]
        made = [chunk.count(pair[0] + pair[1]) for chunk in chunks]
        assert step.count == counts[run.ids(pair)] == sum(n for _, n in trace.log.count_by_chunk(k))
        assert step.tied == list(counts.values()).count(max(counts.values()))
        assert step.replaced == sum(n * w for n, w in zip(made, trace.log.weights, strict=True))
        assert {(p.left_id, p.right_id): p.count for p in trace.pairs(k)} == counts
        assert trace.pairs(k, 15) == trace.pairs(k)[:15]
        assert [
            run.spell(trace.log.record.ids(c, k + 1)) for c in trace.log.record.chunks
        ] == chunks


@settings(max_examples=200)
@given(texts | crowded, texts | crowded, options())
def test_the_fast_encoder_gives_the_references_ids(corpus, text, options):
    trace = bpe.train(corpus, **options)
    run, tokenizer, unmerged = ReferenceRun(trace, ()), trace.tokenizer(), trace.tokenizer(0)
    ranks = {pair: rank for rank, pair in enumerate(run.merges)}
    run.names.append(b"unknown")
    for chunk in tokenizer.explain(text).record.chunks:
        symbols = [id if id < trace.log.first_id else -1 for id in unmerged.model.encode(chunk)]
        expected = reference.encode_chunk(run.spell(symbols), ranks)
        last = len(run.names) - 1
        assert run.spell(min(id, last) for id in tokenizer.model.encode(chunk)) == expected
