"""The parts of the build that need no frozen program. The build tries that itself."""

import re
import sys
from importlib import import_module
from importlib.metadata import Distribution, distribution
from pathlib import Path

import pytest
import stopwordsiso
from PySide6 import QtCore

from pmm_desktop.text import wordfreq_data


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
    bundled = ["rjieba/rjieba.abi3.so", "yaml.loader", "wordfreq\\data\\small_en.msgpack.gz", "pmm_desktop/web/main.js"]
    found = installer("licences").distributions_of(bundled)
    assert {package.name for package in found} == {"rjieba", "PyYAML", "wordfreq"}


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
def test_the_packaged_word_lists_read_as_the_whole_ones_do(installer, tmp_path, monkeypatch):
    def read():
        lists = {code: name for code, name in wordfreq_data.longest_lists().items() if stopwordsiso.has_lang(code)}
        samples = [wordfreq_data.words_by_rarity(name) for name in ("large_de", "large_zh", "small_en", "small_ta")]
        return lists, samples, wordfreq_data.wordfreq_data("_chinese_mapping", dict[int, str])

    whole = read()
    installer("slimming").write_word_lists(tmp_path / "lists")
    monkeypatch.setattr(wordfreq_data, "data_folder", lambda: tmp_path / "lists")
    assert read() == whole
    assert len(whole[0]) == 36


@pytest.mark.skipif(sys.platform != "linux", reason="It reads Linux's binaries.")
def test_the_libraries_that_a_deb_needs_are_read_from_its_binaries(installer):
    qt = [Path(QtCore.__file__)]
    older = installer("slimming").linux_binaries(Path(distribution("msgspec").locate_file("msgspec")))
    floors = installer("debian").runtime_floors
    libc = [int(re.fullmatch(r"libc6 \(>= 2\.(\d+)\)", floors(binaries)[0])[1]) for binaries in (older, [*older, *qt])]
    assert libc[0] < libc[1] <= 35  # Ubuntu 22.04 has 2.35.
