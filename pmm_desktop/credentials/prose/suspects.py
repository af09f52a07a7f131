"""Find anything that might be a credential, erring towards too many, for texts where over-masking is harmless."""

import re
from collections.abc import Iterator

from pmm_desktop.credentials.prose.candidates import candidates_in
from pmm_desktop.credentials.prose.labels import LABEL, LOGIN_WORDS, CredentialKind
from pmm_desktop.credentials.prose.plausibility import with_following_words
from pmm_desktop.credentials.prose.values import Candidate, Evidence

_SPOKEN_OF = re.compile("|".join([LABEL, *LOGIN_WORDS]), re.IGNORECASE)
_NO_PLAIN_WORD = re.compile(r"[\d_!@#$%]")


def suspects_in(text: str) -> Iterator[Candidate]:
    for candidate in filter(_is_suspect, candidates_in(text)):
        yield (with_following_words(candidate) if _may_be_several_words(candidate) else None) or candidate


def speaks_of_a_credential(text: str) -> bool:
    return bool(_SPOKEN_OF.search(text))


def _is_suspect(candidate: Candidate) -> bool:
    label = candidate.label.lower()
    if candidate.kind is CredentialKind.PIN:
        return candidate.value[0].isdigit() or candidate.evidence is Evidence.STATED
    if candidate.evidence is Evidence.NEARBY and label not in ("bearer", ""):
        is_phrase = candidate.kind is CredentialKind.PASSPHRASE and len(candidate.rest.split()) >= 3
        is_marked = candidate.is_quoted or bool(_NO_PLAIN_WORD.search(candidate.value))
        return is_phrase or (is_marked and label not in ("key", "pass") and len(candidate.value) > 4)
    return True


def _may_be_several_words(candidate: Candidate) -> bool:
    if candidate.kind is CredentialKind.PASSPHRASE:
        return True
    phrase = with_following_words(candidate)
    is_plain = candidate.value.isalpha() or candidate.value.startswith("[")
    return bool(phrase and is_plain and len(phrase.value.split()) >= 3)
