import json
import pickle
import threading
import time
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import bpe
from bpe import BPEError
from bpe.display.run import make_run
from bpe.engine.training.settings import Settings
from bpe.teaching.texts.examples import PROSE
from bpe.ui.jobs import runner
from bpe.ui.jobs.workers import MISSING, Cache, Call, Pool, WorkerError, memory_kept, start_worker


def call(text, **settings):
    return Call.of(make_run, text, Settings(**settings))


def test_equal_requests_share_one_job_and_others_queue():
    pool = Pool(Cache(10**6), workers=1)
    first, second = call("abab"), call("ab", vocab_size=1)
    with pool.watch(first) as job, pool.watch(first) as same, pool.watch(second) as later:
        assert job is same
        assert (pool.place(job), pool.place(later)) == (0, 1)
        assert later.done.wait(120)
    assert [step.count for step in job.outcome.trace.steps] == [2, 1]
    assert job.progress[0] == 2
    assert pool.cache.get(call("abab")) is job.outcome
    assert isinstance(later.outcome, BPEError)
    assert not isinstance(later.outcome, WorkerError)


def fill(cache, keys):
    for key in keys:
        cache.put(call(key), key * 1000)


def test_the_cache_drops_what_was_used_longest_ago():
    cache = Cache(6000)  # which any six large results fill
    fill(cache, "abcefg")
    cache.get(call("a"))
    fill(cache, "d")
    assert [key for key in "abcd" if cache.get(call(key)) is not MISSING] == ["a", "c", "d"]


def test_a_dropped_result_is_found_only_while_someone_holds_it():
    cache, run = Cache(6000), make_run("abab", Settings())
    cache.put(call("abab"), run)
    fill(cache, "abcdef")
    assert cache.get(call("abab")) is run
    del run
    assert cache.get(call("abab")) is MISSING


def test_a_results_size_is_near_what_python_allocated_and_leaves_out_its_arguments():
    make_run(PROSE, Settings())  # so that imports and shared tables are not traced
    tracemalloc.start()
    run = make_run(PROSE * 2, Settings())
    allocated = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert allocated / 2 < memory_kept(call(PROSE * 2), run) < 4 * allocated
    assert memory_kept(Call.of(len, run), [run.trace]) < 1000


def test_a_result_of_none_is_kept_too():
    made = []

    def work():
        made.append("once")

    assert [runner.run(work), runner.run(work), made] == [None, None, ["once"]]


def test_visitors_who_ask_the_same_together_get_one_result():
    both_working = threading.Barrier(2)

    def work():
        try:
            both_working.wait(0.3)
        except threading.BrokenBarrierError:
            return object()
        return "done twice"

    with ThreadPoolExecutor() as visitors:
        first, second = visitors.map(runner.run, [work, work])
    assert first is second
    assert first != "done twice"


def test_a_worker_ends_when_the_server_does():
    with start_worker() as process:
        pickle.dump((time.sleep, (600,), ()), process.stdin)
        process.stdin.close()
        assert process.wait(60) == 1


def test_equal_tokenizers_that_save_differently_are_remembered_apart(tmp_path):
    path, model = tmp_path / "t.json", {"type": "WordLevel", "vocab": {"?": 0}, "unk_token": "?"}
    for length in (5, 9):
        path.write_text(json.dumps({"model": model, "truncation": {"max_length": length}}))
        kept = runner.run(bpe.Tokenizer.with_specials, bpe.load(path), ("<s>",))
        bpe.save(kept, path, "huggingface")
        assert json.loads(path.read_text())["truncation"] == {"max_length": length}
    for text, count in (("ab", 1), ("ab ab", 2)):
        trained = bpe.train(text, 1).tokenizer()
        kept = runner.run(bpe.Tokenizer.with_specials, trained, ("<s>",))
        assert kept.counts == (count,)
