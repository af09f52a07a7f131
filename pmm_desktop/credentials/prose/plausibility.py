"""Judge whether a value is a credential, and not a placeholder, a path, a piece of code or an ordinary word."""

import re
from base64 import b64decode
from collections.abc import Iterator

from msgspec.structs import replace

from pmm_desktop.credentials.prose.candidates import candidates_in
from pmm_desktop.credentials.prose.labels import SHORT_PASSWORD_LABELS, CredentialKind, language_of
from pmm_desktop.credentials.prose.values import Candidate, Evidence
from pmm_desktop.text.language import ENGLISH, Language
from pmm_desktop.text.words import CJK_CHARACTER, fold

_SHORTEST_PASSWORD = 6
_LONGEST_PASSWORD = 128
_SHORTEST_KEY = 20
#: A random value of this length is taken for a password even where the text calls it an example.
_SHORTEST_TRUE_RANDOM = 10
#: Words, dates and names that are joined by dashes have runs of one kind of character at least this long, on average.
_LONGEST_RANDOM_RUN = 4
#: On the Zipf scale. A commoner word after "password:" is taken for a remark, such as "same" or "below".
_COMMONEST_PASSWORD = 4.45
#: The same for a word after "the password is", where a remark is likelier.
_COMMONEST_IN_A_SENTENCE = 3.0
#: Words as common as "the" and "in" make a sentence of what would be a passphrase.
_COMMONEST_IN_A_PASSPHRASE = 6.0
_FEWEST_WORDS_IN_A_PASSPHRASE = 3
#: Notes in these languages often use an English label.
_WITH_ENGLISH_LABELS = ("de", "es", "fr", "it", "nl", "pt", "id")

