"""The entry point of `pmm`."""

import atexit
import gc
import os
import sys
from contextlib import closing

from pmm_desktop.cli import terminal
from pmm_desktop.cli.arguments import parse_arguments
from pmm_desktop.cli.model import model
from pmm_desktop.parallel import UNHURRIED_COLLECTION
from pmm_desktop.problems import PmmError


def main(arguments: list[str] | None = None) -> int:
    try:
        gc.set_threshold(*UNHURRIED_COLLECTION)
        options = parse_arguments(arguments)
        if options.command == "model":
            model(options)
            return 0
        # Imported only now, so that --help and mistakes answer at once.
        from pmm_desktop.cli.commands import COMMANDS
        from pmm_desktop.vault.roots import find_root, is_too_broad
        from pmm_desktop.workspace import Workspace

        atexit.register(gc.freeze)  # Python's last collection would walk all that was read, for nothing.
        options.root = root = find_root(options.folder)
        if is_too_broad(root) and not options.force:
            raise PmmError(f"{root} is a home or system folder. Name the vault inside it, or add --force.")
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
