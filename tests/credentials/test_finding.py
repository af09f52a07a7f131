"""What is taken for a credential. Every value is made up, and in pieces so that no scanner takes it for a leak."""

from base64 import b64encode

import pytest

from pmm_desktop.credentials.scanner import secrets_in
from pmm_desktop.history.sessions.excerpts import excerpt
from pmm_desktop.vault import credential_search as search
from tests.support import KEY, findings_of

RANDOM = KEY.removeprefix("sk-")
MIXED = "Vq7tR2" + "xmK9wd"
CARD = "4929 " + "1738 2046 5511"
UNSPACED_CARD = CARD.replace(" ", "")
BASIC = b64encode(f"ana:{MIXED}".encode()).decode()
WITH_SIGNS = [
    "Kx7$mP" + "q92vL",
    "Hb4.nW" + "r83.Qz",
    "Gt5*yU" + "e27kM",
    "Zq3&x9" + "K&7w",
    "$uper7" + "Kq!",
    "a(9)/Z" + "#k=2^",
]
#: `{}` stands for the value.
PASSWORD_PLACES = [
    "password: {}",
    "- **Password:** {}",
    "- **Password**: `{}`",
    "- *Password*: **{}**",
    "- `password: {}`",
    '{{"user": "ana", "password": "{}", "port": 22}}',
    "export PGPASSWORD='{}'",
    "dbPassword = {}",
    "user=keeper pass={}",
    "Server=db;Pwd={};Port=5",
    "The password is {}.",
    "The password for the old NAS is {}, for now",
    "(password: {})",
    "Password (admin): {}",
    "Wi-Fi password — {}",
    "I changed it, and the password was reset to “{}”",
    "Log in with password `{}`",
    "pw: {}\r\n- More\r\n",
    "Password:\n{}",
    "## Password\r\n\r\n```\r\n{}\r\n```",
    "- Password:\n  - `{}`",
    "| Host | Password |\n|---|---|\n| nas | none |\n| kiln | {} |",
    "Host | Admin password\r\n--|--\r\nkiln | `{}`\r\n",
    "| Field | Value |\n|---|---|\n| **Password** | {} |",
    "| Host | User / password |\n|---|---|\n| kiln | ana / {} |",
    "sshpass -p '{}' ssh ana@kiln",
    "mysql -u ana -p'{}' shop",
    "psql --password {} shop",
    "admin / {}",
    "Login: keeper / {}",
    "Das WLAN-Passwort lautet {}",
    "Mot de passe : {}",
    "Пароль от роутера: {}",
    "数据库密码是{}，别忘了",
    "パスワード：{}",
    "비밀번호는 {}입니다",
    "Changed the router password to {} on Monday",
    "Reset Ben's password for the NAS to `{}`",
    "## Passwords\n\n- Manager: KeePassXC2\n- NAS: {}\n\n## Hosts\n- NAS: Ds920plus",
    "**Passwords**\r\n- **NAS:** ana / `{}` (new)\r\n",
    "- Passwords:\n  - NAS — {}\n- Model: Ds920plus",
    "Passwords: NAS {}, router unknown",
    "Password: ~~expired~~ {}",
    "## Passwords\nKeep these safe.\n\n### Home\n- NAS: {}",
    "Password for Ben's account on the staging server: {}",
    "~~Password: {}~~",
    "password:: {}",
    "**Password**:: {}",
    "{} is the wifi password",
    "use {} as the password.",
    "the sudo password's {}",
    "WiFi: Home Net / {}",
    "u: ana p: {}",
    "<password>{}</password>",
    "smbclient //nas/share -U ana%{}",
    "unzip -P {} backup.zip",
    "7z x -p{} backup.7z",
    "client_secret: {}",
    "- Secret Key: {}",
    "MINIO_SECRET_KEY={}",
]
OTHERS = [
    (f"- The key is **{KEY}**.", KEY),
    (f"| Search | `{KEY}` |", KEY),
    (f"notes_{KEY}", KEY),
    (f"- **API Key:** {RANDOM}", RANDOM),
    (f"密钥：{RANDOM}。", RANDOM),
    (f"| Name | API key |\n|---|---|\n| Kiln | {RANDOM} |", RANDOM),
    (f"Authorization: Bearer {RANDOM}", RANDOM),
    (f"The bot is 7301958246:AA{RANDOM}x", f"7301958246:AA{RANDOM}x"),
    (f"postgres://ana:{MIXED}@db:5432/shop", MIXED),
    (f"https://ana:p@{MIXED}@kiln.test/", f"p@{MIXED}"),
    (f"https://kiln.test/?user=ana&password={MIXED}&next=home", MIXED),
    (f"curl -s -u ana:{MIXED} https://kiln.test", MIXED),
    (f"mysql -uroot -p{MIXED} shop", MIXED),
    (f"redis-cli -h db -a {MIXED}", MIXED),
    ("Пароль: Ромашка2024", "Ромашка2024"),
    ("пароль: зелёныйслон", "зелёныйслон"),
    ("the password for the nas is tulipfield", "tulipfield"),
    ("**User/Pass:** `keeper` / `tulipfield`", "tulipfield"),
    ("Log in with password `tulip77`", "tulip77"),
    ("Password: sunshine", "sunshine"),
    ("Password: 83920174", "83920174"),
    ("- **密码：** 4829173q.", "4829173q"),
    ("- **登录**: admin / tulip2026", "tulip2026"),
    ("The keyring password corrected (tulip-4829Bed!). It works", "tulip-4829Bed!"),
    (
        f"Use {'f4829a73' + '01c5528d9e3bc07a4f1d6e2b'}.Qx7mRtL2vKPWzNHa now",
        "f4829a7301c5528d" + "9e3bc07a4f1d6e2b.Qx7mRtL2vKPWzNHa",
    ),
    ("Password: walrus-anchor-tulip", "walrus-anchor-tulip"),
    ("The passphrase: walrus anchor tulip seven.", "walrus anchor tulip seven"),
    ('password = "two walruses 9"', "two walruses 9"),
    ("App password: qwzr tyuk opvs dfgh", "qwzr tyuk opvs dfgh"),
    ("my pin for the bank is 48213", "48213"),
    ("- **PIN:** 7391", "7391"),
    ("Door code: 7391", "7391"),
    (f"Pays with {CARD}.", CARD),
    (f"Visa: {CARD.replace(' ', '')}", CARD.replace(" ", "")),
    (f"CC: {UNSPACED_CARD}", UNSPACED_CARD),
    (f"| Name | Card |\n|---|---|\n| Ana | {UNSPACED_CARD} |", UNSPACED_CARD),
    (f"- Credit card:\n  - Holder: Ana\n  - Number: {UNSPACED_CARD}", UNSPACED_CARD),
    *((CARD.replace(" ", gap), CARD.replace(" ", gap)) for gap in "\xa0\u202f"),
    ("change the wifi password to tulipfield please", "tulipfield"),
    ("Changed the password to 83920174 on Monday", "83920174"),
    ("set my pin to 7391", "7391"),
    ("## PINs\n- Phone: 7391", "7391"),
    (f"## API keys\n- Weather: {RANDOM}", RANDOM),
    ("Phone, PIN code 560001", "560001"),
    (f"Authorization: Basic {BASIC}", BASIC),
]
HARMLESS = [
    "API key: your-api-key-goes-here-12345",
    "OPENAI_API_KEY=sk-" + "x" * 40,
    "token: ${GATEWAY_TOKEN_FOR_THE_STUDIO}",
    "Fixed in commit 9fcd2257e7a1d49c595c3974a553de79111a0a9c",
    "The secret is patience-and-practice-since-2019",
    "Password: stored in the keychain",
    "Password: required",
    "Password: see 1Password",
    "Password: 1Password",
    "The password is wrong.",
    "The password was changed on 2026-03-01",
    "Password reset: 2026-03-01",
    "Password: argon2id",
    "Password: 12+ characters",
    "password: ********",
    "password: <password>",
    "password: ~/.config/kiln/pass",
    "password = os.environ['KILN']",
    "password: req.body.password",
    "password: string;",
    "password=$DB_PASSWORD",
    "sshpass -p $DB_PASSWORD ssh kiln",
    "postgres://postgres:postgres@localhost/shop",
    "postgres://ana:${PASSWORD}@db/shop",
    "pass=1482 fail=0",
    "Second pass: cleanup",
    "| Suite | Pass |\n|---|---|\n| unit | 1482 |",
    "| Password | Required |\n|---|---|\n| Email | Optional |",
    "ssh -p 2222 ana@kiln",
    "mysql -u ana -p shop",
    "docker run -u 1000:1000 -p 8080:80 kiln",
    "Pin it to 2048 pixels",
    "Connect pin 13 to the LED",
    "admin / editor",
    "Пароль: не нужен",
    "密码：已修改",
    "2. Enter Password: `Test99`",
    'password: "你的数据库密码"',
    f"doc_token: {RANDOM}",
    f"Bearer {RANDOM[:20]}...",
    f"configKey: {RANDOM}",
    "| Key | Use |\n|---|---|\n| im.message.receive_v1 | Mail |",
    "mnemonic = bip39.generateMnemonic(128);",
    "BANK_PASS=MyBankP@ssw0rd",
    "ownerPassword: owner123",
    "Pass: $24.99/month",
    "Order 4929 1738 2046 5517",
    "Message " + CARD.replace(" ", ""),
    "The task-list-for-the-2026-q3-kiln-firing-plan",
    "Password: [[Vault-2026]]",
    "Password: [Vault2026](vault.md)",
    "password: base64-encoded",
    f"Key fingerprint: SHA256:{RANDOM}",
    "pwd: src/app2",
    "Password: Settings → Security → Credentials",
    "Passwort: unbekannt",
    "Contraseña: desconocida",
    "Bengaluru, PIN code 560001",
    "Address: 4 Lake Road, Pune, PIN: 411001",
    "Set the password to expire in 90 days",
    "Send the password to Ben2026",
    "Kiln2Pass is the password manager",
    "## Passwords\n- Policy: Nist800x\n- NAS: in the keychain\n- Rotate them every 90 days",
    "WiFi: HomeNet / WPA2-Personal",
    "Authorization: Basic " + b64encode(b"user:password").decode(),
    "Auth: basic authentication",
    f"| Card | Order |\n|---|---|\n| Giro | {UNSPACED_CARD} |",
]


