from pmm_desktop.memo import Memo, memoized


class Counted:
    def __init__(self):
        self.memo, self.version, self.calls = Memo(), 0, 0

    @memoized
    def scaled(self, number, *, by=1):
        self.calls += 1
        return number * by


def test_a_method_runs_again_for_another_version_or_other_arguments_keywords_included():
    counted = Counted()
    assert ([counted.scaled(2, by=by) for by in (3, 3, 4)], counted.calls) == ([6, 6, 8], 2)
    counted.version += 1
    assert (counted.scaled(2, by=4), counted.calls) == (8, 3)


def test_a_bounded_memo_drops_what_was_used_longest_ago():
    memo, made = Memo(most=2), []
    for key in "abacab":
        memo.get(key, None, made.append, key)
    assert made == ["a", "b", "c", "b"]
