"""Set up logging to a file, for the programs that run without a terminal."""

import logging
import sys
from contextlib import suppress
from logging.handlers import RotatingFileHandler

from pmm_desktop.storage.folders import log_folder, make_private


def start_logging(file_name: str) -> None:
    handlers: list[logging.Handler] = [logging.StreamHandler()] if sys.stderr else []
    with suppress(OSError):  # A full disk is no reason not to start.
        path = make_private(log_folder()) / file_name
        handlers.append(RotatingFileHandler(path, maxBytes=2**20, backupCount=1, encoding="utf-8", errors="replace"))
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", handlers=handlers)
