"""What Windows and macOS do otherwise, played on any system."""

import errno
import io
import os
import ssl
import subprocess
import sys
from contextlib import contextmanager
from types import SimpleNamespace

import pytest
from msgspec.structs import replace

from pmm_desktop.cli.main import main
from pmm_desktop.files import scan
from pmm_desktop.history.sessions.finding import files_below
from pmm_desktop.storage import links
from pmm_desktop.storage.preferences import update_preferences
from tests.support import Folder


class WindowsEntry:
    """A `DirEntry` as Windows gives it. A symbolic link to a folder plays a junction."""

    def __init__(self, entry):
        self._entry, self.name, self.path, self.is_file = entry, entry.name, entry.path, entry.is_file
        self._is_junction = entry.is_symlink() and entry.is_dir()

    def is_symlink(self):
        return self._entry.is_symlink() and not self._is_junction

    def is_dir(self, *, follow_symlinks=True):
        return self._is_junction or self._entry.is_dir(follow_symlinks=follow_symlinks)

    def stat(self, *, follow_symlinks=True):
        real = self._entry.stat(follow_symlinks=follow_symlinks)
        fields = {name: getattr(real, name) for name in dir(real) if name.startswith("st_")}
        tag = 0xA0000003 if self._is_junction and not follow_symlinks else 0
        return SimpleNamespace(**fields | {"st_ino": 0, "st_dev": 0, "st_nlink": 0, "st_reparse_tag": tag})


@pytest.fixture
def windows_folders(monkeypatch, tmp_path):
    """For the folders of `vault`."""
    scandir = os.scandir

    @contextmanager
    def listed(folder):
        with scandir(folder) as entries:
            yield map(WindowsEntry, entries)

    monkeypatch.setattr(links, "_HAS_JUNCTIONS", True)
    monkeypatch.setattr(os, "scandir", lambda at: (listed if f"{tmp_path.name}/vault" in str(at) else scandir)(at))


@pytest.mark.usefixtures("windows_folders")
def test_a_junction_is_not_followed(pmm, vault, tmp_path):
    outside = Folder(tmp_path / "outside").write({"private.md": "- The marzipan is hidden\n", "talk.jsonl": "{}\n"})
    vault.write({"MEMORY.md": "- Ana likes rain\n", "notes/own.jsonl": "{}\n"})
    (vault.path / "elsewhere").symlink_to(outside.path)
    (vault.path / "notes" / "loop").symlink_to(vault.path)
    done = pmm("query", vault, "marzipan")
    assert "hidden" not in done.stdout
    assert "elsewhere: Not read: it is a link to somewhere outside" in done.stderr
    assert [os.path.basename(file.location) for file in files_below(vault.path)] == ["own.jsonl"]


@pytest.mark.usefixtures("windows_folders")
def test_a_hard_link_to_secrets_is_known_though_a_listing_has_no_inodes(pmm, vault):
    vault.write({"MEMORY.md": "- The key is blue\n", "secrets.md": "- The key is marzipan\n"})
    os.link(vault.path / "secrets.md", vault.path / "twin.md")
    assert [result["text"] for result in pmm.json("query", vault, "key")["results"]] == ["- The key is blue"]


def test_a_file_swapped_for_a_link_is_refused_where_no_flag_does_that(vault, monkeypatch):
    monkeypatch.setattr(scan, "_NO_FOLLOWING", 0)
    vault.write({"a.md": "text"})
    (vault.path / "b.md").symlink_to("a.md")
    assert scan.read_bytes(str(vault.path / "a.md")) == b"text"
    with pytest.raises(OSError, match=r"b\.md"):
        scan.read_bytes(str(vault.path / "b.md"))


def test_a_closed_pipe_that_raises_einval_ends_a_command_quietly(pottery, tmp_path, monkeypatch):
    class ClosedPipe(io.FileIO):
        def write(self, _):
            raise OSError(errno.EINVAL, "Invalid argument")

    with ClosedPipe(tmp_path / "pipe", "w") as pipe, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", SimpleNamespace(buffer=pipe, fileno=pipe.fileno))
        assert main(["graph", str(pottery.path)]) == 0


@pytest.mark.skipif(sys.platform != "linux", reason="Elsewhere the system's certificates are not in a file.")
def test_the_systems_certificates_are_trusted_where_python_has_none(pmm, pottery, chat, tmp_path, monkeypatch):
    certificate, key = tmp_path / "certificate.pem", tmp_path / "key.pem"
    names = ["-subj", "/CN=model", "-addext", "subjectAltName=IP:127.0.0.1"]
    command = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", *names, "-out", certificate, "-keyout", key]
    subprocess.run(command, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    chat.socket = context.wrap_socket(chat.socket, server_side=True)
    chat.reply = 200, "Night power costs less [1]."
    address = f"https://127.0.0.1:{chat.server_port}"
    update_preferences(lambda stored: replace(stored, endpoint=replace(stored.endpoint, url=address)))
    for variable in ("SSL_CERT_FILE", "SSL_CERT_DIR"):
        monkeypatch.setenv(variable, str(tmp_path / "missing"))
    assert "CERTIFICATE_VERIFY_FAILED" in pmm("query", pottery, "cheaper", "--write").stderr
    monkeypatch.setattr("truststore._openssl._CA_FILE_CANDIDATES", [str(certificate)])
    assert pmm("query", pottery, "cheaper", "--write").stdout.startswith("Night power costs less")
