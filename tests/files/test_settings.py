import codecs

import pytest
from msgspec.structs import replace

from pmm_desktop.files.settings import FILE_NAME, Pocket, Settings, read_settings
from pmm_desktop.problems import PmmError
from pmm_desktop.service.calls import features
from tests.support import call, loaded

HAND_WRITTEN = """# Mine
version = 1

[[pockets]]
name = "Garden"  # the back one
patterns = ["garden/"]

[[pockets]]
name = "Shed"
"""


def write_settings(vault, settings):
    with loaded(vault) as workspace:
        call(
            workspace,
            features.repair.settings.replace_settings,
            call(workspace, features.repair.settings.settings),
            settings,
        )


def test_comments_survive_an_edit(vault):
    settings = read_settings(vault.write({FILE_NAME: HAND_WRITTEN}).path)
    edited = replace(settings, pockets=(Pocket("Yard", "#123456", ("garden/",)), Pocket("Pond"), Pocket('A "b"')))
    write_settings(vault, edited)
    assert read_settings(vault.path) == edited
    assert vault.text(FILE_NAME).startswith('# Mine\nversion = 1\n\n[[pockets]]\nname = "Yard"  # the back one\n')


def test_inline_tables_can_be_added_to(vault):
    vault.write({FILE_NAME: '\ufeffpockets = [{name = "A"}]\r\n'})
    write_settings(vault, wanted := Settings((Pocket("A"), Pocket("B", patterns=("b/",)))))
    assert read_settings(vault.path) == wanted
    assert vault.data(FILE_NAME).startswith(codecs.BOM_UTF8)
    assert vault.data(FILE_NAME).count(b"\n") == vault.data(FILE_NAME).count(b"\r\n")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (HAND_WRITTEN + "color = red\n", "line 10"),
        (HAND_WRITTEN + 'color = "red"\n', r"written like #60a5fa \(at line 10\)"),
        (HAND_WRITTEN + 'patterns = "shed/"\n', "line 10"),
        (HAND_WRITTEN + 'pattern = ["shed/"]\n', r"unknown field `pattern`.*line 10"),
        (HAND_WRITTEN + "[[project]]\n", r"should be projects \(at line 10"),
        ("version = 2\n", "newer PMM Desktop"),
    ],
)
def test_a_broken_file_is_reported_and_never_overwritten(vault, text, cause):
    vault.write({FILE_NAME: text})
    with pytest.raises(PmmError, match=cause):
        write_settings(vault, Settings())
    assert vault.text(FILE_NAME) == text
