"""Matching profiles to proteins."""

from collections.abc import Iterable

from kdaloc.io.paths import hash_text
from kdaloc.proteins.fasta import Record
from kdaloc.proteins.residues import mask_rare_residues


class ProfileIndex[T]:
    """Finds a protein's profile by sequence. A name matters only among identical sequences.

    An entry is (name, sequence, value). The value, of type T, is a Profile or its path.
    """

    def __init__(self, entries: Iterable[tuple[str, str, T]]) -> None:
        self._entries = [(name, _make_key(sequence), value) for name, sequence, value in entries]
        self._by_name = {name: (key, value) for name, key, value in self._entries}
        self._by_key = {key: value for _, key, value in self._entries}

    def find_profile(self, record: Record) -> T | None:
        """Return the value for the record's sequence, preferring the entry named by its id."""
        key = _make_key(record.sequence)
        named_key, named_value = self._by_name.get(record.id, (None, None))
        return named_value if named_key == key else self._by_key.get(key)

    def has_name_conflict(self, record: Record) -> bool:
        """Return whether the entry named by the record's id has a different sequence."""
        if record.id not in self._by_name:
            return False
        named_key, _ = self._by_name[record.id]
        return named_key != _make_key(record.sequence)

    def find_unused_names(self, records: Iterable[Record]) -> list[str]:
        """Return the names of the entries whose sequence is not among `records`."""
        used_keys = {_make_key(record.sequence) for record in records}
        return [name for name, key, _ in self._entries if name and key not in used_keys]


def _make_key(sequence: str) -> str:
    return hash_text(mask_rare_residues(sequence))
