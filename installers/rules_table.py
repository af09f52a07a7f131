"""Write the table of rules in docs/inbox.md from the checks' own declarations: `python -m installers.rules_table`."""

import re
from pathlib import Path

from pmm_desktop.findings.check import all_checks

MANUAL = Path(__file__).parents[1] / "docs" / "inbox.md"
_HEAD = "| Rule | Severity | Finds |\n|---|---|---|\n"


def with_table(manual: str) -> str:
    rules = (check.rule for check in all_checks() if check.rule.is_listed)
    rows = "".join(f"| `{rule.id}` | {rule.severity} | {rule.manual} |\n" for rule in rules)
    return re.sub(rf"{re.escape(_HEAD)}(\|.*\n)*", lambda _: _HEAD + rows, manual)


if __name__ == "__main__":
    MANUAL.write_text(with_table(MANUAL.read_text("utf-8")), "utf-8", newline="\n")
