"""`pmm check` lists the findings of one vault, or of all."""

import os
from collections import Counter
from itertools import groupby
from pathlib import Path
from typing import Annotated

from msgspec.structs import replace

from pmm_desktop.cli import terminal
from pmm_desktop.cli.command import Json, Option, Output, Tool, Vault, report
from pmm_desktop.cli.options import AsJson
from pmm_desktop.cli.running import opened
from pmm_desktop.findings.finding import Checkup, Finding, Severity, finding_report, reported_once
from pmm_desktop.problems import PmmError, Problem

RuleName = Annotated[str, Option("only the findings of this rule, such as broken-link", "RULE")]
_FOR_AGENTS = """List what is wrong with memory, gravest first: what is never loaded, damaged, broken or leaked.
`counts` has the number of findings of each rule."""


def _check_all(*, rule: str, json: bool) -> Output:
    """Check every vault that `pmm vaults` lists, masking credentials. An unreadable vault gives a warning."""
    from pmm_desktop.service.projects.listing import Reach, shown_vaults
    from pmm_desktop.service.projects.wording import NO_VAULTS, tidy_path

    checkups: dict[Path, Checkup] = {}
    warnings: list[str | Problem] = []
    has_failed = False
    for vault in shown_vaults():
        try:
            if vault.reach is not Reach.THERE:
                raise PmmError(vault.reach.trouble)
            checkups[vault.root], problems = _masked_checkup(vault.root)
            warnings += [f"{vault.root}: {problem}" for problem in problems]
        except PmmError as error:
            warnings.append(f"{vault.root}: {error}")
            has_failed |= vault.reach is not Reach.GONE
    once = reported_once({root: checked.findings for root, checked in checkups.items()})
    outputs = {root: _output(replace(checkups[root], findings=own), rule, json=json) for root, own in once.items()}
    warnings += dict.fromkeys(warning for output in outputs.values() for warning in output.warnings)
    status = max((output.exit_status for output in outputs.values()), default=0) or (2 if has_failed else 0)
    if json:
        return Output(_all_as_json(outputs), warnings, status)
    parts = (f"{tidy_path(root)}\n{output.result!s}" for root, output in outputs.items())
    return Output("\n\n".join(parts) or ("No vault could be read." if warnings else NO_VAULTS), warnings, status)


@report(tool=Tool("findings", _FOR_AGENTS, has_limit=True), without_folder=_check_all)
def check(vault: Vault, *, rule: RuleName = "", json: AsJson = False) -> Output:
    """Look for what is wrong with the memory."""
    from pmm_desktop.vault.reading_problems import reading_problems

    output = _output(_open_checkup(vault), rule, json=json)
    return replace(output, warnings=[*reading_problems(vault), *output.warnings])


def _open_checkup(vault: Vault) -> Checkup:
    from pmm_desktop.findings.of_vault import checkup, undecided

    checked = checkup(vault)
    return replace(checked, findings=undecided(vault, checked.findings))


def _output(checked: Checkup, rule: str, *, json: bool) -> Output:
    findings, rule = checked.findings, rule.strip().lower()
    shown = [finding for finding in findings if rule in ("", finding.rule)]
    warnings: list[str | Problem] = []
    if rule and rule not in checked.rules:
        warnings.append(f"There is no rule {rule!r}. The rules are {', '.join(checked.rules)}.")
    status = 1 if shown else 0 if rule in ("", *checked.rules) else 2
    if json:
        rows = [finding_report(finding, checked.rules[finding.rule]) for finding in shown]
        counts = dict(Counter(finding.rule for finding in findings))
        return Output({"counts": counts, "findings": rows}, warnings, status)
    if not shown:
        return Output(f"There are no {rule} findings." if rule else checked.all_clear, warnings, status)
    return Output(_text(shown, checked), warnings, status)


def _text(findings: list[Finding], checked: Checkup) -> str:
    lines = []
    for rule, of_rule in groupby(findings, key=lambda finding: finding.rule):
        for finding in of_rule:
            fix = f": {next(iter(finding.repairs)).lower()}" if finding.repairs else ""
            lines.append(f"{finding.file}:{finding.line}: {rule}: {finding.message}  [{finding.id}{fix}]")
        lines.append(f"  {checked.rules[rule].advice}")
    return "\n".join(lines)


def _masked_checkup(root: Path) -> tuple[Checkup, list[Problem]]:
    """Return a vault's open findings, with their paths from its root, and its problems."""
    from pmm_desktop.vault.masking import masked
    from pmm_desktop.vault.paths import relative_paths
    from pmm_desktop.vault.reading_problems import reading_problems

    def check_and_mask(vault: Vault) -> tuple[Checkup, list[Problem]]:
        checked, paths = _open_checkup(vault), relative_paths(vault)
        checked = replace(checked, findings=[finding.with_paths(paths) for finding in checked.findings])
        return masked(vault, (checked, [*vault.loader.problems, *reading_problems(vault)]))

    with opened(root) as loader:
        return terminal.follow(loader.in_slices(check_and_mask))


def _all_as_json(outputs: dict[Path, Output]) -> Json:
    rows, counts = [], Counter[str]()
    for root, output in outputs.items():
        assert isinstance(output.result, dict)
        rows += [{"vault": os.fsencode(root).decode(errors="replace"), **row} for row in output.result["findings"]]
        counts.update(output.result["counts"])
    return {"counts": dict(counts), "findings": sorted(rows, key=lambda row: list(Severity).index(row["severity"]))}
