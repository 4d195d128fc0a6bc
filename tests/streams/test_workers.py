import threading
import time

import pytest

from recordio.streams.workers import Workers


def slow_square(number):
    time.sleep(0.002 * (number % 3))
    if number == 13:
        raise ValueError(number)
    return number * number


@pytest.mark.parametrize("jobs", [1, 4])
def test_results_come_in_order_up_to_the_first_failure(jobs):
    results = []
    with pytest.raises(ValueError, match="13"):
        results.extend(Workers(jobs).map(slow_square, range(40)))
    assert results == [number * number for number in range(13)]


def test_a_failure_of_the_items_comes_after_their_results():
    def items():
        yield from range(9)
        raise KeyError

    results = []
    with pytest.raises(KeyError):
        results.extend(Workers(4).map(slow_square, items()))
    assert len(results) == 9


def test_only_a_few_items_are_taken_ahead():
    items = iter(range(1000))
    results = Workers(2).map(abs, items)
    assert next(results) == 0
    results.close()
    assert next(items) < 20


def test_all_workers_of_a_job_share_as_many_threads_as_it_has_cores():
    seen = set()

    def note():
        seen.add(threading.get_ident())
        time.sleep(0.002)

    with Workers(3, solo_size=0) as parsing, Workers(3, solo_size=0) as compressing:
        for _ in range(30):
            parsing.submit(note, lambda _: compressing.submit(note, lambda _: None))
        parsing.drain()
    assert 1 < len(seen) <= 3
