"""The agents whose transcripts can be read. The window starts sooner without them, so `agents` does not import this."""

from pmm_desktop.agents.claude_transcripts import ClaudeTranscript
from pmm_desktop.agents.openclaw_transcripts import OpenClawTranscript
from pmm_desktop.agents.transcript_reader import TranscriptReader

READERS: tuple[type[TranscriptReader], ...] = (OpenClawTranscript, ClaudeTranscript)


def reader_for(first_record: bytes) -> type[TranscriptReader]:
    """The first that claims a file, whichever agent the vault is taken for. Claude Code's have no header to claim."""
    return next((reader for reader in READERS if reader.claims(first_record)), ClaudeTranscript)
