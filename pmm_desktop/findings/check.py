"""How a check is declared, found and run."""

import inspect
import pkgutil
from collections.abc import Callable, Iterable, Iterator
from functools import cache, wraps
from importlib import import_module

from msgspec import Struct
from msgspec.structs import replace

from pmm_desktop.findings import checks
from pmm_desktop.findings.finding import Finding, Fix, Rule, Severity
from pmm_desktop.problems import Progress, finish
from pmm_desktop.repair.repairs import Delete
from pmm_desktop.text.parsing.identity import short_id
from pmm_desktop.vault.cache import Input, Slices, stored
from pmm_desktop.vault.vault import Vault

#: What a check yields: its findings and, if it is slow, some `Progress` between them, at which it can be paused.
Found = Iterator[Finding | Progress]
_ID_DIGITS = 12


class Check(Struct, frozen=True):
    rule: Rule
    find: Callable[[Vault], list[Finding]]


def check(
    *,
    id: str,
    title: str,
    severity: Severity,
    advice: str,
    needs: tuple[Input, ...],
    rank: int = 100,
    is_listed: bool = True,
) -> Callable[[Callable[[Vault], Found]], Check]:
    """Return a decorator that makes a function a `Check`. The function's docstring is the check's row in the manual.

    `needs` lists the loading stages and other inputs that the findings depend on. Findings are cached until an input
    changes. With no `needs`, the check runs every time and must load what it reads. For other arguments, see `Rule`.
    """

    def declare(find: Callable[[Vault], Found]) -> Check:
        def collect(vault: Vault) -> Slices[list[Finding]]:
            found = []
            for item in find(vault):
                if isinstance(item, Progress):
                    yield item
                else:
                    found.append(item)
            return identified(id, found)

        rule = Rule(id, title, severity, rank, advice, " ".join((find.__doc__ or "").split()), is_listed)
        if not needs:
            return Check(rule, lambda vault: finish(collect(vault)))
        return Check(rule, stored(*needs)(wraps(find, assigned=("__module__", "__qualname__"))(collect)))

    return declare


@cache
def all_checks() -> list[Check]:
    """Every check that a file in `checks/` declares, gravest first."""
    modules = (import_module(f"{checks.__name__}.{file.name}") for file in pkgutil.iter_modules(checks.__path__))
    members = (member for module in modules for _, member in inspect.getmembers(module))
    declared = {member.rule.id: member for member in members if isinstance(member, Check)}
    return sorted(declared.values(), key=lambda found: found.rule.order)


def finding_id(rule: str, key: str) -> str:
    return short_id(f"{rule} {key}")[:_ID_DIGITS]


def identified(rule: str, findings: Iterable[Finding]) -> list[Finding]:
    """Return the findings with their `rule` and `id` filled in. Findings with the same `key` are merged into one."""
    by_id: dict[str, Finding] = {}
    for finding in findings:
        id_ = finding.id or finding_id(rule, finding.key or f"{finding.file} {finding.message}")
        by_id[id_] = _merged(by_id[id_], finding) if id_ in by_id else replace(finding, rule=rule, id=id_)
    return list(by_id.values())


def _merged(first: Finding, other: Finding) -> Finding:
    others = {fix.title: fix.action for fix in other.fixes}

    def widened(fix: Fix) -> Fix:
        more = others.get(fix.title)
        if isinstance(fix.action, Delete) and isinstance(more, Delete):
            return Fix(fix.title, replace(fix.action, places=fix.action.places + more.places))
        return fix

    related = dict.fromkeys((*first.related, other.place, *other.related))
    return replace(first, related=tuple(related), fixes=tuple(map(widened, first.fixes)))
