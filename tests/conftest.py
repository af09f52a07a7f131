import gc
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from msgspec.structs import replace

from pmm_desktop.cli.main import main
from pmm_desktop.storage.preferences import update_preferences
from tests.isolation import isolate_from_the_user
from tests.support import PMM, REFERENCE, Folder

# The window is real but needs no screen. Set PMM_TEST_PLATFORM=xcb to watch it.
os.environ["QT_QPA_PLATFORM"] = os.environ.get("PMM_TEST_PLATFORM", "offscreen")
os.environ |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_SYSTEM": os.devnull}
# In any other language, argparse searches the disk for a translation of each of its messages, in every run of `pmm`.
os.environ["LANGUAGE"] = "C"
settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.register_profile("fuzz", settings.get_profile("seeded"), derandomize=False, max_examples=20_000)
settings.load_profile("seeded")
pytest_plugins = ["tests.driver", "tests.hub", "tests.chat_server", "tests.desktop"]
#: A window, a large vault, a model, a bus or a watcher. A test that is slow for another reason is marked by hand.
SLOW_FIXTURES = {"qapp", "year", "real_vault", "installation", "desktop", "watch"}


def pytest_configure():
    # Many containers turn the bytecode cache off. Every process that the tests start would then compile the product.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    sys.dont_write_bytecode = False


@pytest.hookimpl(tryfirst=True)  # The marks must be there before `-m` and xdist read them.
def pytest_collection_modifyitems(items):
    for item in items:
        if SLOW_FIXTURES.intersection(item.fixturenames):
            item.add_marker(pytest.mark.slow)
        if "qapp" in item.fixturenames:
            # A window keeps several processes busy, so the window tests take turns in one xdist worker.
            item.add_marker(pytest.mark.xdist_group("window"))


def pytest_runtest_logstart():
    """Before each test, collect the garbage and hide the surviving objects from later collections.

    The product collects garbage whenever it reopens a vault, and would otherwise walk all of pytest's objects.
    """
    gc.collect()
    gc.freeze()


@pytest.fixture
def installed_long_ago(home):
    """The tests' commits have fixed dates, and the Inbox only has what happened since the app was first launched."""
    update_preferences(lambda stored: replace(stored, first_launch=1_700_000_000))


@pytest.fixture(scope="session", autouse=True)
def compiled_rules(pytestconfig):
    """The rules for credentials take seconds to compile, so all tests and all runs share them."""
    os.environ["KF_RULE_CACHE_DIR"] = str(pytestconfig.rootpath / ".pytest_cache" / "credential-rules")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Where the app keeps its cache, preferences and snapshots."""
    return isolate_from_the_user(monkeypatch, tmp_path)


@pytest.fixture
def vault(tmp_path):
    return Folder(tmp_path / "vault")


@pytest.fixture
def pottery(vault):
    """A small PMM vault, in every form that real ones use."""
    return vault.write(PMM)


@pytest.fixture
def sample(tmp_path):
    """Copies one of the made-up vaults in agents/vaults to a place: by default, one that says nothing of its agent."""

    def copy(name, place=None):
        folder = tmp_path / (place or ("studio" if name == "pmm" else "studio/memory"))
        return Folder(shutil.copytree(Path(__file__).parent / "agents" / "vaults" / name, folder, dirs_exist_ok=True))

    return copy


@pytest.fixture
def pmm(capsysbinary):
    """Runs the command. `.json` runs it and parses what it printed."""

    def run(*arguments):
        status = main([os.fspath(argument) for argument in arguments])
        out, err = capsysbinary.readouterr()
        return subprocess.CompletedProcess(arguments, status, out.decode(), err.decode())

    def parsed(command, *arguments):
        done = run(command, *arguments, *([] if command in ("graph", "attention") else ["--json"]))
        assert done.returncode < 2, done.stderr
        return json.loads(done.stdout)

    run.json = parsed
    return run


@pytest.fixture(scope="session")
def real_vault(tmp_path_factory):
    bundle = REFERENCE / "data" / "pmm-real.bundle"
    if not bundle.exists():
        pytest.skip("The memory of Poor Man's Memory is not part of this project, and isn't beside it.")
    folder = Folder(tmp_path_factory.mktemp("real"))
    folder.git("clone", bundle, ".")
    return folder


@pytest.fixture(scope="session")
def year(tmp_path_factory):
    """A synthetic year of heavy use, and the right answers for it."""
    path = tmp_path_factory.mktemp("year") / "vault"
    subprocess.run([sys.executable, "tests/benchmarks/make_vault.py", path], check=True)
    return Folder(path), json.loads((path / ".git" / "truth.json").read_text())
