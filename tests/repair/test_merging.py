import pytest

from pmm_desktop.problems import PmmError
from pmm_desktop.repair.merging import merged
from pmm_desktop.repair.version import FileVersion
from pmm_desktop.storage.redaction import Redaction
from pmm_desktop.storage.undo_log import FileEdit
from pmm_desktop.text.parsing.entry import Dialect

ANA, BEN, NUTS = "## Ana\n- Paints\n", "\n## Ben\n- Drives\n", "- Allergic to nuts\n"
#: The base, ours, theirs, and the result.
MERGES = {
    "they put it back too": (ANA, ANA + NUTS, f"{ANA}{NUTS}- New\n", f"{ANA}{NUTS}- New\n"),
    "they put it back higher up": (ANA, ANA + NUTS, f"## Ana\n{NUTS}- Paints\n", f"## Ana\n{NUTS}- Paints\n"),
    "they put back part of a section": (ANA, ANA + BEN + NUTS, ANA + BEN, ANA + BEN + NUTS),
    "they wrote the same of another": (ANA + BEN, ANA + NUTS + BEN, ANA + BEN + NUTS, ANA + NUTS + BEN + NUTS),
    "we delete one of two": (ANA + NUTS + BEN, ANA + BEN, ANA + NUTS + BEN + NUTS, ANA + BEN + NUTS),
    "they deleted it too": (ANA + NUTS + BEN, ANA + BEN, f"{ANA}{BEN}- New\n", f"{ANA}{BEN}- New\n"),
    "they appended where our section goes": (ANA, ANA + BEN, ANA + NUTS, ANA + NUTS + BEN),
    "they began a section where our lines go": (
        ANA,
        f"{ANA}- Ours\n\n## Cy\n- Sings\n",
        ANA + NUTS + BEN,
        f"{ANA}- Ours\n{NUTS}{BEN}\n## Cy\n- Sings\n",
    ),
    "they reworded the heading": (ANA + NUTS, ANA, f"## Ana Lima\n- Paints\n{NUTS}", "## Ana Lima\n- Paints\n"),
    "they added a title": (ANA + NUTS, ANA, f"# Memory\n{ANA}{NUTS}", f"# Memory\n{ANA}"),
    "they reordered the list": (
        f"{ANA}- Sings\n{NUTS}",
        f"{ANA}- Sings\n",
        f"## Ana\n{NUTS}- Paints\n- Sings\n",
        f"{ANA}- Sings\n",
    ),
    "code that ends as theirs does": (
        "A\n",
        "```\nls\n```\n\nA\n",
        "A\n\n```\npwd\n```\n",
        "```\nls\n```\n\nA\n\n```\npwd\n```\n",
    ),
}
CONFLICTS = {
    "they moved it under another heading": (ANA + NUTS + BEN, ANA + BEN, ANA + BEN + NUTS, "same lines"),
    "they deleted what we edit": (ANA + NUTS, f"{ANA}- Allergic to bees\n", ANA, "same lines"),
    "they wrote under a heading that we delete": (ANA + BEN, ANA, ANA + BEN + NUTS, "under another heading"),
    "they deleted the heading of our line": (ANA + BEN, ANA + BEN + NUTS, ANA, "under another heading"),
    "they reversed our lead-in": (
        "Never:\n- Shout\n",
        "Never:\n- Shout\n- Lie\n",
        "Feel free to:\n- Shout\n",
        "under another",
    ),
}


def merge(base, ours, theirs):
    def parse(path, data):
        return FileVersion.of(path, data, Dialect.NOTE, Redaction())

    return merged(FileEdit("a.md", base.encode(), ours.encode()), theirs.encode(), parse).decode()


@pytest.mark.parametrize(("base", "ours", "theirs", "result"), MERGES.values(), ids=MERGES)
def test_both_changes_are_kept_and_none_is_made_twice(base, ours, theirs, result):
    assert merge(base, ours, theirs) == result


@pytest.mark.parametrize(("base", "ours", "theirs", "cause"), CONFLICTS.values(), ids=CONFLICTS)
def test_a_merge_that_would_change_what_a_line_means_is_refused(base, ours, theirs, cause):
    with pytest.raises(PmmError, match=cause):
        merge(base, ours, theirs)
