"""The texts that one file has had. Thousands of edits give thousands of texts, so they are held in memory as deltas."""

from functools import cached_property

from pmm_desktop.agents.tool_calls import Effect
from pmm_desktop.files.documents import blob_id
from pmm_desktop.history.sessions.patching import redone
from pmm_desktop.memo import Memo
from pmm_desktop.storage.delta_chains import DeltaChains
from pmm_desktop.text.decoding import to_text
from pmm_desktop.text.parsing.front_matter import front_matter_end


class Text:
    """One version of a file's text. Within one `Texts` pool, equal texts are the same object."""

    def __init__(self, chains: DeltaChains, blob: str, length: int) -> None:
        self._chains, self.blob = chains, blob
        #: The text's length in characters.
        self.length = length

    @property
    def data(self) -> bytes:
        return self._chains.read(self.blob) if self.blob else b""

    @property
    def value(self) -> str:
        return self.data.decode(errors="surrogateescape")

    @property
    def front_matter(self) -> str:
        return self._parts[0]

    @property
    def body_id(self) -> str:
        """A hash that is the same for texts that differ only in their front matter and line ends."""
        return self._parts[1]

    @cached_property
    def _parts(self) -> tuple[str, str]:
        text = to_text(self.value.encode(errors="replace"))
        end = front_matter_end(text)
        return text[:end], self.blob and blob_id(text[end:].strip("\n").encode())


class Texts:
    def __init__(self) -> None:
        self._chains = DeltaChains()
        self._by_blob: dict[str, Text] = {}
        self._edited = Memo[tuple[Text, Effect], Text | None]()

    def of(self, value: str | None) -> Text | None:
        if value is None:
            return None
        if (blob := blob_id(data := value.encode(errors="surrogateescape"))) not in self._by_blob:
            self._chains.add(blob, data, series="")
            self._by_blob[blob] = Text(self._chains, blob, len(value))
        return self._by_blob[blob]

    def edited(self, text: Text, effect: Effect) -> Text | None:
        """Return `text` after a tool call's edit, or None if it doesn't apply. Cached, as transcripts are replayed."""
        return self._edited.get((text, effect), None, lambda: self.of(redone(text.value, effect)))


#: Stands for the text of a file that does not exist.
GONE = Text(DeltaChains(), "", 0)