_PLACEHOLDER = re.compile(
    r"your|xxx|example|sample|dummy|placeholder|redacted|removed|masked|forgotten|change.?(?:me|this)|replace|fake|ваш|твой|сюда|你的|您的"
    r"|[_-]here|\.\.\.|…|\*\*\*|•••|\$[{(][A-Za-z_]{2}| --?[a-z]"
    r"|\{\{|^!?\[\[|^<.*>$|^\[.*\]$|^\{.*\}$|^%.*%$|^[<\[{(][a-z_ -]*$",
    re.IGNORECASE,
)
_VARIABLE = re.compile(r"\$(?:[A-Z_][A-Z\d_]*|[a-z_]+|[a-z]+(?:[A-Z][a-z]+)+|env:\w+|\d)$|[A-Z]+\d?(?:_[A-Z]+\d?)+$")
_CODE_OR_PATH = re.compile(
    r"(?:~|\.{1,2})?/[\w.-]+(?:/|$)|[A-Za-z]:\\|\w+://|@?(?:[a-z]+\d*\.)?[A-Za-z_.]{3,}[(\[<](?:[\"'$)]|[A-Za-z_.]*$|[\w.]*[)\]>]$)"
    r"|[A-Za-z_]+(?:[?!]?\.[A-Za-z_]+)+!?$|[\w./-]+\.(?:md|txt|json|ya?ml|toml|env|py|[jt]sx?|sh|conf|pem|key|gpg)\b"
    r"|\.?[a-z_-]+(?:/[a-z_.-]+)+/?$|[\w.:+-]+@[\w-]+\.[a-z.]{2,}$|--?[a-z-]+$|[A-Za-z_]{3,}=(?!=*$)|\$2[aby]\$|\$argon"
)
#: A date, a version, an address, a range, a price, or an amount with its unit.
_FIGURE = re.compile(
    r"[v~≥<>+-]?\d+(?:[.:/,–-]\d+)+\w?[+%]?$|[$€£]\d[\d.,]*[kKM]?(?:/\w+)?$|\d{1,5}[+-]?(?:[a-z]{1,2}|chars?|digits?|bits?|days?)$"
)
#: Matches the passwords of examples and tests, such as "password123", and the defaults that everyone knows.
_STAND_IN = re.compile(
    r"(?:pass(?:word|wd|phrase)?|pwd?|secret|secure|strong|super|test(?:ing)?|wrong|invalid|new|old|my|some|the|user"
    r"|token|plain|text|hashed|foo|bar|db|app|dev|123(?:456?)?|[\W_])+$|(?:admin|postgres|root|guest|minio|mysql|redis|master|key)+$",
    re.IGNORECASE,
)
#: "MyNewP@ssw0rd1!": the word itself, among other words and no more than a few digits.
_BUILT_ON_THE_WORD = re.compile(r"[A-Za-z_-]*(?i:p[a@]ss(?:w[o0]rd|wd))[A-Za-z_-]*(?:\d?|123\d*)[!@#$]*$")
#: Words that say what a password is like or where it is kept.
_REMARK = re.compile(
    r"(?:1password|bitwarden|keepass\w*|lastpass|vault\w*|key(?:chain|ring|store)|[bs]crypt|argon2\w*|pbkdf2\S*"
    r"|(?:sha|aes|md|rsa|utf|wpa|base|oauth|scram-sha)-?\d+\S*|string|varchar\S*|boolean|undefined|null|false|optional"
    r"|mandatory|unknown|unset|empty|blank|hidden|default|random|minimum|characters?|letters?|digits?|hash|environment"
    r"|incorrect|invalid|secrets?|config\w*|prompt|manual|reset|\w+(?:ed|ly|tion|less)"
    r"|\w+-(?:encoded|encrypted|hashed|protected|based)"
    # "Unknown", "forgotten", "changed", "required" and "saved" in other languages.
    r"|unbekannt|vergessen|(?:un|ge)\w*ändert|erforderlich|gespeichert|inconnue?|oublié|modifié|requis|enregistré"
    r"|(?:desconocid|olvidad|cambiad|requerid|guardad|desconhecid|esquecid|alterad|sconosciut|dimenticat)[ao]"
    r"|onbekend|vergeten|gewijzigd|nieznane|неизвестен|забыт|измен[её]н|требуется|сохран[её]н)$",
    re.IGNORECASE,
)
_RUN = re.compile(r"[0-9]+|[A-Z]?[a-z]+|[A-Z]+")
_KEY = re.compile(r"[A-Za-z0-9][A-Za-z0-9_+/.:=~-]+")
_NAME_IN_SETTINGS = re.compile(r"(?:secrets|env|process|config|settings)\.|.*password", re.IGNORECASE)
#: A dotted name with a version, and the address of a coin or a wallet, which is also called a token.
_PUBLIC_NAME = re.compile(r"[a-z]+(?:[.:_-][a-z]+)+\d*$|0x[0-9a-fA-F]{40}$|[1-9A-HJ-NP-Za-km-z]{43,44}$")
#: A key's fingerprint is public.
_FINGERPRINT = re.compile(r"(?:fingerprint|thumbprint|checksum)\W*$|\b(?:sha-?\d+|md5):$", re.IGNORECASE)
#: A person may choose such a secret, so it may be as short as a password.
_CHOSEN_SECRET = re.compile(r"(?:(?:client|app|api|shared|webhook|jwt)[ _-]?secret|secret[ _-]?key)\W*$", re.IGNORECASE)
#: After `pwd`, which also means the working directory.
_RELATIVE_PATH = re.compile(r"[A-Za-z._-]+\d*(?:/[A-Za-z._-]+\d*)+/?$")
#: India's postal code is called a PIN too. It has six digits, and follows an address or the name of a place.
_POSTAL_PIN = re.compile(
    r"(?:(?i:\b(?:address|postal|india|road|street|nagar|district)\b).*\D|[A-Z][a-z]+, (?i:pin ?code)\W*)[1-8]\d{5}$"
)
_AFTER_AN_ADMINISTRATOR = re.compile(r"\badmin\W* / \W*$")
_LOCKED_THING = re.compile(r"card|visa|bank|phone|sim\b|door|gate|lock|alarm", re.IGNORECASE)
_LINK_TARGET = re.compile(r"[^\[\]]*\]\(")
_PIN = re.compile(r"\d{4,8}#?")
_YEAR = re.compile(r"(?:19|20)\d\d")
_CLAUSE_END = re.compile(r"[ \t\r*`\"']*(?:$|[.,;!|)，。；]| [(—–#/-]| (?:on [A-Z\d]|today|yesterday))")
_MORE_WORDS = re.compile(r"(?:[ ][^\W\d_]+\b(?![:=]))*")
_APP_PASSWORD = re.compile(r"[a-z]{4}(?: [a-z]{4}){3}")
_CARD_WORD = re.compile(r"card|\bcc\b|visa|amex|karte|carte|tarjeta|cartão|карт|卡|カード|카드", re.IGNORECASE)
#: A step of a test, or an example. "The test server's password" is a real one.
_MADE_UP = re.compile(
    r"(?:\b(?:enter|confirm|type|invalid|wrong|weak|fake|dummy|example|sample)|e\.g\.)\W+(?:\w+\W+)?$", re.IGNORECASE
)
_TEST_WORD = re.compile(r"test|тест|测试|テスト", re.IGNORECASE)


