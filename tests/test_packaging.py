"""The parts of the build that need no frozen program. The build tries that itself."""

import lzma
import re
import sys
from importlib import import_module
from importlib.metadata import Distribution, distribution
from pathlib import Path

import pytest
from PySide6 import QtCore

from pmm_desktop.text import rarity


@pytest.fixture
def installer(monkeypatch):
    """Imports one of the build's scripts."""
    monkeypatch.syspath_prepend(Path(__file__).parents[1] / "installers")
    return import_module


def test_every_dependency_has_a_floor_to_test(installer):
    pins = installer("bootstrap").floors()
    assert len(pins) > 20
    assert [pin for pin in pins if not re.match(r"[\w.-]+==\d", pin)] == []


def test_a_distribution_is_known_by_any_file_or_module_of_it(installer):
    bundled = ["rjieba/rjieba.abi3.so", "yaml.loader", "stopwordsiso\\stopwords-iso.json", "pmm_desktop/web/main.js"]
    found = installer("licences").distributions_of(bundled)
    assert {package.name for package in found} == {"rjieba", "PyYAML", "stopwordsiso"}


@pytest.mark.parametrize("name", ["rjieba", "stopwordsiso", "PyYAML"])
def test_a_licence_has_its_text(installer, name):
    terms = installer("licences").terms_of(distribution(name))
    assert "Copyright (c)" in terms
    assert "Permission is hereby granted" in terms


def test_a_missing_licence_text_stops_the_build(installer, vault):
    metadata = "Name: bare\nVersion: 1\nLicense: MIT\n"
    vault.write({"bare.dist-info/METADATA": metadata, "bare.dist-info/RECORD": "AUTHORS,,\n", "AUTHORS": "Bo"})
    with pytest.raises(SystemExit, match="bare has no licence text"):
        installer("licences").terms_of(Distribution.at(vault.path / "bare.dist-info"))


def test_no_link_is_left_to_a_framework_that_was_left_out(installer, vault):
    slimming = installer("slimming")
    (resources := vault.path / "Resources").mkdir()
    for name in ("QtCore", "QtPdf"):
        library = f"PySide6/Qt/lib/{name}.framework/Versions/A/{name}"
        vault.write({library: "code"} if slimming.is_needed(library, library) else {})
        (vault.path / name).symlink_to(library)
        (resources / name).symlink_to(f"../{name}")
    slimming.remove_dangling_links(vault.path)
    assert [path.name for path in vault.path.rglob("*") if path.is_symlink()] == ["QtCore", "QtCore"]


@pytest.mark.slow
@pytest.mark.parametrize("code", ["en", "de", "no", "ta", "zh"])
def test_a_word_list_is_what_its_script_makes_of_wordfreq(installer, code):
    stored = lzma.decompress((rarity.LISTS_FOLDER / f"{code}.xz").read_bytes()).decode()
    assert stored.splitlines() == installer("word_frequencies").word_list(code).splitlines()


def test_every_language_has_its_word_list_and_the_lists_have_their_licence(installer):
    codes = installer("word_frequencies").listed_codes()
    assert {path.stem for path in rarity.LISTS_FOLDER.glob("??.xz")} == codes
    assert len(codes) == 38
    assert "SUBTLEX" in (rarity.LISTS_FOLDER / "LICENSE").read_text("utf-8")


@pytest.mark.skipif(sys.platform != "linux", reason="It reads Linux's binaries.")
def test_the_libraries_that_a_deb_needs_are_read_from_its_binaries(installer):
    qt = [Path(QtCore.__file__)]
    older = installer("slimming").linux_binaries(Path(distribution("msgspec").locate_file("msgspec")))
    floors = installer("debian").runtime_floors
    libc = [int(re.fullmatch(r"libc6 \(>= 2\.(\d+)\)", floors(binaries)[0])[1]) for binaries in (older, [*older, *qt])]
    assert libc[0] < libc[1] <= 35  # Ubuntu 22.04 has 2.35.
