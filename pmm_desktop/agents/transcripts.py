"""The list of transcript readers. `agents` does not import it, since the window starts sooner without it."""

from pmm_desktop.agents.claude_transcripts import ClaudeTranscript
from pmm_desktop.agents.openclaw_transcripts import OpenClawTranscript
from pmm_desktop.agents.transcript_reader import TranscriptReader

READERS: tuple[type[TranscriptReader], ...] = (OpenClawTranscript, ClaudeTranscript)


def reader_for(first_record: bytes) -> type[TranscriptReader]:
    """Return the reader for a file that begins with `first_record`. The default is Claude Code's."""
    return next((reader for reader in READERS if reader.claims(first_record)), ClaudeTranscript)
