import codecs
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pmm_desktop.text.decoding import is_binary, readable
from pmm_desktop.text.mending import mended

NOTE = (
    "# Memory\n\n- Die Tür klemmt\n  - since March\n\n| a | b |\n|---|---|\n| 1 | 2 |\n\n```\n1: x\n2: y\n```\n1. One\n"
)
FORMATS = ["{}|", "{:>6}|", "{:>6}→", "{}→", "{:>6}\t", "{}\t", "{}: ", "{}:", "{} | ", "{:05}| ", "L{}: "]
SCRIPTS = ["Die Tür klemmt", "déjà vu — “so”", "Привет, мир", "窑温是一千度", "かまどの温度", "가마 온도", "שלום עולם"]
SCRIPTS += ["مرحبا بالعالم", "रीना की चाय", "Καλημέρα κόσμε", "Tiếng Việt", "สวัสดีครับ", "Done 🎉", "Zażółć gęślą"]


def numbered(text, form, first=1):
    return "".join(form.format(number) + line for number, line in enumerate(text.splitlines(True), first))


def misread(text, page="cp1252"):
    return "".join(bytes([byte]).decode(page, "ignore") or chr(byte) for byte in text.encode())


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_line_numbers_go_and_every_other_byte_stays(form, line_end):
    note = NOTE.replace("\n", line_end)
    assert mended(numbered(note, form).encode()) == note.encode()
    assert mended(numbered(numbered(note, form), form).encode()) == note.encode()
    assert mended(numbered(note, form, first=40).encode()) == note.encode()
    assert (
        mended(codecs.BOM_UTF8 + numbered(note, form).encode() + b"\xe9") == codecs.BOM_UTF8 + note.encode() + b"\xe9"
    )


@pytest.mark.parametrize(
    ("damaged", "sound"),
    [
        ("1: # Memory\n2: - A\n- B\n4: - C\n5: - D\n2024: moved\n", "# Memory\n- A\n- B\n- C\n- D\n2024: moved\n"),
        ("     1\t# Memory\n     2\n     3\t- One\n", "# Memory\n\n- One\n"),
        ("1|Ana likes tea.\n2|Bo likes coffee.\n", "Ana likes tea.\nBo likes coffee.\n"),
        ("# Memory\n\n3→## Kiln\n4→- Cone six\n5→- Slow cool\n", "# Memory\n\n## Kiln\n- Cone six\n- Slow cool\n"),
        ("1|# Memory", "# Memory"),
    ],
)  # fmt: skip
def test_a_file_that_is_numbered_in_part(damaged, sound):
    assert mended(damaged.encode()) == sound.encode()


@pytest.mark.parametrize(
    "text",
    [
        NOTE,
        "1. One\n2. Two\n3. Three\n",
        "1: Wedge the clay\n2: Centre it\n3: Pull the wall\n",
        "# Steps\n1\tWedge\n2\tCentre\n3\tPull\n",
        "1|Ana|tea\n2|Bo|coffee\n3|Cy|milk\n",
        "n | what\n--|--\n1 | - a\n2 | - b\n3 | - c\n4 | - d\n",
        "```\n1|# Memory\n2|- One\n3|- Two\n4|- Three\n5|- Four\n```\n",
        "It printed:\n\n    1|# Memory\n    2|- One\n    3|- Two\n    4|- Three\n    5|- Four\n",
        "9:00 - up\n10:00 - tea\n11:00 - kiln\n",
        "2024: moved\n2025: built the kiln\n",
        "- The name showed as `TÃ¼r`\n",
        "- With the wrong encoding, ü shows as Ã¼\n",
        "```\nTÃ¼r\n```\n",
        "- NÃO É… «Всё ещё» “CAFÉ” 5×½\n",
        "- The pocket is 5×10³ Å², and the cell 90Å³\n",
        *SCRIPTS,
    ],
)
def test_sound_text_is_left_alone(text):
    assert mended(text.encode()) == text.encode()


@pytest.mark.parametrize("line", SCRIPTS)
@pytest.mark.parametrize("page", ["cp1252", "latin-1"])
def test_mojibake_is_undone_in_any_script_and_twice_over(line, page):
    note = f"# Memory  \r\n- {line}\n- &amp; <b>\n"
    assert mended(misread(note, page).encode()) == note.encode()
    assert mended(misread(misread(note, page), page).encode()) == note.encode()
    assert mended(f"{misread(note, page)}- Später\n".encode()) == f"{note}- Später\n".encode()


@pytest.mark.parametrize("page", ["cp1251", "cp1250", "mac-roman", "cp437"])
def test_mojibake_of_other_code_pages(page):
    note = "# Память\n- Привет, мир\n- Die Tür\n"
    assert mended(misread(note, page).encode()) == note.encode()


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32-le"])
def test_utf16_becomes_utf8(encoding):
    note = "# 上海\r\n- Tür\r\n"
    assert mended(f"\ufeff{note}".encode(encoding)) == note.encode()
    assert mended(f"\ufeff{note}".encode(encoding) + b"- More\n") == f"{note}- More\n".encode()


def test_lines_appended_in_utf16_become_utf8():
    data = b"# Memory\n" + "- Tür\r\n窑温\r\n".encode("utf-16-le") + b"- More\n"
    assert mended(data) == "# Memory\n- Tür\r\n窑温\r\n- More\n".encode()


def test_all_three_at_once():
    assert mended(misread(numbered(NOTE, "{:>6}→")).encode("utf-16")) == NOTE.encode()


def test_junk_is_read_as_an_empty_file_and_is_not_mended():
    for junk in (bytes(80), b"\xff" * 80, *(random.Random(seed).randbytes(300) for seed in range(20))):
        assert (readable(junk), mended(junk)) == (b"", junk)
    assert not is_binary("- Привет, я тут\n".encode("cp1251"))
    assert not is_binary(bytes(4096) + b"rest of a line\n- Still here\n")


@given(st.binary() | st.text("12 |→\t:#-\nÃ¼a`").map(str.encode))
def test_any_bytes_can_be_given(data):
    assert len(mended(data)) <= 2 * len(data)
