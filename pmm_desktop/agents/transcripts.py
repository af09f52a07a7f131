"""The parser for each agent's transcripts. To keep start-up fast, `agents/__init__.py` doesn't import this module."""

from pmm_desktop.agents.claude_transcripts import ClaudeTranscript
from pmm_desktop.agents.openclaw_transcripts import OpenClawTranscript
from pmm_desktop.agents.transcript_reader import TranscriptReader

READERS: tuple[type[TranscriptReader], ...] = (OpenClawTranscript, ClaudeTranscript)


def reader_for(first_record: bytes) -> type[TranscriptReader]:
    """Return the parser class for a transcript that begins with `first_record`. The default is Claude Code's parser."""
    return next((reader for reader in READERS if reader.claims(first_record)), ClaudeTranscript)