def credentials_in(text: str) -> Iterator[Candidate]:
    """Yield the credentials written in prose in a text, as in "the password is x". One may be yielded repeatedly."""
    for candidate in candidates_in(text):
        if (phrase := with_following_words(candidate)) and _is_passphrase(phrase):
            yield phrase
        elif _is_credential(candidate):
            yield candidate


def with_following_words(candidate: Candidate) -> Candidate | None:
    """Extend a possible password over the words that follow, in case it is a passphrase: "red" → "red fox runs".

    A quoted value is not extended. Return None unless it is a password or passphrase with a label, such as "password:".
    """
    if candidate.kind not in (CredentialKind.PASSWORD, CredentialKind.PASSPHRASE) or not candidate.label:
        return None
    following = None if candidate.is_quoted else _MORE_WORDS.match(candidate.rest)
    more = following[0] if following else ""
    return replace(candidate, value=candidate.value + more, rest=candidate.rest[len(more) :])


def is_random_key(value: str) -> bool:
    """Return whether a value looks randomly generated, as an API key does."""
    runs = _RUN.findall(value)
    has_digits = any(run.isdigit() for run in runs) and not value.isdigit()
    is_random = sum(map(len, runs)) < _LONGEST_RANDOM_RUN * len(runs)
    return has_digits and is_random and not _PLACEHOLDER.search(value) and not _NAME_IN_SETTINGS.match(value)


def is_ordinary(value: str, label: str = "") -> bool:
    """Whether a password is also a word or a number that notes use for other things."""
    if value.isdigit():
        is_common = len(set(value)) <= 2 or value == "1234" or bool(_YEAR.fullmatch(value))
        return len(value) < 4 or (len(value) == 4 and is_common)
    return value.isalpha() and _frequency(value, label) > 0


def _is_credential(candidate: Candidate) -> bool:
    if candidate.rest.startswith("...") and len(candidate.value) < 2 * _SHORTEST_KEY:  # Its writer has cut it.
        return False
    match candidate.kind:
        case CredentialKind.CARD:
            return _is_card(candidate)
        case CredentialKind.PREFIXED_KEY:
            is_aws_key = candidate.value.startswith("AKIA") and not _PLACEHOLDER.search(candidate.value)
            return is_aws_key or is_random_key(candidate.value)
        case CredentialKind.KEY:
            return _is_key(candidate) or _is_chosen_secret(candidate)
        case CredentialKind.BASIC_AUTH:
            return _has_encoded_password(candidate)
        case CredentialKind.PIN:
            return _is_pin(candidate)
        case _:
            return _is_password(candidate)


