"""Words that are in more passages than a query can score."""

import pytest

from tests.support import loaded

LOGS = {
    f"logs/{part}.md": "".join(f"## Run {run}\n\nThe kilns were firing {ware} all day.\n\n" for run in range(1600))
    for part, ware in (("one", "bowls"), ("two", "bowls"), ("three", "jugs"), ("four", "jugs"))
}
NOTES = {
    "notes/old/mixed.md": "Bowls crack when they share a shelf with jugs.\n",
    "notes/old/Kilns.md": "We own two kilns.\n",
    "notes/old/glaze.md": "Celadon wants slow firing.\n",
}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("query", "file"),
    [
        ("how is celadon fired", "notes/old/glaze.md"),
        ("jug and bowl", "notes/old/mixed.md"),
        ("kiln", "notes/old/Kilns.md"),
        ("bowl and kiln in notes/old/mixed.md", "notes/old/mixed.md"),
    ],
)
def test_they_crowd_out_nothing(vault, query, file):
    with loaded(vault.write(LOGS | NOTES)) as workspace:
        assert workspace.ask(query, 5, False).hits[0].file == file


def test_every_exact_match_is_still_listed(vault):
    with loaded(vault.write(LOGS)) as workspace:
        assert len(workspace.ask("kilns", None, False).hits) == 6400
