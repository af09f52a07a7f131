"""Semantic search: embed a vault's passages with a model, and measure how similar each is to a question.

It imports NumPy and ONNX Runtime, which take time and memory, so import it only once a model is installed.
"""

import os
import sys
from collections.abc import Generator, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cached_property, partial
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from pmm_desktop.files.documents import Document
from pmm_desktop.memo import Memo
from pmm_desktop.models.catalog import Model, ModelError
from pmm_desktop.models.encoder import Encoder, Vector
from pmm_desktop.problems import PmmError, Progress
from pmm_desktop.search.index import TextIndex
from pmm_desktop.search.vectors import FileVectors, VectorStore, most_wanted_first
from pmm_desktop.storage.index import Index
from pmm_desktop.text.parsing.entry import CAPTIONS
from pmm_desktop.text.passage import Passage
from pmm_desktop.text.terms import clauses_of

_TASK = "Encoding files for search by meaning"
#: The caller gets its turn this often while texts are being encoded.
_SLICE_SECONDS = 0.02
_NICENESS = 10
#: A vector is kept as bytes. The parts of one of length 1 are rarely above a third.
_SCALE = 250
_ROWS_AT_A_TIME = 2048
_MOST_NEAREST = 2000
#: The share of the gap to its file's nearest passage that each passage gains.
_OF_FILE = 0.1
#: A passage that is not yet encoded is taken to be as near as most that share words with a question.
_NOT_YET_ENCODED = 2.0
#: The median distance from the usual, times this, is a standard deviation that the few near passages don't widen.
_MEDIAN_TO_DEVIATION = 1.4826
_LEAST_SPREAD = 1e-3
#: Two sentences say the same if their vectors have this cosine. With the default model, two on one matter have 0.7.
_SAME_MEANING = 0.8
_PASSAGES_COMPARED = 2
_CLAUSES_COMPARED = 6
_RECENT_VECTORS = 2000
#: A small vault has too few passages to show what is usual, so these are measured with them.
_ORDINARY = (
    "The train leaves at a quarter past nine.",
    "Add two spoons of sugar and stir well.",
    "The function returns a list of integers.",
    "It rained all through the spring.",
    "Shares fell after the quarterly report.",
    "She plays the violin in an orchestra.",
    "The treaty was signed after the war.",
    "Cells divide when the signal arrives.",
)


class Nearness:
    """How similar each passage is to a question, in standard deviations above the median. Raw cosines vary by model."""

    def __init__(self, rows: NDArray[np.int64], deviations: Vector) -> None:
        self._rows, self._deviations = rows, deviations

    def of(self, passage: int) -> float:
        at = int(self._rows.searchsorted(passage))
        return float(self._deviations[at]) if at < len(self._rows) and self._rows[at] == passage else _NOT_YET_ENCODED

    def nearest(self) -> Iterator[int]:
        most = min(_MOST_NEAREST, len(self._rows))
        best = np.argpartition(-self._deviations, most - 1)[:most]
        return map(int, self._rows[best[np.argsort(-self._deviations[best], kind="stable")]])


