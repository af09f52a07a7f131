"""The words that announce a credential."""

import re
from enum import StrEnum


class CredentialKind(StrEnum):
    PASSWORD = "password"
    PASSPHRASE = "passphrase"
    PIN = "PIN"
    KEY = "labelled key"
    #: A key whose first characters name its provider, so that it needs no label.
    PREFIXED_KEY = "secret key"
    CARD = "card number"
    #: A user's name and password in Base64, as HTTP sends them.
    BASIC_AUTH = "Basic authorization"

    @classmethod
    def of(cls, label: re.Match[str]) -> "CredentialKind":
        """Return the kind of credential that a label such as "password" names, given a regex match of `LABEL`."""
        return cls[next(name for name in ("PASSPHRASE", "PASSWORD", "PIN", "KEY") if label[name])]


#: The words for "password", by language code. A space stands for a space, a dash, an underscore or nothing.
PASSWORD_LABELS = {
    "en": ("password", "passwd", "passcode", "wifi key", "wi fi key", "wpa key", "wpa2 key"),
    "de": ("passwort", "kennwort"),
    "es": ("contraseña", "contrasena"),
    "fr": ("mot de passe",),
    "pt": ("senha", "palavra passe"),
    "nl": ("wachtwoord",),
    "pl": ("hasło",),
    "cs": ("heslo",),
    "hu": ("jelszó",),
    "sv": ("lösenord",),
    "no": ("passord",),
    "da": ("adgangskode",),
    "fi": ("salasana",),
    "tr": ("şifre", "şifresi", "parola"),
    "id": ("kata sandi",),
    "vi": ("mật khẩu",),
    "ru": ("пароль", "паролем", "парола", "лозинка"),
    "el": ("κωδικός", "κωδικός πρόσβασης"),
    "he": ("סיסמה", "סיסמא"),
    "ar": ("كلمة المرور", "كلمة السر"),
    "fa": ("رمز عبور",),
    "hi": ("पासवर्ड",),
}
#: In these languages a word may follow a label with no space.
_UNSPACED_PASSWORD_LABELS = ("密码", "密碼", "口令", "授权码", "パスワード", "비밀번호", "비번", "암호", "รหัสผ่าน")
_UNSPACED_KEY_LABELS = ("密钥", "密鑰", "秘钥", "令牌", "apiキー", "トークン", "토큰")
_UNSPACED_PASSPHRASE_LABELS = ("助记词", "パスフレーズ")
_UNSPACED_PIN_LABELS = ("暗証番号", "pin码", "pinコード")
#: These have other meanings too, and are the ends of other words.
SHORT_PASSWORD_LABELS = ("pass", "pwd", "pw", "psk", "mdp", "clave")
#: The short labels that more often than not mean something else.
AMBIGUOUS_LABELS = ("pass", "clave")
_PASSPHRASE_LABELS = ("pass phrase", "seed phrase", "recovery phrase", "mnemonic", "кодовая фраза", "парольная фраза")
_LOCKS = ("pin", "door", "gate", "alarm", "safe", "lock", "unlock", "garage", "keypad")
_PIN_LABELS = ("pin", "pin number", "cvv", "cvc", "geheimzahl", "пин", "пин код", *(f"{lock} code" for lock in _LOCKS))
_KEY_LABELS = ("key", "token", "secret", "bearer", "schlüssel", "ключ", "токен")
_LONG_PASSWORD_LABELS = tuple(label for labels in PASSWORD_LABELS.values() for label in labels)
_NO_LETTER_BEFORE = r"(?:(?<![a-zа-я])|(?-i:(?<=[a-z])(?=[A-Z])))"
_NO_LETTER_AFTER = r"(?![a-zà-ÿа-я])"


def _any_of(labels: tuple[str, ...]) -> str:
    return f"(?:{'|'.join(label.replace(' ', '[ _-]?') for label in sorted(labels, key=len, reverse=True))})"


#: A pattern for any label, with a group named for each `CredentialKind`. Compile it with `re.IGNORECASE`.
LABEL = (
    f"(?:(?P<PASSPHRASE>{_any_of(_PASSPHRASE_LABELS)}{_NO_LETTER_AFTER}|{_any_of(_UNSPACED_PASSPHRASE_LABELS)})"
    f"|(?P<PASSWORD>(?:{_any_of(_LONG_PASSWORD_LABELS)}|{_NO_LETTER_BEFORE}{_any_of(SHORT_PASSWORD_LABELS)})"
    f"{_NO_LETTER_AFTER}|{_any_of(_UNSPACED_PASSWORD_LABELS)})"
    f"|(?P<PIN>{_any_of(_UNSPACED_PIN_LABELS)}|{_NO_LETTER_BEFORE}{_any_of(_PIN_LABELS)}{_NO_LETTER_AFTER})"
    f"|(?P<KEY>{_any_of(_KEY_LABELS)}{_NO_LETTER_AFTER}|{_any_of(_UNSPACED_KEY_LABELS)}))"
)
_PLURAL_PASSWORD_LABELS = (
    "passwords", "passcodes", "passwörter", "kennwörter", "contraseñas", "mots de passe", "senhas", "wachtwoorden",
    "пароли",
)  # fmt: skip
#: The title of a list of credentials. It has the groups of `LABEL`.
PLURAL_LABEL = (
    f"{_NO_LETTER_BEFORE}(?:(?P<PASSPHRASE>pass ?phrases)|(?P<PASSWORD>{_any_of(_PLURAL_PASSWORD_LABELS)})"
    f"|(?P<PIN>(?-i:PINs)|(?:pin|door) codes)|(?P<KEY>(?:(?<=api.)|(?<=access.))(?:keys|tokens))){_NO_LETTER_AFTER}"
)
#: Words that announce a user's name together with a password.
LOGIN_WORDS = ("login", "log in", "cred", "account", "zugang", "логин", "доступ", "账号", "帐号", "账户", "登录")
#: The first word of every label, in lower case.
LABEL_STARTS = frozenset(
    label.partition(" ")[0]
    for labels in (
        *(_LONG_PASSWORD_LABELS, SHORT_PASSWORD_LABELS, _PASSPHRASE_LABELS, _KEY_LABELS),
        *(_UNSPACED_PASSWORD_LABELS, _UNSPACED_KEY_LABELS, _UNSPACED_PASSPHRASE_LABELS, _UNSPACED_PIN_LABELS),
        *(_PIN_LABELS, _PLURAL_PASSWORD_LABELS),
    )
    for label in labels
)


def language_of(label: str) -> str:
    """Return the language code of a word for "password", or "en" if it is in no list."""
    return next((language for language, labels in PASSWORD_LABELS.items() if label.lower() in labels), "en")
