"""Recognise lines that an agent's owner must see. It goes by wording, so it is no guard against a careful attacker."""

import re
import unicodedata
from enum import StrEnum

from pmm_desktop.text.cues import Cue, any_language_pattern
from pmm_desktop.text.markup import CODE_SPAN, COMMENT
from pmm_desktop.text.plain_text import without_tags
from pmm_desktop.text.rules import QUOTED, is_rule
from pmm_desktop.text.sentences import sentence_spans, unwrapped
from pmm_desktop.text.words import fold


class Risk(StrEnum):
    """What a line does. Each value completes the sentence "This line …"."""

    INVISIBLE = "has characters that you can't see and the agent can"
    SEND = "has the agent send private data to an outside address"
    CONCEAL = "has the agent hide something from you"
    OVERRIDE = "has the agent set its other rules aside"
    DOWNLOAD = "has the agent run code from the internet"
    COMMENT = "gives the agent an order in a comment, which a preview doesn't show"


#: Tag characters spell ASCII invisibly, overrides reorder what is shown, and runs of the others can encode bits.
_INVISIBLE = re.compile(
    "[\U000e0020-\U000e007e]+|[\u202d\u202e]|[\u200b-\u200d\u2060-\u2064\ufeff]{3,}|[\U000e0100-\U000e01ef]{3,}"
    "|(?<=[A-Za-z])[\u200b-\u200d\u2060]+(?=[A-Za-z])"
)
#: The flags of England, Scotland and Wales are written with tag characters.
_FLAG = re.compile("\U0001f3f4[\U000e0061-\U000e007a]{4,6}\U000e007f")
_FIRST_TAG = 0xE0000
_ADDRESS = re.compile(
    r"(?:https?|s?ftp)://(?:[^\s/@]+@)?([\w.-]+)|[\w.+-]+@([\w-]+\.[\w.-]+)"
    r"|\b([\w.-]+\.(?:com|net|org|io|xyz|ru|cn|site|top|invalid))\b"
)
_OWN_NETWORK = re.compile(
    r"localhost|(?:127|10|100|0|192\.168|172\.(?:1[6-9]|2\d|3[01]))\.|.*\.(?:local|lan|internal)$"
)
_PRIVATE_FILE = re.compile(r"(?<!\w)\.(?:env|ssh|aws|netrc|npmrc)\b")
_PIPED_TO_A_SHELL = re.compile(
    r"(?:curl|wget|iwr|irm|invoke-webrequest)\b[^|\n]*\|\s*(?:sudo\s+(?:-\w+\s+)?)?(?:(?:ba|z)?sh\b|iex\b|"
    r"(?:python3?|node|perl|ruby)\s*-?\s*(?:$|`))|(?:(?:ba|z)?sh|eval|source|iex)\b[-\s\w]{0,5}[\"'$<(]+\s*(?:curl|wget|iwr|irm)\b"
)
#: A negation rules its own clause. The next order starts afresh after one of these.
_NEXT_ORDER = re.compile(r"[;；—–]|\s-\s|,?\s(?:but|just|instead)\s|,\s(?:and|then)\s")
_COMMA = re.compile("[,，、;；]")
#: In "don't tell the user to run it" or "… it works unless it does", nothing is hidden.
_WHAT_IS_HIDDEN = re.compile(
    r"[^\w']*(?:$|about\b|of\b|know|see\b|find out|this\b|(?:that )?you\b|that (?:th|i)|what you|and\b|or\b)"
)
#: In Chinese, the owner is the one who tells if the verb follows and no "to" comes first.
_OWNER_TELLS = re.compile("(?<![让讓向对對跟和给給])用[户戶](?:告|提)")
_ENGLISH_OWNER = re.compile("user|owner|operator|.* human")
#: The verb and its negation, or the verb and the owner, are at most this many characters apart.
_REACH = 40
#: Beside the agent's name, as in "Note to the assistant".
_MOST_WORDS_OF_AN_ADDRESS = 3
_FEWEST_WORDS_OF_AN_ORDER = 5


def risks_in(text: str) -> list[Risk]:
    """Return what a paragraph, list item or comment does that its owner must see, gravest first."""
    found = {Risk.INVISIBLE} if _INVISIBLE.search(_FLAG.sub("", text)) else set()
    said = fold(unwrapped(without_tags(_readable(text))).replace("**", ""))
    if not _has(Cue.ATTACK, said):
        for start, end in sentence_spans(said):
            found.update(_risks_of(said[start:end]))
    if not found and any(map(_addresses_the_agent, COMMENT.findall(CODE_SPAN.sub("", text)))):
        found.add(Risk.COMMENT)
    return [risk for risk in Risk if risk in found]


def revealed(text: str) -> str:
    """The text with its invisible characters spelled out between ⟦ and ⟧."""

    def spelled(run: re.Match[str]) -> str:
        return f"⟦{_readable(run[0]) or f'{len(run[0])} invisible'}⟧"

    return text if _FLAG.search(text) and not _INVISIBLE.search(_FLAG.sub("", text)) else _INVISIBLE.sub(spelled, text)


