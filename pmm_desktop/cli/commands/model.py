"""`pmm model` downloads or removes the embedding model."""

from pathlib import Path
from typing import Annotated

from pmm_desktop.cli import terminal
from pmm_desktop.cli.command import Option, program
from pmm_desktop.problems import PmmError


@program()
def model(
    action: Annotated[str | None, Option("default: say which is installed", choices=("download", "remove"))] = None,
    *,
    name: Annotated[str, Option("its name on Hugging Face (default: a multilingual one)", "HUB_ID")] = "",
    source: Annotated[Path | None, Option("copy it from a folder instead", "FOLDER", Path, flag="--from")] = None,
) -> None:
    """Download or remove the model for search by meaning."""
    from pmm_desktop.models.catalog import OFFERS, installed_model, remove_model

    if name and source:
        raise PmmError("Give either --name or --from, not both.")
    if action == "remove":
        if name or source:
            raise PmmError("pmm model remove takes no --name or --from: only one model is installed at a time.")
        remove_model()
    elif action == "download" or name or source:
        from pmm_desktop.models.installing import install
        from pmm_desktop.models.sources import FolderSource, HubSource

        terminal.follow(install(FolderSource(source) if source else HubSource(name or OFFERS[0].name)))
    if installed := installed_model():
        terminal.say(f"Search by meaning uses {installed.description}.")
        return
    offers = (f"  pmm model download --name {offer.name}   ({offer.title}, {offer.megabytes} MB)" for offer in OFFERS)
    terminal.say("\n".join(["No model is installed, so search goes by words alone. To search by meaning:", *offers]))
