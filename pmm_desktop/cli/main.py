"""The entry point of `pmm`."""

import atexit
import gc
import os
import sys

from pmm_desktop.cli import terminal
from pmm_desktop.cli.arguments import parse_arguments
from pmm_desktop.cli.running import run
from pmm_desktop.out_of_memory import exiting_if_out_of_memory
from pmm_desktop.parallel import GC_THRESHOLDS
from pmm_desktop.problems import PmmError


@exiting_if_out_of_memory()
def main(arguments: list[str] | None = None) -> int:
    try:
        gc.set_threshold(*GC_THRESHOLDS)
        atexit.register(gc.freeze)  # Python's last collection would walk all that was read, for nothing.
        return run(*parse_arguments(sys.argv[1:] if arguments is None else arguments))
    except PmmError as error:
        terminal.warn(error)
        return 2
    except BrokenPipeError:
        # The reader has what it wanted, as after `| head`. Python would complain again as it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except KeyboardInterrupt:
        return 130
