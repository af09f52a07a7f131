"""The exported page from disk in real browsers. `tests/web/exported_page.js` is the visit."""

import shutil
import subprocess
from pathlib import Path

import pytest

from tests.subjects.workshop import commit_workshop

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize(
    "names", [("chromium", "google-chrome"), ("firefox-esr", "firefox")], ids=lambda names: names[0]
)
def test_the_page_works_by_keyboard_and_by_touch(pmm, vault, tmp_path, names):
    if not (browser := next(filter(None, map(shutil.which, names)), None)):
        pytest.skip(f"{names[0]} is not installed.")
    if not (ROOT / ".ci/web/node_modules/puppeteer-core").exists():
        pytest.skip("The browsers' driver is not installed: run `npm install` in .ci/web.")
    Path.home().mkdir()
    pmm("viz", commit_workshop(vault), "--subjects", "--no-open", "--output", page := tmp_path / "page.html")
    done = subprocess.run(["node", ROOT / "tests/web/exported_page.js", page, browser], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
