"""Describe a function call for the worker process to run, in a form that mypy checks like a direct call.

    connection.ask("page", Call(features.reader.browsing.read, place), then=show)

To mypy, `features` is this package. At run time it only collects the function's name, so that the window starts without
importing the code that reads a vault. The worker imports the function when the call arrives.
"""

import pkgutil
from collections.abc import Callable
from typing import TYPE_CHECKING, Concatenate, Generic, ParamSpec, TypeVar

P = ParamSpec("P")
T_co = TypeVar("T_co", covariant=True)


class _Name:
    """The dotted name of a module or a function. Calling it imports the function, and calls that."""

    def __init__(self, name: str) -> None:
        self.__name__ = name

    def __getattr__(self, part: str) -> "_Name":
        if part.startswith("_"):  # Pickle asks for such names.
            raise AttributeError(part)
        return _Name(f"{self.__name__}.{part}")

    def __call__(self, *args: object, **kwargs: object) -> object:
        return pkgutil.resolve_name(self.__name__)(*args, **kwargs)


if TYPE_CHECKING:
    # Mypy knows only the modules that are listed here.
    import pmm_desktop as features
    import pmm_desktop.changes.of_vault
    import pmm_desktop.context.growth
    import pmm_desktop.context.of_vault
    import pmm_desktop.findings.alerting
    import pmm_desktop.graph.attention.of_vault
    import pmm_desktop.graph.exporting
    import pmm_desktop.graph.scene.of_vault
    import pmm_desktop.proposals.of_vault
    import pmm_desktop.reader.answers
    import pmm_desktop.reader.browsing
    import pmm_desktop.reader.by_subject
    import pmm_desktop.reader.evidence
    import pmm_desktop.reader.notes
    import pmm_desktop.reader.of_vault
    import pmm_desktop.reader.proposal
    import pmm_desktop.repair.everywhere
    import pmm_desktop.repair.forgetting
    import pmm_desktop.repair.planning
    import pmm_desktop.repair.room
    import pmm_desktop.repair.settings
    import pmm_desktop.repair.transferring
    import pmm_desktop.repair.writing
    import pmm_desktop.search.of_vault
    import pmm_desktop.service.jobs.questions
    import pmm_desktop.service.projects.cards
    import pmm_desktop.service.watching.errands
    import pmm_desktop.subjects.of_vault
    import pmm_desktop.vault.erasing
    import pmm_desktop.vault.masking
    import pmm_desktop.vault.snapshots  # noqa: F401
    from pmm_desktop.vault.vault import Vault
else:
    features = _Name("pmm_desktop")

__all__ = ["Call", "features"]


class Call(Generic[T_co]):
    """A picklable function call, with all its arguments but the first, the vault. `call(vault)` runs it."""

    def __init__(self, feature: Callable[Concatenate["Vault", P], T_co], /, *args: P.args, **kwargs: P.kwargs) -> None:
        self.name = feature.__name__
        self._feature: Callable[..., T_co] = feature
        self._args, self._kwargs = args, kwargs

    def __call__(self, vault: "Vault") -> T_co:
        return self._feature(vault, *self._args, **self._kwargs)