def _is_card(candidate: Candidate) -> bool:
    digits = [int(digit) for digit in reversed(candidate.value) if digit.isdigit()]
    luhn_sum = sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])
    is_announced = bool(_CARD_WORD.search(candidate.before))
    is_grouped = not candidate.value.isdigit() and len(set(digits)) > 2
    return luhn_sum % 10 == 0 and (is_announced or is_grouped) and not _TEST_WORD.search(candidate.before)


def _is_key(candidate: Candidate) -> bool:
    value = candidate.value
    if _FINGERPRINT.search(candidate.before) or _FINGERPRINT.match(value[: value.find(":") + 1]):
        return False
    is_shaped = len(value) >= _SHORTEST_KEY and _KEY.fullmatch(value) and not _CODE_OR_PATH.match(value)
    if _PUBLIC_NAME.match(value) and not re.search("api|secret|private", candidate.before, re.IGNORECASE):
        return False
    return bool(is_shaped) and value.count(":") < 2 and is_random_key(value)  # With more colons it is an address.


def _is_chosen_secret(candidate: Candidate) -> bool:
    return bool(_CHOSEN_SECRET.search(candidate.before)) and _is_password(replace(candidate, evidence=Evidence.NEARBY))


def _has_encoded_password(candidate: Candidate) -> bool:
    try:
        password = b64decode(f"{candidate.value}==").decode().partition(":")[2]
    except ValueError:
        return False
    return _is_password(replace(candidate, value=password))


def _is_pin(candidate: Candidate) -> bool:
    if candidate.label.lower() in ("cvv", "cvc"):
        return candidate.value.isdigit() and len(candidate.value) in (3, 4)
    if _POSTAL_PIN.search(candidate.before + candidate.value) and not _LOCKED_THING.search(candidate.before):
        return False
    is_verb = candidate.evidence is Evidence.NEARBY and candidate.label in ("pin", "Pin")
    return bool(_PIN.fullmatch(candidate.value)) and not is_verb


def _is_password(candidate: Candidate) -> bool:
    value, evidence = candidate.value, candidate.evidence
    if not 4 <= len(value) <= _LONGEST_PASSWORD or _is_placeholder(value) or not any(map(str.isalnum, value)):
        return False
    if _MADE_UP.search(candidate.before) and not (len(value) >= _SHORTEST_TRUE_RANDOM and is_random_key(value)):
        return False
    if value.endswith("123") and f"{value[:-3]}pass".lower() in candidate.before.lower():  # ownerPassword: owner123
        return False
    if value.startswith("[") and _LINK_TARGET.match(candidate.rest):
        return False
    if candidate.label.lower() == "pwd" and _RELATIVE_PATH.match(value):
        return False
    has_short_label = candidate.label.lower() in SHORT_PASSWORD_LABELS
    if value.isdigit():
        return evidence is not Evidence.NEARBY and candidate.label.lower() != "pass" and _ends_clause(candidate)
    if " " in value:
        is_given = candidate.is_quoted and evidence is not Evidence.NEARBY and not has_short_label
        return is_given and (_has_no_remark(candidate) or _has_digit(value[-1]))
    if evidence is Evidence.NEARBY:
        is_set_off = candidate.is_quoted and candidate.label and not has_short_label
        least = 2 if is_set_off or _AFTER_AN_ADMINISTRATOR.search(candidate.before) else 3
        return _variety(value) >= least and _has_digit(value) and len(value) > _SHORTEST_PASSWORD
    if _variety(value) >= 2 and (_has_digit(value) or re.search(r"[!@#$%^&*+?~]\w|[!@#$%^&]$", value)):
        return len(value) >= _SHORTEST_PASSWORD or not has_short_label
    return _is_password_of_letters(candidate)


