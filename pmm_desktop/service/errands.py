"""Run a one-off request (an errand) in a worker: open a vault for a single call, or erase the app's data about it."""

import gc
import os
import traceback
from contextlib import closing

from pmm_desktop.out_of_memory import exit_if_out_of_memory
from pmm_desktop.problems import PmmError
from pmm_desktop.service.memory import release_free_memory
from pmm_desktop.service.messages import UNEXPECTED, Crash, Errand, Removal, Reply
from pmm_desktop.service.opening import open_vault
from pmm_desktop.service.pipe import Pipe
from pmm_desktop.storage.preferences import load_preferences
from pmm_desktop.vault.erasing import erasing_if_removed, remove_vault

_NICENESS = 10


def run_errand(errand: Errand | Removal, pipe: Pipe) -> None:
    try:
        pipe.send(Reply("", _result_of(errand)))
    except PmmError as error:
        pipe.send(Reply("", error=str(error)))
    except Exception as error:  # noqa: BLE001 - the other end logs it.
        exit_if_out_of_memory(error)
        pipe.send(Crash(traceback.format_exc()))
        pipe.send(Reply("", error=UNEXPECTED))
    pipe.finished(errand)
    gc.collect()
    release_free_memory()


def _result_of(errand: Errand | Removal) -> object:
    if isinstance(errand, Removal):
        remove_vault(errand.root)
        return None
    with erasing_if_removed(errand.root):
        if errand.skips_hidden and load_preferences().of(errand.root).is_hidden:
            raise PmmError("It has been hidden or removed.")
        if errand.is_chore and hasattr(os, "nice"):
            os.nice(max(0, _NICENESS - os.nice(0)))
        with closing(open_vault(errand.root, errand.transcripts)) as loader:
            return loader.run(errand.call)
