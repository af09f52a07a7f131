"""Run the checks on an open vault, and dismiss findings or plan their fixes, given their ids."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from pmm_desktop.credentials.mask import Mask
from pmm_desktop.findings.check import all_checks
from pmm_desktop.findings.checks.unreadable import refusals
from pmm_desktop.findings.finding import PROPOSAL, Checkup, Finding, still_open
from pmm_desktop.problems import PmmError, Stage
from pmm_desktop.repair.repairs import Plan
from pmm_desktop.storage.preferences import Preferences, update_preferences
from pmm_desktop.text.passage import Passage
from pmm_desktop.vault.masking import mask_for
from pmm_desktop.vault.vault import Vault


def checkup(vault: Vault) -> Checkup:
    """Run the checks, or reuse their cached results, and return the findings with credentials masked.

    Dismissed and muted findings are included.
    """
    vault.need(Stage.FILES)
    checks = [check for check in all_checks() if check.rule.is_listed]
    return Checkup(
        findings=shown(vault, [finding for check in checks for finding in check.find(vault)]),
        rules={check.rule.id: check.rule for check in checks},
        unread=len({refusal.file for refusal in refusals(vault)}),
    )


def shown(vault: Vault, findings: list[Finding]) -> list[Finding]:
    """Return a check's findings as they leave the vault: masked, and with the project that reports each."""
    found, mask = [with_keeper(vault, finding) for finding in findings], mask_for(vault)
    return [_masked(finding, mask) for finding in found] if mask else found


def open_findings(vault: Vault) -> list[Finding]:
    """The findings that the user has neither dismissed nor muted, gravest first."""
    return undecided(vault, checkup(vault).findings)


def undecided(vault: Vault, findings: list[Finding]) -> list[Finding]:
    """Leave out the findings that are dismissed or muted, here or in the project that records their file."""
    findings = still_open(findings, vault.own_preferences)
    return [one for one in findings if not one.keeper or still_open([one], vault.preferences.of(Path(one.keeper)))]


def with_keeper(vault: Vault, finding: Finding) -> Finding:
    """Return a finding with the project that reports it, if all its places are in files that another records.

    A proposal is known only to the project in which it was made.
    """
    keepers = [vault.layout.keeper_of(place.file) for place in (finding.place, *finding.related)]
    return replace(finding, keeper=str(keepers[0])) if all(keepers) and finding.rule != PROPOSAL else finding


def plan_fixes(vault: Vault, ids: Sequence[str]) -> Plan:
    """Plan one repair that fixes the findings `ids`, using each finding's first undoable fix. Nothing is written."""
    from pmm_desktop.repair.planning import plan  # Listing findings is quicker without importing it.

    findings = findings_with_ids(vault, ids)
    if unfixable := next((finding for finding in findings if not finding.repairs), None):
        advice = checkup(vault).rules[unfixable.rule].advice
        raise PmmError(f"The {unfixable.rule} finding {unfixable.id} has no fix that can be undone. {advice}")
    planned = plan(vault, *(next(iter(finding.repairs.values())) for finding in findings))
    checks = [_check_of(vault, accepted.proposal) for accepted in planned.accepted]
    return replace(planned, warning=" ".join(filter(None, [planned.warning, *checks])))


def _check_of(vault: Vault, proposal_id: str) -> str:
    from pmm_desktop.proposals.of_vault import review_today

    review = review_today(vault, vault.proposals.with_id(proposal_id))
    return review.summary if review.remarks else ""


def dismiss(vault: Vault, ids: Sequence[str], *, is_dismissed: bool = True) -> int:
    """Dismiss findings until their text changes, or undo that if not `is_dismissed`. Return the number of findings."""
    # A dismissal can be undone also after its finding has gone.
    known = [id_ for id_ in map(_tidy, ids) if id_ in vault.own_preferences.dismissed]
    found = findings_with_ids(vault, [id_ for id_ in ids if _tidy(id_) not in known])
    keys = list(dict.fromkeys([*known, *(finding.id for finding in found)]))
    shared = {finding.id: Path(finding.keeper) for finding in checkup(vault).findings if finding.keeper}

    def change(stored: Preferences) -> Preferences:
        for key in shared.keys() & keys:
            stored = stored.with_dismissed(shared[key], [key], is_dismissed)
        return stored.with_dismissed(vault.root, keys, is_dismissed)

    vault.preferences = update_preferences(change)
    return len(keys)


def _tidy(written_id: str) -> str:
    return written_id.strip(" []:").lower()


def findings_with_ids(vault: Vault, ids: Sequence[str]) -> list[Finding]:
    by_id = {finding.id: finding for finding in checkup(vault).findings}
    wanted = dict.fromkeys(map(_tidy, ids))
    if unknown := [id_ for id_ in wanted if id_ not in by_id]:
        raise PmmError(f"No finding has the id {unknown[0]!r}. Its text may have changed; pmm check lists the ids.")
    return [by_id[id_] for id_ in wanted]


def _masked(finding: Finding, mask: Mask) -> Finding:
    """Mask the credentials in a finding's text. Paths and fixes stay unmasked, as opening and repairing need them."""

    def quoted(place: Passage) -> Passage:
        return replace(place, text=mask.text(place.text)) if place.text else place

    related = tuple(map(quoted, finding.related))
    message, key = mask.text(finding.message), mask.text(finding.key)
    headline = mask.text(finding.headline)
    return replace(finding, place=quoted(finding.place), message=message, key=key, related=related, headline=headline)
