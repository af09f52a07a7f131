"""The agents whose transcripts can be read. The window starts sooner without them, so `agents` does not import this."""

from pmm_desktop.agents.claude_transcripts import ClaudeTranscript
from pmm_desktop.agents.openclaw_transcripts import OpenClawTranscript
from pmm_desktop.agents.transcript_reader import TranscriptReader

#: The first that claims a file reads it, whichever agent the vault is taken for.
READERS: tuple[type[TranscriptReader], ...] = (OpenClawTranscript, ClaudeTranscript)
