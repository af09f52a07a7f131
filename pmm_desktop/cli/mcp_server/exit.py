"""What every tool's arguments and results pass through, so that no tool has to see to it."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any, TypeVar

from mcp.server.mcpserver.exceptions import ToolError
from pydantic import BeforeValidator

from pmm_desktop.cli.mcp_server.bounds import Result
from pmm_desktop.cli.mcp_server.vaults import ServedVaults
from pmm_desktop.credentials.mask import BY_SIGHT
from pmm_desktop.service.calls import WorkspaceCall, recorded
from pmm_desktop.service.home.listing import ListedVault

T = TypeVar("T")


class MaskedVaults:
    """The served vaults as the tools have them: a vault's worker masks each answer and error before it replies."""

    def __init__(self, vaults: ServedVaults) -> None:
        self._vaults = vaults
        self.all, self.named = vaults.all, vaults.named

    def ask(self, vault: ListedVault, call: WorkspaceCall[T]) -> T:
        return self._vaults.ask(vault, _masked(call))

    def ask_each(
        self, vaults: list[ListedVault], call: WorkspaceCall[T]
    ) -> tuple[dict[ListedVault, T], dict[ListedVault, str]]:
        return self._vaults.ask_each(vaults, _masked(call))


def _masked(call: WorkspaceCall[T]) -> WorkspaceCall[T]:
    make_on = recorded(call).make_on
    masked: WorkspaceCall[Any] = lambda workspace: workspace.masked_call(make_on)  # noqa: E731 - it is recorded.
    return masked


def as_tools(tools: type[T]) -> type[T]:
    """Makes a tool of each public method of a class."""
    for name, method in inspect.getmembers(tools, inspect.isfunction):
        if not name.startswith("_"):
            setattr(tools, name, _as_tool(method))
    return tools


def _as_tool(method: Callable[..., Result]) -> Callable[..., Result]:
    """Many clients send `null` for an argument that they leave out. And a vault's own name and path need masking."""

    @wraps(method)
    def tool(*arguments: object, **keywords: object) -> Result:
        try:
            return BY_SIGHT.within(method(*arguments, **keywords))
        except ToolError as error:
            raise ToolError(BY_SIGHT.text(str(error))) from None

    signature = inspect.signature(method)
    parameters = [it if it.default is it.empty else _taking_null(it) for it in signature.parameters.values()]
    tool.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    return tool


def _taking_null(parameter: inspect.Parameter) -> inspect.Parameter:
    or_default = BeforeValidator(lambda given: parameter.default if given is None else given)
    return parameter.replace(annotation=Annotated[parameter.annotation, or_default])
