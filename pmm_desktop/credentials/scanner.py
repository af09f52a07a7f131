"""Find credentials in text: passwords by the app's own rules, and API keys also by the Kingfisher library's rules.

No key is ever tried online.
"""

import os
import re
import zlib
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from pmm_desktop import __version__
from pmm_desktop.agents import BY_ID
from pmm_desktop.credentials.secret import Secret, word_before
from pmm_desktop.out_of_memory import require_memory
from pmm_desktop.storage.folders import cache_folder

if TYPE_CHECKING:
    from kingfisher_sdk import Scanner

#: Kingfisher expects a key to end as it does in code, and not with emphasis, a bracket or the end of a sentence.
_PROSE = re.compile(r"[*`|),，。、；）」]|\.(?!\S)")
#: These rules match by the text around a value, so the value itself must also look randomly generated.
_BY_CONTEXT = ("curl-", "generic-")
#: Compiling the rules takes up to this much memory, and the library aborts if it runs out.
_BYTES_FOR_THE_RULES = 200 * 2**20


def secrets_in(texts: list[str]) -> list[list[Secret]]:
    """Return the secrets in each text. Run it in a helper process: the rules take 0.5 seconds and 50 MB to load."""
    return list(map(_scan, texts))


@cache
def rules_version() -> str:
    """Return a string that changes whenever the credential scanning rules do.

    It includes the app's version, since the packaged app has no source files to hash.
    """
    package, kingfisher = Path(__file__).parents[1], find_spec("kingfisher_sdk")
    assert kingfisher
    assert kingfisher.origin
    patterns = "credentials/*.py", "credentials/prose/*.py", "vault/credential_*.py"
    sources = sorted(path for pattern in patterns for path in package.glob(pattern))
    releases = sorted(path.name for path in Path(kingfisher.origin).parents[1].glob("kingfisher*.dist-info"))
    return " ".join([__version__, *releases, f"{zlib.crc32(b''.join(map(Path.read_bytes, sources))):x}"])


def _scan(text: str) -> list[Secret]:
    in_prose = list(_by_prose_rules(text))
    # A rule for one provider names a key better. But of `user:password`, only the password is secret.
    by_provider = [
        secret
        for secret in _by_kingfisher(text)
        if not any(f":{other.value}" in secret.value for other in in_prose if other.kind == "password")
    ]
    found: dict[tuple[str, str | None], Secret] = {}
    for secret in (*by_provider, *in_prose):
        found.setdefault((secret.value, secret.lead), secret)
    values = {secret.value for secret in found.values()}
    return [secret for secret in found.values() if not _is_only_a_part(secret.value, values, text)]


def _is_only_a_part(value: str, values: set[str], text: str) -> bool:
    return any(value in other != value and text.count(value) <= text.count(other) for other in values)


def _by_prose_rules(text: str) -> Iterator[Secret]:
    # Its patterns are slow to compile, and most runs scan nothing.
    from pmm_desktop.credentials.prose.plausibility import credentials_in, is_ordinary

    for found in credentials_in(text):
        is_word = is_ordinary(found.value, found.label) or _is_a_name(found.value, text)
        yield Secret(found.value, found.kind.value, word_before(text, found.start) if is_word else None)


def _is_a_name(value: str, text: str) -> bool:
    named = rf"(?:user|name|db|database|host)\W{{1,6}}{re.escape(value)}\b"
    return value.isalpha() and (value.lower() in BY_ID or bool(re.search(named, text, re.IGNORECASE)))


def _by_kingfisher(text: str) -> Iterator[Secret]:
    from pmm_desktop.credentials.prose.plausibility import is_random_key

    for finding in _scanner().scan(_PROSE.sub(" ", text).replace("：", ":")):
        # A part that is not reported may be an account's name, or the very secret of a pair.
        is_secret = finding.visible or "secret" in finding.rule_id.rpartition(".")[2].rpartition("/")[2]
        is_by_context = any(part in finding.rule_id for part in _BY_CONTEXT)
        is_real = finding.secret in text and "EXAMPLE" not in finding.secret  # As in Amazon's manuals.
        if is_secret and is_real and (not is_by_context or is_random_key(finding.secret)):
            yield Secret(finding.secret, re.split(r"[./]", finding.rule_id)[-1].replace("-", " "))


@cache
def _scanner() -> "Scanner":
    from kingfisher_sdk import Rules, Scanner

    require_memory(_BYTES_FOR_THE_RULES)
    compiled = os.environ.get("KF_RULE_CACHE_DIR") or cache_folder() / "credential-rules"
    return Scanner(Rules(cache_dir=compiled), base64=False)
