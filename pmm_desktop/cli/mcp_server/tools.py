"""Make the MCP tools from the commands' declarations. Credentials are masked in all that a tool returns or raises."""

import inspect
from collections.abc import Callable
from functools import partial
from typing import Annotated, Any

import msgspec
from mcp.server.mcpserver.exceptions import ToolError
from pydantic import BeforeValidator, Field

from pmm_desktop.cli.command import Command, Json, Parameter, Tool, parameters_of
from pmm_desktop.cli.mcp_server.bounds import ROW_LIMIT, VAULT_NAME, bounded
from pmm_desktop.cli.mcp_server.vaults import ServedVaults
from pmm_desktop.credentials.mask import BY_SIGHT
from pmm_desktop.files.relative_paths import RelativePaths
from pmm_desktop.problems import PmmError
from pmm_desktop.service.calls import Call

_VAULT = Parameter("vault", str, VAULT_NAME, False, "")


def tool_for(command: Command, vaults: ServedVaults) -> Callable[..., Json]:
    """Return a command's MCP tool: a function whose name, docstring and signature the MCP library shows the agent."""
    if isinstance(tool := command.tool, Tool):
        parameters = [*(parameter for parameter in command.parameters if parameter.name != "json"), _VAULT]
        parameters += [Parameter("limit", int, ROW_LIMIT, False, tool.most_rows)] if tool.has_limit else []
        return _as_function(tool.name, tool.description, parameters, partial(_report, command, tool, vaults))
    assert tool
    return _as_function(tool.__name__.lstrip("_"), inspect.getdoc(tool), parameters_of(tool), partial(tool, vaults))


def _report(command: Command, tool: Tool, vaults: ServedVaults, **arguments: Any) -> Json:  # noqa: ANN401
    vault = vaults.named(arguments.pop("vault"))
    most_rows = min(arguments.pop("limit"), tool.most_rows) if tool.has_limit else tool.most_rows
    as_json = {"json": True} if any(parameter.name == "json" for parameter in command.parameters) else {}
    output = vaults.ask(vault, Call(command.function, **arguments, **as_json)).result
    decoded = msgspec.json.decode(output) if isinstance(output, bytes) else msgspec.to_builtins(output)
    result: Json = RelativePaths(vault.root, vault.root).in_json(decoded)
    result = {"vault": vault.name, **tool.reshape(result, arguments)}
    return result if tool.is_paged else bounded(result, most_rows)


def _as_function(
    name: str, description: str | None, parameters: list[Parameter], answer: Callable[..., Json]
) -> Callable[..., Json]:
    def tool(**arguments: object) -> Json:
        stripped = {key: value.strip() if isinstance(value, str) else value for key, value in arguments.items()}
        # The vault's worker has masked its answer. A vault's own name and path are added afterwards.
        try:
            return BY_SIGHT.within(answer(**stripped))
        except PmmError as error:
            raise ToolError(BY_SIGHT.text(str(error))) from None

    tool.__name__, tool.__doc__ = name, description
    signature = inspect.Signature(list(map(_described, parameters)), return_annotation=Json)
    tool.__signature__ = signature  # type: ignore[attr-defined]
    return tool


def _described(parameter: Parameter) -> inspect.Parameter:
    """Convert a command's option to an MCP tool's parameter. An optional parameter treats `null` as its default."""
    field = Field(description=parameter.option.help, ge=1 if parameter.option is ROW_LIMIT else None)
    annotation: Any = Annotated[parameter.type, field]
    if parameter.default is not inspect.Parameter.empty:
        annotation = Annotated[annotation, BeforeValidator(lambda given: parameter.default if given is None else given)]
    kind = inspect.Parameter.KEYWORD_ONLY
    return inspect.Parameter(parameter.name, kind, default=parameter.default, annotation=annotation)