def found_in(text):
    return [secret.value for secret in secrets_in([text])[0]]


@pytest.mark.parametrize("place", PASSWORD_PLACES)
def test_a_password_is_found_whatever_its_signs_and_is_kept_out_of_excerpts(place):
    for value in (MIXED, *WITH_SIGNS):
        assert found_in(place.format(value)) == [value]
        assert value[2:] not in excerpt(place.format(value), 200)


@pytest.mark.parametrize(("text", "value"), OTHERS)
def test_other_credentials_are_found_as_people_write_them(text, value):
    assert found_in(text) == [value]
    assert value[-4:] not in excerpt(text, 200)


@pytest.mark.parametrize("text", HARMLESS)
def test_what_only_stands_for_a_credential_is_not_found(text):
    assert found_in(text) == []


@pytest.mark.parametrize(
    "place",
    [
        "Password changed from {} to {}",
        "I changed the NAS password from `{}` to `{}`.",
        "Password: ~~{}~~ {}",
        "Password: {} → {}",
        "Password: {} (was {})",
        "Password: {}->{}",
        "| Host | Password |\n|---|---|\n| nas | ~~`{}`~~ `{}` |",
        "Passwords: NAS {}, router {}",
    ],
)
def test_both_of_two_passwords_are_found(place):
    assert set(found_in(place.format(MIXED, WITH_SIGNS[0]))) == {MIXED, WITH_SIGNS[0]}


