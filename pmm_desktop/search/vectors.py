"""Cache the embedding vectors of a vault's passages in its index, so that only new text has to be embedded."""

import hashlib
from collections.abc import Callable, Generator, Iterator, Mapping
from itertools import islice

from msgspec import Struct
from msgspec.msgpack import Decoder

from pmm_desktop.agents.agent import Role, is_stock
from pmm_desktop.files.documents import Document
from pmm_desktop.search.passages import passages_in, texts_to_encode
from pmm_desktop.storage.index import Index, pack, unpack

_TEXTS_IN_A_BATCH = 32
_TABLES = """
    create table if not exists vector (key primary key, vector);
    create table if not exists vector_file (name primary key, listing);
"""
#: Gives the vector of each text, yielding while it waits for them.
Encode = Callable[[list[str]], Generator[None, None, list[bytes]]]


class _Listing(Struct, frozen=True, array_like=True):
    """The database keys of one file version's embeddings. `keys[i]` is for the passage at entry number `starts[i]`."""

    starts: list[int]
    keys: list[bytes]


class FileVectors(Struct, frozen=True, gc=False):
    #: A long passage has several vectors, and so comes up several times.
    starts: list[int]
    vectors: bytes


_LISTING = Decoder(_Listing)
_VECTOR = Decoder(bytes)


class VectorStore:
    """Stores one model's embedding vectors in a vault's index, keyed by a hash of the text that each was made from."""

    def __init__(self, index: Index, model_id: str) -> None:
        self._index, self._model_id = index, model_id
        index.require(_TABLES)

    def load(self, document: Document) -> FileVectors | None:
        """Return a document's stored embedding vectors, or None if the document has not been fully embedded yet."""
        found = self._index.rows("select listing from vector_file where name = ?", self._name_of(document)).fetchall()
        if not found:
            return None
        listing = unpack(found[0][0], _LISTING)
        vectors = list(map(self._vector, listing.keys))
        return FileVectors(listing.starts, b"".join(vectors)) if all(vectors) else None

    def count_new(self, documents: list[Document], most: int) -> int:
        """Count the pieces of text in `documents` that still need an embedding vector. Stop counting at `most`."""
        keys = (self._key_of(text) for document in documents for _, text in _texts_of(document))
        return sum(1 for _ in islice((key for key in keys if not self._vector(key)), most))

    def add(self, document: Document, encode: Encode) -> Iterator[None]:
        """Compute and store a document's missing embeddings. Each batch is saved, so an interruption loses little."""
        texts = list(_texts_of(document))
        listing = _Listing([start for start, _ in texts], [self._key_of(text) for _, text in texts])
        by_key = dict(zip(listing.keys, texts, strict=True))
        new = [(key, text) for key, (_, text) in by_key.items() if not self._vector(key)]
        for at in range(0, len(new), _TEXTS_IN_A_BATCH):
            batch = dict(new[at : at + _TEXTS_IN_A_BATCH])
            vectors = yield from encode(list(batch.values()))
            with self._index.writing():
                self._index.write("replace into vector values (?, ?)", zip(batch, map(pack, vectors), strict=True))
        with self._index.writing():
            self._index.rows("replace into vector_file values (?, ?)", self._name_of(document), pack(listing))

    def keep_only(self, documents: Mapping[str, Document]) -> None:
        """Erase the stored vectors that none of `documents` uses, including those made by other models."""
        wanted, rows = set(map(self._name_of, documents.values())), self._index.rows
        if gone := [(name,) for (name,) in rows("select name from vector_file").fetchall() if name not in wanted]:
            with self._index.writing():
                self._index.write("delete from vector_file where name = ?", gone)
                listings = (unpack(packed, _LISTING) for (packed,) in rows("select listing from vector_file"))
                used = {key for listing in listings for key in listing.keys}
                unused = [(key,) for (key,) in rows("select key from vector").fetchall() if key not in used]
                self._index.write("delete from vector where key = ?", unused)

    def _vector(self, key: bytes) -> bytes:
        found = self._index.rows("select vector from vector where key = ?", key).fetchall()
        return unpack(found[0][0], _VECTOR) if found else b""

    def _name_of(self, document: Document) -> str:
        return f"{self._model_id} {document.blob} {document.dialect}"

    def _key_of(self, text: str) -> bytes:
        return hashlib.blake2b(f"{self._model_id} {text}".encode(), digest_size=12).digest()


def erase_vectors(index: Index) -> None:
    if index.rows("select 1 from sqlite_master where name = 'vector'").fetchall():
        with index.writing():
            index.rows("delete from vector")
            index.rows("delete from vector_file")


def most_wanted_first(documents: list[Document]) -> list[Document]:
    """Sort documents for embedding: the agent's start-up files, memory, journals (newest first), the rest."""
    newest_first = sorted(documents, key=lambda document: document.date, reverse=True)
    return sorted(newest_first, key=lambda document: (list(Role).index(document.role), is_stock(document.path)))


def _texts_of(document: Document) -> Iterator[tuple[int, str]]:
    entries = document.entries
    return ((passage.start, text) for passage in passages_in(entries) for text in texts_to_encode(entries, passage))