class Meaning:
    """Semantic search of one vault with one embedding model. It names documents by their keys in the text index."""

    def __init__(self, index: Index, model: Model) -> None:
        self.model = model
        self._store = VectorStore(index, model.id)
        self._documents: Mapping[str, Document] = {}
        self._files: dict[str, FileVectors] = {}
        self._table = Memo[None, "_Table"]()
        self._backlog = Memo[None, int]()
        self._recent_vectors = Memo[str, Vector](_RECENT_VECTORS)

    def take_in(self, documents: Mapping[str, Document]) -> None:
        if documents is not self._documents:
            loaded = ((key, self._files.get(key) or self._store.load(note)) for key, note in documents.items())
            self._files, self._documents = {key: vectors for key, vectors in loaded if vectors}, documents

    @property
    def progress(self) -> Progress:
        return Progress(_TASK, len(self._files), len(self._documents))

    def backlog(self, most: int) -> int:
        """The number of texts in the notes that still need an embedding vector. Counting stops at `most`."""
        inputs = self._documents, len(self._files)
        return self._backlog.get(None, inputs, lambda: self._store.count_new(list(self._missing().values()), most))

    def encode(self, *, in_background: bool) -> Generator[Progress, None, None]:
        """Embed the texts that have no vector yet, then erase unused vectors. Stops early if the documents change.

        In the background this takes one core at low priority, and otherwise every core.
        """
        documents, missing = self._documents, self._missing()
        keys = {document.path: key for key, document in missing.items()}
        pool = ThreadPoolExecutor(1, initializer=_renice) if in_background else ThreadPoolExecutor(os.cpu_count())
        try:
            for document in most_wanted_first(list(missing.values())):
                yield from (self.progress for _ in self._store.add(document, partial(self._encode, pool)))
                if documents is not self._documents:
                    return
                if vectors := self._store.load(document):
                    self._files[keys[document.path]] = vectors
                yield self.progress
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
        self._store.keep_only(documents)

    def nearness(self, text: str, index: TextIndex) -> Nearness | None:
        """Score how close each passage is in meaning to the query `text`. None if no passage has an embedding yet."""
        inputs = index.version, self._documents, len(self._files)
        table = self._table.get(None, inputs, _Table, self._files, index.first_rows())
        if not len(table.rows):
            return None
        wanted = self._vector_of(text)
        cosines = table.cosines(wanted)
        sample = np.concatenate([cosines, self._ordinary @ wanted])
        usual = np.median(sample)
        spread = _MEDIAN_TO_DEVIATION * float(np.median(np.abs(sample - usual)))
        deviations = (cosines - usual) / max(spread, _LEAST_SPREAD)
        return Nearness(table.rows, deviations + _OF_FILE * (table.best_of_file(deviations) - deviations))

    def same_as(self, sentence: str, index: TextIndex) -> Passage | None:
        """Return the line that has a sentence of the same meaning, if one of the nearest passages has such a line."""
        nearness, wanted = self.nearness(sentence, index), self._vector_of(sentence)
        best, found = _SAME_MEANING, None
        for passage in islice(nearness.nearest(), _PASSAGES_COMPARED) if nearness else ():
            for entry in map(index.entry_at, index.passage_of(passage)):
                for clause in clauses_of(entry.text)[:_CLAUSES_COMPARED] if entry.kind not in CAPTIONS else ():
                    if (cosine := float(self._vector_of(clause) @ wanted)) > best:
                        best, found = cosine, Passage(index.group_of(passage).origin.path, entry.line, text=entry.text)
        return found

    def _vector_of(self, text: str) -> Vector:
        return self._recent_vectors.get(text, None, self._encoder.encode, text)

    @cached_property
    def _encoder(self) -> Encoder:
        try:
            return Encoder(self.model.folder, self.model.pooling)
        except PmmError as error:
            raise ModelError(f"The model {self.model.name} can't be used: {error}. Install it again.") from error

    @cached_property
    def _ordinary(self) -> Vector:
        return np.array([self._encoder.encode(text) for text in _ORDINARY])

    def _missing(self) -> dict[str, Document]:
        return {key: document for key, document in self._documents.items() if key not in self._files}

    def _encode(self, pool: ThreadPoolExecutor, texts: list[str]) -> Generator[None, None, list[bytes]]:
        jobs = [pool.submit(self._encoder.encode, text) for text in texts]
        while wait(jobs, _SLICE_SECONDS).not_done:
            yield
        return [(job.result() * _SCALE).round().clip(-127, 127).astype(np.int8).tobytes() for job in jobs]


class _Table:
    """The embedding vectors of all passages in one array, sorted by the passages' ids in the text index."""

    def __init__(self, files: Mapping[str, FileVectors], first_rows: Mapping[str, int]) -> None:
        placed = sorted((first_rows[key], file) for key, file in files.items() if file.starts and key in first_rows)
        rows = np.array([first + start for first, file in placed for start in file.starts], np.int64)
        self._vectors = np.frombuffer(b"".join(file.vectors for _, file in placed), np.int8)
        self.rows, self._passage_starts = np.unique(rows, return_index=True)
        self._file_starts = self.rows.searchsorted([first for first, _ in placed])

    def cosines(self, wanted: Vector) -> Vector:
        """Each passage's cosine similarity to the query vector `wanted`. Of a passage's vectors, the best counts."""
        vectors = self._vectors.reshape(-1, len(wanted))
        parts = (vectors[at : at + _ROWS_AT_A_TIME] for at in range(0, len(vectors), _ROWS_AT_A_TIME))
        # `@` would wake a pool of threads for each part.
        products = np.concatenate([np.einsum("ij,j->i", part.astype(np.float32), wanted) for part in parts])
        cosines: Vector = np.maximum.reduceat(products, self._passage_starts) / _SCALE
        return cosines

    def best_of_file(self, values: Vector) -> Vector:
        sizes = np.diff(self._file_starts, append=len(values))
        return np.repeat(np.maximum.reduceat(values, self._file_starts), sizes)


def _renice() -> None:
    """Lower this thread's priority, on Linux only. Elsewhere that can be done only for a whole process."""
    if sys.platform == "linux":
        os.nice(_NICENESS)
