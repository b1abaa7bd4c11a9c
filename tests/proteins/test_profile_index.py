from kdaloc import Record
from kdaloc.proteins.profile_index import ProfileIndex

INDEX = ProfileIndex([("a", "MKV", 1), ("b", "MKV", 2), ("c", "MKU", 3)])


def test_name_selects_among_identical_sequences():
    assert [INDEX.find_profile(Record(name, "", "MKV")) for name in "ab"] == [1, 2]


def test_sequence_takes_precedence_over_name():
    record = Record("a", "", "MKX")  # U and X are both unknown residues
    assert INDEX.find_profile(record) == 3
    assert INDEX.has_name_conflict(record)
    assert INDEX.find_unused_names([record]) == ["a", "b"]
    assert INDEX.find_profile(Record("a", "", "MMM")) is None