def _is_password_of_letters(candidate: Candidate) -> bool:
    value, words = candidate.value, re.split(r"[-_.]", candidate.value)
    if CJK_CHARACTER.search(value):  # Few systems take such a password, so it is a remark.
        return False
    if not all(word.isalpha() for word in words) or len(value) < _SHORTEST_PASSWORD - 1:
        return False
    if len(_RUN.findall(value)) * 3 > len(value):  # Its case changes as no word's does.
        return True
    if len(words) > 1 or re.search("[a-z][A-Z]", value):  # Two words are as often a name in code.
        is_enough = len(words) >= _FEWEST_WORDS_IN_A_PASSPHRASE and "_" not in value
        return is_enough and _has_no_remark(candidate) and (candidate.is_quoted or _ends_clause(candidate))
    is_stated = candidate.evidence is Evidence.STATED
    frequency = _frequency(value, candidate.label)
    is_rare = frequency < (_COMMONEST_PASSWORD if is_stated or candidate.is_quoted else _COMMONEST_IN_A_SENTENCE)
    is_unknown = not frequency and not value.istitle()
    return is_rare and (candidate.is_quoted or is_unknown or _ends_clause(candidate))


def _is_passphrase(candidate: Candidate) -> bool:
    value, words = candidate.value, candidate.value.split()
    if candidate.evidence is Evidence.NEARBY or not all(word.isalpha() for word in words):
        return False
    if _APP_PASSWORD.fullmatch(value) and not any(_frequency(word, "") > 4 for word in words):
        return not _PLACEHOLDER.search(value)
    is_announced = candidate.kind is CredentialKind.PASSPHRASE
    is_stated = candidate.evidence is Evidence.STATED and candidate.label.lower() not in SHORT_PASSWORD_LABELS
    is_enough = len(words) >= _FEWEST_WORDS_IN_A_PASSPHRASE + (not is_announced)
    return (is_announced or is_stated) and is_enough and _ends_clause(candidate) and _has_no_remark(candidate)


def _is_placeholder(value: str) -> bool:
    patterns = _VARIABLE, _CODE_OR_PATH, _FIGURE, _STAND_IN, _BUILT_ON_THE_WORD
    is_stand_in = any(pattern.match(value) for pattern in patterns)
    is_remark = _REMARK.match(value) and not (_has_digit(value) and "-" not in value and value.endswith(("ed", "ly")))
    return bool(is_stand_in or is_remark or _PLACEHOLDER.search(value))


def _has_no_remark(candidate: Candidate) -> bool:
    words = re.findall(r"[^\W\d_]+", candidate.value)
    if len(words) >= 12 and candidate.kind is CredentialKind.PASSPHRASE:  # A wallet's list has words such as "empty".
        return sum(_frequency(word, candidate.label) > _COMMONEST_IN_A_PASSPHRASE for word in words) <= 2
    return not _PLACEHOLDER.search(candidate.value) and not any(
        _REMARK.match(word) or _frequency(word, candidate.label) > _COMMONEST_IN_A_PASSPHRASE for word in words
    )


def _ends_clause(candidate: Candidate) -> bool:
    return not candidate.label or bool(_CLAUSE_END.match(candidate.rest))


def _has_digit(value: str) -> bool:
    return any(map(str.isdigit, value))


def _variety(value: str) -> int:
    has_letters = any(character.isalpha() and not character.isupper() for character in value)
    has_signs = bool(re.search(r"[^\w\s./:,'()-]", value))
    return any(map(str.isupper, value)) + has_letters + _has_digit(value) + has_signs


def _frequency(word: str, label: str) -> float:
    """Return how common `word` is (Zipf scale, 0 if unknown), in the likely language in which it is commonest.

    `label` is the word that introduces the value, such as "Passwort". Its language is one of the likely ones.
    """
    language = "ru" if re.search("[а-я]", word) else language_of(label)
    return Language((language, ENGLISH, *_WITH_ENGLISH_LABELS)).zipf(fold(word))
