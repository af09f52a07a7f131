"""Shorten a request or a title, and mask whatever in it could be a credential.

People paste keys with no label, which the scanner for notes would pass. An excerpt can spare a harmless word, so this
goes by shape alone, and masks commit ids too.
"""

import re

from pmm_desktop.parsing.words import shorten

LONGEST_REQUEST, LONGEST_TITLE = 200, 80
MASKED = "[masked]"
#: So much more is looked at than is kept, so that a key at the cut is seen whole.
_MARGIN = 2000
_PRIVATE_KEY = re.compile(r"-----BEGIN [A-Z ]+-----.*?(?:-----END [A-Z ]+-----|\Z)", re.DOTALL)
_LABEL = (
    r"(?:pass(?:word|wd|phrase|code)?|\bpwd?|\bpin|secret|token|[ _-]key|apikey|passwort|mot de passe|contraseña|senha"
)
_LABELLED = re.compile(
    rf"({_LABEL}|пароль|密码|密碼|密钥|パスワード|비밀번호)[\"'`*]* ?(?:[:=：]|is |to (?=\S*\d)|是|は)[ *]*|\bBearer "
    r"|(?:password|--token|--api-key) (?=\S*[\d_!@#$%]))(?:\"[^\"]*\"|'[^']*'|[!-~]+)",
    re.IGNORECASE,
)
#: A password in a web address or after a mail address, and an app password in its four groups.
_BY_PLACE = re.compile(
    r"(://[^\s:/@]*:)[^\s@]+(?=@)|(@[\w.-]+\.\w+ ?[ /:|] ?)(?=[^\s\d]*\d)[!-~]{6,}"
    r"|(password.{0,80}?)\b[a-z]{4}(?: [a-z]{4}){3}\b"
)
_WORD = re.compile(r"[!#-&*-+\--;=?-Z^_a-z~]+")
#: Letters and digits mixed, with or without signs, or letters that change case as no word or name does.
_MACHINE_MADE = re.compile(
    r"(?<![A-Za-z\d])(?:(?=[A-Za-z]*\d)(?=\d*[A-Za-z])[A-Za-z\d]{8}|[A-Za-z]{24}|[A-Z]{20}|\d{13})"
    r"|(?:[a-z]{1,2}[A-Z]{1,2}){4}|(?:[A-Za-z]+\d+[_-]?){4}"
    r"|^(?=.*[A-Za-z])(?=.*\d)(?=.*[!#$%&@]).{7}"
)
_CARD = re.compile(r"\b\d{4}(?:[ -]\d{4}){3}\b")
#: Where a text speaks of one, a shorter mix of letters and digits will do.
_SPOKEN_OF, _MIXED = (
    re.compile(rf"{_LABEL}|credential|log ?in)", re.IGNORECASE),
    re.compile(r"(?=.*[A-Za-z])(?=.*\d)[^./]{5,}\.?$"),
)


def excerpt(text: str, most: int) -> str:
    """On one line."""
    text = " ".join(_PRIVATE_KEY.sub(MASKED, text[: most + _MARGIN]).split())
    text = _LABELLED.sub(rf"\1{MASKED}", _BY_PLACE.sub(rf"\1\2\3{MASKED}", text))
    is_spoken_of = _SPOKEN_OF.search(text)

    def masked(word: re.Match[str]) -> str:
        return MASKED if _MACHINE_MADE.search(word[0]) or (is_spoken_of and _MIXED.match(word[0])) else word[0]

    return shorten(_WORD.sub(masked, _CARD.sub(MASKED, text)), most)
