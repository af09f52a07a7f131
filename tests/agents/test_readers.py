"""Which agent's reader gets a transcript."""

from pmm_desktop.agents import transcripts
from pmm_desktop.agents.transcript_reader import TranscriptReader


class Newcomer(TranscriptReader):
    @classmethod
    def claims(cls, first_record):
        return b"newcomer" in first_record


def test_a_reader_that_is_added_last_gets_the_files_that_it_claims(monkeypatch):
    monkeypatch.setattr(transcripts, "READERS", (*transcripts.READERS, Newcomer))
    assert transcripts.reader_for(b'{"newcomer": 1}') is Newcomer
    assert transcripts.reader_for(b'{"type": "session"}').id == "openclaw"
    assert transcripts.reader_for(b'{"type": "user"}').id == "claude-code"
