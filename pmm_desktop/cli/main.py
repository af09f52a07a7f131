"""The entry point of `pmm`."""

import atexit
import gc
import os
import sys
from contextlib import closing
from importlib import import_module

from pmm_desktop.cli import terminal
from pmm_desktop.cli.arguments import parse_arguments
from pmm_desktop.out_of_memory import exiting_if_out_of_memory
from pmm_desktop.parallel import UNHURRIED_COLLECTION
from pmm_desktop.problems import PmmError


@exiting_if_out_of_memory()
def main(arguments: list[str] | None = None) -> int:
    try:
        gc.set_threshold(*UNHURRIED_COLLECTION)
        options = parse_arguments(arguments)
        # Commands are imported only now, so that --help and mistakes answer at once.
        if "folder" not in options:  # It opens no vault itself, and has a module of its own name.
            getattr(import_module(f"pmm_desktop.cli.{options.command}"), options.command)(options)
            return 0
        from pmm_desktop.cli.commands import COMMANDS
        from pmm_desktop.cli.vaults import named_root
        from pmm_desktop.workspace import Workspace

        atexit.register(gc.freeze)  # Python's last collection would walk all that was read, for nothing.
        options.root = root = named_root(options.folder, options)
        with closing(Workspace(root, transcripts=options.transcripts)) as workspace:
            return COMMANDS[options.command](workspace, options) or 0
    except PmmError as error:
        terminal.warn(error)
        return 2
    except BrokenPipeError:
        # The reader has what it wanted, as after `| head`. Python would complain again as it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except KeyboardInterrupt:
        return 130
