import json
import pickle
import time

import bpe
from bpe import BPEError
from bpe.display.run import make_run
from bpe.engine.training.settings import Settings
from bpe.ui.jobs import runner, worker
from bpe.ui.jobs.cache import Cache
from bpe.ui.jobs.call import call_of
from bpe.ui.jobs.pool import Pool


def call(text, **settings):
    return call_of(make_run, text, Settings(**settings))


def test_equal_requests_share_one_job_and_others_queue():
    pool = Pool(workers=1)
    first, second = call("abab"), call("ab", vocab_size=1)
    with pool.watch(first) as job, pool.watch(first) as same, pool.watch(second) as later:
        assert job is same
        assert (pool.place(job), pool.place(later)) == (0, 1)
        assert later.done.wait(120)
    assert [step.count for step in job.outcome.trace.steps] == [2, 1]
    assert job.progress[0] == 2
    assert pool.cache.get(call("abab")) is job.outcome
    assert isinstance(later.outcome, BPEError)
    assert "too small" in str(later.outcome)


def test_the_cache_drops_what_was_used_longest_ago():
    cache = Cache(60)
    for key in "abcefg":
        cache.put(key, key, 10)
    cache.get("a")
    cache.put("d", "d", 10)
    assert [key for key in "abcd" if cache.get(key)] == ["a", "c", "d"]


def test_a_dropped_result_is_found_only_while_someone_holds_it():
    cache, run = Cache(60), make_run("abab", Settings())
    cache.put("run", run, 10)
    for key in "abcdef":
        cache.put(key, key, 10)
    assert cache.get("run") is run
    del run
    assert cache.get("run") is None


def test_a_worker_ends_when_the_server_does():
    with worker.start() as process:
        pickle.dump((time.sleep, (600,)), process.stdin)
        process.stdin.close()
        assert process.wait(60) == 1


def test_equal_tokenizers_that_save_differently_are_remembered_apart(tmp_path):
    path, model = tmp_path / "t.json", {"type": "WordLevel", "vocab": {"?": 0}, "unk_token": "?"}
    for length in (5, 9):
        path.write_text(json.dumps({"model": model, "truncation": {"max_length": length}}))
        kept = runner.remember(bpe.Tokenizer.with_specials, bpe.load(path), ("<s>",), memory=1)
        bpe.save(kept, path, "huggingface")
        assert json.loads(path.read_text())["truncation"] == {"max_length": length}
    for text, count in (("ab", 1), ("ab ab", 2)):
        trained = bpe.train(text, 1).tokenizer()
        kept = runner.remember(bpe.Tokenizer.with_specials, trained, ("<s>",), memory=1)
        assert kept.counts == (count,)