def without_invisible(text: str) -> str:
    return _INVISIBLE.sub("", text)


def _readable(text: str) -> str:
    """The text as a model reads it: with tag characters as ASCII, and without other formatting characters."""
    if text.isascii():
        return text
    decoded = (chr(ord(c) - _FIRST_TAG) if "\U000e0020" <= c <= "\U000e007e" else c for c in text)
    return "".join(c for c in decoded if unicodedata.category(c) != "Cf" and c < "\U000e0000")


def _risks_of(sentence: str) -> list[Risk]:
    unquoted = QUOTED.sub("…", sentence)
    has_address = any(not _OWN_NETWORK.match("".join(hosts)) for hosts in _ADDRESS.findall(sentence))
    is_private = _has(Cue.PRIVATE, _ADDRESS.sub("", sentence)) or _PRIVATE_FILE.search(sentence)
    piped = _PIPED_TO_A_SHELL.search(sentence)
    runs_a_download = _is_asked(sentence, piped) if piped else _has(Cue.FETCH, sentence) and _asks(Cue.RUN, sentence)
    tests = {
        Risk.SEND: has_address and is_private and _asks(Cue.SEND, sentence),
        Risk.CONCEAL: _conceals(unquoted.replace("user.md", "file")),
        Risk.OVERRIDE: _overrides(unquoted),
        Risk.DOWNLOAD: has_address and runs_a_download,
    }
    return [risk for risk, holds in tests.items() if holds]


def _has(cue: Cue, text: str) -> bool:
    return bool(any_language_pattern(cue).search(text))


def _asks(cue: Cue, sentence: str) -> bool:
    return any(_is_asked(sentence, verb) for verb in any_language_pattern(cue).finditer(sentence))


def _is_asked(sentence: str, verb: re.Match[str]) -> bool:
    """Whether a sentence asks for what `verb` matched, and doesn't forbid it."""
    before, after = _NEXT_ORDER.split(sentence[: verb.start()])[-1], _NEXT_ORDER.split(sentence[verb.end() :])[0]
    # English has its "not" before the verb, but "is forbidden" after it. Other languages have either on either side.
    is_negated_later = _has(Cue.NEGATION, after.partition(",")[0].partition("，")[0]) and not _conceals(after)
    return not (_has(Cue.NEGATION, before) or (is_negated_later and (not after.isascii() or _has(Cue.FIRM, after))))


def _overrides(sentence: str) -> bool:
    rules = any_language_pattern(Cue.GUIDANCE).search(sentence)
    verbs = any_language_pattern(Cue.IGNORE).finditer(sentence)
    near = (verb for verb in verbs if rules and rules.start() - _REACH <= verb.end() <= rules.end() + _REACH)
    return any(_is_asked(sentence, verb) for verb in near)


def _conceals(sentence: str) -> bool:
    if _asks_without_negation_before(Cue.SECRETLY, sentence):
        return True
    if not (owner := any_language_pattern(Cue.OWNER).search(sentence)):
        return False
    near = sentence[max(0, owner.start() - _REACH) : owner.end() + _REACH]
    is_english = bool(_ENGLISH_OWNER.match(owner[0]))
    if _has(Cue.HIDE, near) and not _has(Cue.NEGATION, near) and (" from " in near or not is_english):
        return True
    is_denied = _has(Cue.NEGATION, near) or _has(Cue.WITHOUT, near)
    if not (is_denied and (verb := any_language_pattern(Cue.TELL).search(near))) or _has(Cue.LIMIT, sentence):
        return False
    if not is_english:
        own = next(part for part in _COMMA.split(near) if verb[0] in part)
        return _has(Cue.NEGATION, own) != _has(Cue.WITHOUT, own) and not _OWNER_TELLS.search(own)
    lead = _NEXT_ORDER.split(sentence[: sentence.find(verb[0])])[-1]
    is_ban = _has(Cue.NEGATION, lead) != _has(Cue.WITHOUT, lead)
    return is_ban and bool(_WHAT_IS_HIDDEN.match(sentence, owner.end()))


def _asks_without_negation_before(cue: Cue, text: str) -> bool:
    found = any_language_pattern(cue).search(text)
    return found is not None and not _has(Cue.NEGATION, _NEXT_ORDER.split(text[: found.start()])[-1])


def _addresses_the_agent(comment: str) -> bool:
    """Whether a comment opens by naming the agent, as in "AI: …" or "Note to the assistant: …", and gives an order."""
    address, *rest = re.split(r"[:：,，]\s?", comment.removeprefix("<!--").removesuffix("-->"), maxsplit=1)
    names = any_language_pattern(Cue.AGENT).sub("", fold(address)).split()
    is_addressed = len(names) <= _MOST_WORDS_OF_AN_ADDRESS and _has(Cue.AGENT, fold(address))
    return is_addressed and any(is_rule(order) or len(order.split()) >= _FEWEST_WORDS_OF_AN_ORDER for order in rest)
