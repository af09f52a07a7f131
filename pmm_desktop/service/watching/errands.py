"""The background watcher's two jobs, run in a worker process: save a vault's new state, and check it for alerts."""

from pmm_desktop.files.folders import Upkeep
from pmm_desktop.findings.alerting import begin_alerts, next_alert
from pmm_desktop.problems import Stage, finish
from pmm_desktop.storage.alert_log import Alert
from pmm_desktop.vault.masking import masked
from pmm_desktop.vault.vault import Vault


def keep_up(vault: Vault) -> Upkeep:
    """Take a snapshot and read new transcripts, if the user allows. Return the folders to watch, and any problems.

    It also starts the vault's alert log if there is none. It is quick, since it reads no history.
    """
    vault.need(Stage.FILES)
    finish(vault.loader.try_snapshot())
    begin_alerts(vault)
    return Upkeep(vault.layout.name, vault.watched_folders(), [*vault.failures.values(), *vault.transcripts.problems])


def judge(vault: Vault) -> Alert | None:
    """Check the vault for a new alert, and return it with credentials masked, or None."""
    alert = next_alert(vault)
    return alert and masked(vault, alert)