def test_a_password_that_begins_another_is_a_finding_of_its_own(pmm, vault):
    vault.commit({"a.md": "- Router password: Tulip4821\n"})
    vault.commit({"a.md": "- Router password: Tulip4821b\n"})
    messages = [finding["message"][:6] for finding in findings_of(pmm, vault, "credential")]
    assert messages == ["It has", "It had"]


@pytest.mark.parametrize(
    ("before", "added"),
    [
        ("| Host | Password |\n|---|---|\n| nas | none |\n", f"| kiln | {MIXED} |\n"),
        ("## Password\n\n", f"{MIXED}\n"),
        ("## Passwords\n\n- Kiln: none\n", f"- NAS: {MIXED}\n"),
        ("- Passwords:\n  - Kiln: none\n", f"  - NAS: {MIXED}\n"),
        ("- Credit card:\n  - Holder: Ana\n", f"  - Number: {UNSPACED_CARD}\n"),
    ],
)
def test_a_deleted_value_is_found_by_a_label_that_was_there_before_it(pmm, vault, before, added):
    for text in (before, before + added, before):
        vault.commit({"a.md": text})
    [finding] = findings_of(pmm, vault, "credential")
    assert (finding["file"], finding["line"]) == ("a.md", before.count("\n") + 1)


def test_a_key_in_the_name_of_a_file_or_a_folder_is_a_finding(pmm, vault):
    vault.commit({f"{KEY}/a.md": "- Usage\n"})
    vault.commit({f"{KEY}/a.md": None, f"password={MIXED}.md": "- More\n"})
    findings = [(finding["file"], finding["message"][:12]) for finding in findings_of(pmm, vault, "credential")]
    assert findings == [("password=[credential 2].md", "Its path has"), ("[credential 1]/a.md", "Its path had")]


def test_what_earlier_rules_passed_is_scanned_again(pmm, vault, monkeypatch):
    vault.commit({"MEMORY.md": f"## Password: {MIXED}\n\n- Of the kiln\n"})
    with monkeypatch.context() as earlier:
        for module in ("vault.credential_search", "vault.masking"):
            earlier.setattr(f"pmm_desktop.{module}.rules_version", lambda: "earlier")
        earlier.setattr(search, "secrets_in", lambda texts: [[] for _ in texts])
        assert MIXED in pmm("budget", vault.age()).stdout
    assert "Password: [credential 1]" in pmm("budget", vault).stdout
    assert len(findings_of(pmm, vault, "credential")) == 1
