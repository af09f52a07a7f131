"""The list of transcript readers. The `agents` package does not import this module, so the window starts sooner."""

from pmm_desktop.agents.claude_transcripts import ClaudeTranscript
from pmm_desktop.agents.openclaw_transcripts import OpenClawTranscript
from pmm_desktop.agents.transcript_reader import TranscriptReader

READERS: tuple[type[TranscriptReader], ...] = (OpenClawTranscript, ClaudeTranscript)


def reader_for(first_record: bytes) -> type[TranscriptReader]:
    """Return the reader for a file that begins with `first_record`. The default is Claude Code's."""
    return next((reader for reader in READERS if reader.claims(first_record)), ClaudeTranscript)
