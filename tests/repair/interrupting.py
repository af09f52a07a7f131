"""Step in at any call to the system that the writer makes."""

import sys
from contextlib import contextmanager

_OF_THE_SYSTEM = ("posix", "fcntl", "io", "_io", "time")
#: These change nothing, and wait for nothing.
_ONLY_LOOKING = ("fspath", "stat", "lstat", "fstat", "access", "monotonic", "fileno", "seek", "writable", "urandom")


@contextmanager
def at_each_system_call(step_in, inside):
    """`step_in` is given the number of each call, before it is made. Only those `inside` some function count."""
    calls = 0

    def profile(frame, event, function):
        nonlocal calls
        is_ctypes = event == "call" and frame.f_code.co_name == "_renamed"
        if (is_ctypes or (event == "c_call" and _is_of_the_system(function))) and _is_inside(frame, inside):
            calls += 1
            step_in(calls)

    sys.setprofile(profile)
    try:
        yield
    finally:
        sys.setprofile(None)


def _is_of_the_system(function):
    module = function.__module__ or type(function.__self__).__module__
    return module in _OF_THE_SYSTEM and function.__name__ not in _ONLY_LOOKING


def _is_inside(frame, function):
    while frame and frame.f_code is not function.__code__:
        frame = frame.f_back
    return frame is not None
