"""`pmm model`."""

from argparse import Namespace

from pmm_desktop.cli import terminal
from pmm_desktop.models.catalog import OFFERS, installed_model, remove_model
from pmm_desktop.problems import PmmError


def model(options: Namespace) -> None:
    names_one = bool(options.name or options.source)
    if options.action == "remove":
        if names_one:
            raise PmmError("pmm model remove takes no --name or --from: only one model is installed at a time.")
        remove_model()
    elif options.action == "download" or names_one:
        # They are slow to import.
        from pmm_desktop.models.installing import install
        from pmm_desktop.models.sources import FolderSource, HubSource

        terminal.follow(
            install(FolderSource(options.source) if options.source else HubSource(options.name or OFFERS[0].name))
        )
    if installed := installed_model():
        terminal.say(f"Search by meaning uses {installed.description}.")
    else:
        offers = (f"  pmm model download --name {o.name}   ({o.title}, {o.megabytes} MB)" for o in OFFERS)
        terminal.say(
            "\n".join(["No model is installed, so search goes by words alone. To search by meaning:", *offers])
        )
