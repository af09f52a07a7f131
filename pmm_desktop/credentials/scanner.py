"""The credentials in a text, by Kingfisher's rules. Only its offline scanner is used: no key is ever tried."""

import os
import re
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct

from pmm_desktop.storage.folders import cache_folder

if TYPE_CHECKING:
    from kingfisher_sdk import Scanner

_OWN_RULES = Path(__file__).with_name("rules.yml")
#: Rules expect a key to end as it does in code, and not with emphasis, a bracket or the end of a sentence.
_PROSE = re.compile(r"[*`|),，。、；）」]|\.(?!\S)")
_PLACEHOLDER = re.compile(r"your|xxx|example|sample|dummy|placeholder|redacted|change.?me|[<${]|\.\.\.", re.IGNORECASE)
#: In any part of a value: a word that no machine made up, a cut, or a name in a program's settings.
_STAND_IN = re.compile(
    r"xxx|your|password|example|-here|\.\.\.|^(?:secrets|env|process|config|settings)\.", re.IGNORECASE
)
_RUN = re.compile(r"[0-9]+|[A-Z]?[a-z]+|[A-Z]+")
#: Words, dates and names that are joined by dashes have runs of one kind of character at least this long, on average.
_LONGEST_RANDOM_RUN = 4
#: These go by what stands around a value, so the value itself must look made up by a machine.
_BY_CONTEXT = ("prose.labelled", "prose.secret", "curl-", "generic-")


class Secret(Struct, frozen=True, array_like=True, gc=False):
    value: str
    #: The rule that found it, in words: "github pat".
    kind: str


def secrets_in(texts: list[str]) -> list[list[Secret]]:
    """For each text. A job for `in_helper`: the rules take half a second to load, and 50 MB."""
    return list(map(_scan, texts))


def _scan(text: str) -> list[Secret]:
    found = _scanner().scan(_PROSE.sub(" ", text).replace("：", ":"))
    kinds: dict[str, str] = {}
    # A rule for one provider says more than one for prose.
    for finding in sorted(found, key=lambda finding: finding.rule_id.startswith("prose.")):
        # A part that is not reported may be an account's name, or the very secret of a pair.
        is_secret = finding.visible or "secret" in finding.rule_id.rpartition(".")[2].rpartition("/")[2]
        if is_secret and finding.secret in text and _is_real(finding.secret, finding.rule_id):
            kinds.setdefault(finding.secret, re.split(r"[./]", finding.rule_id)[-1].replace("-", " "))
    return [Secret(value, kind) for value, kind in kinds.items()]


def _is_real(value: str, rule: str) -> bool:
    runs = _RUN.findall(value)
    has_digits = any(run.isdigit() for run in runs) and not value.isdigit()
    if rule == "prose.password":
        return has_digits and not _PLACEHOLDER.search(value) and not _STAND_IN.search(value)
    if any(part in rule for part in _BY_CONTEXT):
        is_random = sum(map(len, runs)) < _LONGEST_RANDOM_RUN * len(runs)
        return has_digits and is_random and not _PLACEHOLDER.match(value) and not _STAND_IN.search(value)
    return True


@cache
def _scanner() -> "Scanner":
    from kingfisher_sdk import Rules, Scanner

    compiled = os.environ.get("KF_RULE_CACHE_DIR") or cache_folder() / "credential-rules"
    return Scanner(Rules([_OWN_RULES], cache_dir=compiled), base64=False)
