import time

from pmm_desktop.probing import cpu_seconds, map_with_timeout


def use_the_processor(seconds):
    until = time.thread_time() + seconds
    while time.thread_time() < until:
        pass


def test_the_cost_of_calls_in_helper_threads_is_the_callers():
    started = cpu_seconds()
    map_with_timeout(lambda seconds: map_with_timeout(use_the_processor, [seconds], 60), [0.02, 0.03], 60)
    assert cpu_seconds() - started >= 0.05
