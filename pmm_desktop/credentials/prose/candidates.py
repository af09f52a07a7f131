"""Find the values in a text that stand where a credential would. `plausibility` then judges each value."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from pmm_desktop.credentials.prose.cues import CueFinder, end_of_line
from pmm_desktop.credentials.prose.labels import AMBIGUOUS_LABELS, LABEL, LABEL_STARTS, LOGIN_WORDS, CredentialKind
from pmm_desktop.credentials.prose.lists import in_lists
from pmm_desktop.credentials.prose.titles import title_at
from pmm_desktop.credentials.prose.values import LONGEST_TITLE, REACH, Candidate, Evidence, text_before, values_at
from pmm_desktop.text.words import CJK

_CLOSING_MARKS = r"[*_`\"'\]]{0,3}"
_SIGN = r"(?:=>|:=|::(?=[ *])|>(?=[^\s<]+</)|->|[:=：＝→]|[—–-](?= ))"
_VERB = (
    r"(?:(?:(?:is|was|has been) )?(?:set|reset|changed|updated) to|is now|is still|is|was|ist|lautet|est|es|é|è|это"
    r"|теперь|['’]s)(?: ?:|(?= ))|(?:改为|改成|设为|设置为|是|为|為|は|는|은|คือ)[:：]?"
)
#: "The password for the NAS is", and "Password (admin):".
_OWNER = (
    r" ?[(（][^()（）\n]{1,40}[)）]|(?: (?:for|of|to|on|at|für|vom|de|del|du|do|da|para|pour|voor|от|для|к|на)"
    r"(?: [^\s:=,;|]{1,40}){1,6}?)"
)
_LABELLED = re.compile(
    rf"{LABEL}(?:(?:{_OWNER})??{_CLOSING_MARKS}(?:{_OWNER})??[ \t]*(?:(?P<sign>{_SIGN})|(?P<verb>{_VERB}))"
    rf"|(?:[ _][\w.-]{{1,20}}){{1,2}}?{_CLOSING_MARKS} ?[:=：]| [a-z]{{3,12}}ed \((?=\S+\))"
    rf"|{_CLOSING_MARKS}(?=[ \t])|(?<=[{CJK}]))"
    r"(?:[*_`]{1,3}(?=\s|$))?[ \t\xa0]*",
    re.IGNORECASE,
)
_LABEL = re.compile(LABEL, re.IGNORECASE)
_CHANGE_VERB = re.compile(r"\b(?:chang|(?:re)?set|updat|rotat|switch)", re.IGNORECASE)
#: After a label, in a sentence that has a `_CHANGE_VERB`: "to x", or "was changed from x to y".
_CHANGED_TO = re.compile(
    rf"{_CLOSING_MARKS}(?:{_OWNER})??(?: was| has been)?(?: (?:changed|reset|updated|rotated))?"
    r"(?: from (?P<old>\S+))?(?: back)? to:? ",
    re.IGNORECASE,
)
#: Before a label: "x is the wifi password", "use x as the password".
_VALUE_FIRST = re.compile(
    r"(?<!\S)(?!(?:what|which|this|that|it|here|there|where|same)\b)(?P<value>[\"`][^\"`]+[\"`]|\S+)"
    r" (?:is|was|as) (?:the|my|our|your|his|her|their|\w+['’]s) (?:[\w-]+ ){0,2}$",
    re.IGNORECASE,
)
#: So many characters before a label are enough for `_VALUE_FIRST` to see a long key whole.
_LONGEST_CLAUSE = 160
#: Matches what may follow that label. In "x is the password manager", the label is only part of a name.
_END_OF_NAME = re.compile(r"[*_]*(?:[.,;!)\r\n]|$| [(—–-]| (?:for|of|on|to|at|in|and|now|please)\b)")
#: Before an ambiguous label, this shows that it means a password: `user=ana pass=x`, `DB_PASS=x`.
_OF_AN_ACCOUNT = re.compile(rf"user|usuario|admin|{'|'.join(LOGIN_WORDS)}|@|[a-z]_$", re.IGNORECASE)
#: Most keys only name a thing, as an event's or a cache's does. These words make a secret of one.
_OF_A_SECRET_KEY = re.compile(
    r"(?:api|access|secret|private|auth|app|client|master|admin|license|service|signing|encryption|setup|role)[ _-]?$"
    r"|^[\s>*`-]*$",
    re.IGNORECASE,
)
#: Most tokens are secret, but not these.
_OF_A_PUBLIC_TOKEN = re.compile(r"(?i)(?:doc\w*|page|file|folder|node|wiki|sheet|table|obj|parent|next)[ _-]?$")
#: In "User/password: ana / x", the user's name comes first.
_USER_LABEL_FIRST = re.compile(r"(?:user|name|login|mail|логин|账号) ?/ ?$", re.IGNORECASE)
_USER_FIRST = re.compile(r"[^\s/]+ ?/ ?")
_ENDS_WITH_LABEL = re.compile(rf"{LABEL}(?:{_OWNER})?[*_`:： \t\r]*$", re.IGNORECASE)
_CELL = re.compile(r"(?:\\\||[^|])+")
_TABLE_RULE = re.compile(r"(?=.*\|)(?=.*-)[ \t>:|\r-]+$")
_LINE_START = re.compile(r"[ \t>]*(?:[-*+] +)?")
_BLANK_OR_FENCE = re.compile(r"\s*(?:(?:```|~~~)\w*\s*)?$")
_ARGUMENT = r"(?=[^\s-])"
#: Matches a command that takes a password, up to where the password begins.
_COMMAND = re.compile(
    rf"\bsshpass +-p *|\b(?:mysql\w*|mariadb[\w-]*)\b[^|;\n]{{0,200}}? -p{_ARGUMENT}"
    rf"|\bredis-cli\b[^|;\n]{{0,200}}? -a +|\b(?:(?:docker|podman|az|oc) login|mongo\w*|mosquitto_[ps]ub)\b"
    rf"(?=[^|;\n]{{0,200}} (?:-u|--username) )[^|;\n]{{0,200}}? -[pP] +{_ARGUMENT}(?!\d+\b)"
    rf"|--(?:[a-z]+-)?pass(?:word)? +{_ARGUMENT}|(?i:\bidentified by +(?=['\"]))|\becho +(?=\S+ *\| *sudo +-S)"
    r"|\b(?:smb\w+|rpcclient)\b[^|;\n]{0,200}? (?:-U ?|--user[= ])[\"']?[^\s%]+%"
    r"|\b(?:un)?zip\b[^|;\n]{0,200}? -P +|\b(?:7z[az]?|(?:un)?rar) [aetx] (?:[^|;\n]{0,200}? )?-p(?=\S)"
    r"|(?i:\bu(?:ser)?: ?[^\s:]+(?: [/|])? p: ?)"
)
_USER_AND_PASSWORD = re.compile(
    r"://(?P<user>[^\s:/@]*):(?P<password>[^\s/]+)@(?=[\w\[<$])"
    r"|(?:\b(?:curl|wget)\b[^|\n]{0,300}?|^\s*) (?:-u|--user)[ =]?[\"']?(?P<name>[^\s:\"']+):(?P<word>[^\s\"'`]+)"
)
_ACCOUNT = r"(?<![\w/.@-])(?:admin|administrator|root|user|guest|[\w.+-]{1,64}@[\w-]+\.[\w.]+)"
_NETWORK = r"\b(?:wi-?fi|wlan|ssid)[*_]*:[*_]*(?: [^\s/]{1,32}){1,3}?"
_ACCOUNT_PAIR = re.compile(rf"(?:{_ACCOUNT}|{_NETWORK}){_CLOSING_MARKS} / ", re.IGNORECASE)
_LOGIN_PAIR = re.compile(
    rf"(?:(?:{'|'.join(LOGIN_WORDS)})(?:entials?|s)?(?:{_OWNER})?|user(?:name)? ?[/:] ?pass(?:word)?)"
    rf"{_CLOSING_MARKS} ?(?:[:=：(|]|is |are |with |as )[*_`\"' ]*[\w.@+-]{{2,64}}{_CLOSING_MARKS}(?: / |[/:](?![/ ]))",
    re.IGNORECASE,
)
#: Lower-case strings, of which a line must have one for the pattern of the same name to match.
_COMMAND_CUES = ("redis-cli", "-pass", "identified by", "sudo", "smb", "rpcclient", " -p", " p:")
_USER_AND_PASSWORD_CUES = ("@", " -u", "--user")
_LOGIN_PAIR_CUES = (*LOGIN_WORDS, "/pass", "/ pass", ":pass")
_KEY_PREFIXES = ("sk-", "ghp_", "gho_", "ghs_", "gsk_", "hf_", "github_pat_", "aiza", "glpat-", "xox", "akia")
_PREFIXED_KEY = re.compile(
    r"(?:sk-[A-Za-z0-9_-]{24,200}|(?:gh[pos]|gsk|hf)_[A-Za-z0-9]{30,200}|github_pat_\w{50,200}|AIza[\w-]{35}"
    r"|(?:glpat|xox[abp])-[\w-]{20,200}|AKIA[A-Z0-9]{16}\b)",
    re.ASCII,
)
#: The part of a Telegram token after the bot's number. A pattern that began with the number would be slow.
_TELEGRAM_TOKEN = re.compile(r":AA[A-Za-z0-9_-]{33}")
_BOT_NUMBER = re.compile(r"[0-9]{8,12}$")
#: A key of Zhipu's has no prefix. The pattern begins at its dot, for the same reason.
_ZHIPU_KEY = re.compile(r"\.(?<=([0-9a-f]{32})\.)[A-Za-z0-9]{16}(?![A-Za-z0-9])")
_BASIC_AUTH = re.compile(r"(?i:basic) ([A-Za-z0-9+/]{8,400}={0,2})")
#: A dash, or a space of any width.
_GAP = r"[ \xa0\u2007\u2009\u202f-]"
_CARD = re.compile(
    rf"[2-6](?<![\w./-].)\d{{3}}(?:({_GAP})\d{{4}}\1\d{{4}}\1\d{{4}}|({_GAP})\d{{6}}\2\d{{5}}|\d{{11,12}})(?![\w-]|\.\d)"
)


def candidates_in(text: str) -> Iterator[Candidate]:
    cues = CueFinder(text)
    starts = cues.positions(LABEL_STARTS)
    matches = list(filter(None, (_LABEL.match(text, at) for at in starts)))
    labels = [label.start() for label in matches]
    yield from _after_labels(text, labels)
    for label in matches:
        yield from _in_sentence(text, label)
    yield from in_lists(text, starts)
    for start, end in cues.lines(labels):
        yield from _in_table(text, start, end) if "|" in text[start:end] else _on_next_line(text, start, end)
    for pattern, words, evidence in (
        (_COMMAND, _COMMAND_CUES, Evidence.STATED),
        (_ACCOUNT_PAIR, (" / ",), Evidence.NEARBY),
        (_LOGIN_PAIR, _LOGIN_PAIR_CUES, Evidence.NEARBY),
    ):
        for start, end in cues.lines(cues.positions(words)):
            for found in pattern.finditer(text, start, end):
                yield from values_at(text, found.end(), end, CredentialKind.PASSWORD, evidence)
    for start, end in cues.lines(cues.positions(_USER_AND_PASSWORD_CUES)):
        yield from _after_users(text, start, end)
    yield from _by_shape(text, cues.positions(_KEY_PREFIXES))
    for found in filter(None, (_BASIC_AUTH.match(text, at) for at in cues.positions(("basic ",)))):
        if "auth" in text_before(text, found.start()).lower():
            yield Candidate(CredentialKind.BASIC_AUTH, found.start(1), found[1], Evidence.STATED)


def _after_labels(text: str, positions: list[int]) -> Iterator[Candidate]:
    for found in filter(None, (_LABELLED.match(text, at) for at in positions)):
        kind = CredentialKind.of(found)
        evidence = Evidence.SENTENCE if found["verb"] else Evidence.STATED if found["sign"] else Evidence.NEARBY
        if found["sign"] and found["sign"] in "—–->→":  # As often, a remark follows a dash or an arrow.
            evidence = Evidence.SENTENCE
        label, end = found[kind.name], found.end() + len(text[found.end() : found.end() + REACH].partition("\n")[0])
        before = text_before(text, found.start())
        if label.lower() in AMBIGUOUS_LABELS and not _OF_AN_ACCOUNT.search(before):
            if evidence is not Evidence.STATED:
                continue
            evidence = Evidence.NEARBY
        user = _USER_FIRST.match(text, found.end(), end) if _USER_LABEL_FIRST.search(before) else None
        if not _names_an_id(label, before):
            yield from values_at(text, (user or found).end(), end, kind, evidence, label)


def _in_sentence(text: str, label: re.Match[str]) -> Iterator[Candidate]:
    """Yield the values in sentences such as "changed the password from x to y" and "x is the password"."""
    kind, before, places = CredentialKind.of(label), text_before(text, label.start()), []
    changed = _CHANGED_TO.match(text, label.end())
    if changed and _CHANGE_VERB.search(before + changed[0]):
        places.append((changed.end(), end_of_line(text, changed.end())))
        if changed["old"]:
            places.append(changed.span("old"))
    if _END_OF_NAME.match(text, label.end()):
        clause = text[max(0, label.start() - _LONGEST_CLAUSE) : label.start()].rpartition("\n")[2]
        if (" is " in clause or "as " in clause) and (first := _VALUE_FIRST.search(clause)):
            start = label.start() - len(clause)
            places.append((start + first.start("value"), start + first.end("value")))
    if places and label[0].lower() not in AMBIGUOUS_LABELS and not _names_an_id(label[0], before):
        for start, end in places:
            yield from values_at(text, start, end, kind, Evidence.SENTENCE, label[0])


def _names_an_id(label: str, before: str) -> bool:
    if label.lower() == "key":
        return not _OF_A_SECRET_KEY.search(before)
    return label.lower() == "token" and bool(_OF_A_PUBLIC_TOKEN.search(before))


def _after_users(text: str, start: int, end: int) -> Iterator[Candidate]:
    for found in _USER_AND_PASSWORD.finditer(text[start:end]):
        group = "password" if found["password"] else "word"
        if found[group] != (found["user"] or found["name"]):  # postgres:postgres is a default, and no secret.
            yield Candidate(CredentialKind.PASSWORD, start + found.start(group), found[group], Evidence.STATED)


def _cells(text: str, start: int, end: int) -> list[re.Match[str]]:
    line = text[start:end]
    return list(_CELL.finditer(text, end - len(line.lstrip(" \t>")), start + len(line.rstrip())))


def _in_table(text: str, start: int, end: int) -> Iterator[Candidate]:
    """Yield possible credentials in a table: the cell after a label like "Password", and those under such a header."""
    cells, rule_end = _cells(text, start, end), end_of_line(text, end + 1)
    is_head = bool(_TABLE_RULE.match(text, end + 1, rule_end))
    if not (is_head or " | " in text[start:end] or text[start:end].lstrip().startswith("|")):
        return
    rows, row = [], rule_end + 1
    while is_head and "|" in text[row : (row_end := end_of_line(text, row))]:
        rows.append(_cells(text, row, row_end))
        row = row_end + 1
    for column, cell in enumerate(cells):
        title = cell[0].strip()
        if len(title) > LONGEST_TITLE or not (label := _ENDS_WITH_LABEL.search(title)):
            continue
        kind = CredentialKind.of(label)
        if _names_an_id(label[kind.name], title[: label.start()]):
            continue
        if label[kind.name].lower() in AMBIGUOUS_LABELS and not _OF_AN_ACCOUNT.search(text[start:end]):
            continue
        announced = [(beside, Evidence.NEARBY if is_head else Evidence.SENTENCE) for beside in cells[column + 1 :][:1]]
        announced += [(below[column], Evidence.STATED) for below in rows if column < len(below)]
        for other, evidence in announced:
            content = other[0].rpartition(" / ")[2].lstrip()  # Under "User / password", a cell has both.
            yield from values_at(text, other.end() - len(content), other.end(), kind, evidence, label[kind.name])


def _on_next_line(text: str, start: int, end: int) -> Iterator[Candidate]:
    """Yield a possible credential from the first line of text below a label, such as "Password:" or "## Password"."""
    title = text[start:end].strip(" \t\r*_")
    is_lead_in = title.endswith((":", "：")) or (title.startswith("#") and len(title) <= LONGEST_TITLE)
    if not (is_lead_in or " " not in title.removeprefix("- ")):
        return
    if not (label := _ENDS_WITH_LABEL.search(title[-2 * LONGEST_TITLE :])):
        return
    evidence = Evidence.SENTENCE if is_lead_in else Evidence.NEARBY
    while (start := end + 1) < len(text) and _BLANK_OR_FENCE.match(text, start, end := end_of_line(text, start)):
        pass
    kind = CredentialKind.of(label)
    if _names_an_id(label[kind.name], label.string[: label.start()]):
        return
    if start < len(text) and (marker := _LINE_START.match(text, start, end)):
        for found in values_at(text, marker.end(), end, kind, evidence, label[kind.name]):
            if kind is CredentialKind.PASSPHRASE or not found.rest.strip(" \t\r.`"):
                yield replace(found, before=title)


def _by_shape(text: str, prefixes: list[int]) -> Iterator[Candidate]:
    for found in filter(None, (_PREFIXED_KEY.match(text, at) for at in prefixes)):
        before = text[found.start() - 1 : found.start()]
        if not (before.isascii() and before.isalpha()):  # "task-" and "disk-" end as a key begins.
            yield Candidate(CredentialKind.PREFIXED_KEY, found.start(), found[0], Evidence.STATED)
    for found in _TELEGRAM_TOKEN.finditer(text):
        if bot := _BOT_NUMBER.search(text, max(0, found.start() - 12), found.start()):
            yield Candidate(CredentialKind.PREFIXED_KEY, bot.start(), bot[0] + found[0], Evidence.STATED)
    for found in _ZHIPU_KEY.finditer(text):
        yield Candidate(CredentialKind.PREFIXED_KEY, found.start(1), found[1] + found[0], Evidence.STATED)
    for found in _CARD.finditer(text):
        before = text_before(text, found.start())
        if found[0].isdigit():  # Only a word such as "card" tells it from an id, and that may be in a title.
            before = f"{title_at(text, found.start())[-LONGEST_TITLE:]} {before}"
        yield Candidate(CredentialKind.CARD, found.start(), found[0], Evidence.NEARBY, before=before)
