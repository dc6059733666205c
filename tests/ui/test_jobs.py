import threading
from concurrent.futures import ThreadPoolExecutor

from bpe.ui import jobs


def test_visitors_who_ask_the_same_together_get_one_result():
    both_working = threading.Barrier(2)

    def work():
        try:
            both_working.wait(0.3)
        except threading.BrokenBarrierError:
            return object()
        return "done twice"

    with ThreadPoolExecutor() as visitors:
        first, second = visitors.map(lambda _: jobs.run(work, size=0), range(2))
    assert first is second
    assert first != "done twice"
