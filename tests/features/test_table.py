import pytest

from kdaloc import InputError, InputWarning
from kdaloc.features.table import read_feature_table


@pytest.mark.parametrize(
    "text",
    [
        "a,b,label\n1.5,2,x\n3,-4,y\n",
        "\ufeffMy data, 2024\r\n\r\nID;a;b;Class\r\n7;1,5;2;x\r\n;;;\r\n8;3;-4; y \r\n",
        "Title\nlabel\ta\tb\nx\t1.5\t2\n\ny\t3\t−4",
        ',a,b,target\n0,1.5,2,"x"\n1,3,-4,"y"\n',
    ],
)
def test_table_variants_give_same_result(tmp_path, text):
    (tmp_path / "t").write_bytes(text.encode())
    table = read_feature_table(tmp_path / "t")
    assert (table.X.tolist(), list(table.labels)) == ([[1.5, 2], [3, -4]], ["x", "y"])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,kind\n1,x\n", "--label"),
        ("a,b,label\n1,,x\n2,3,y\n", "line 2.*'b'"),
        ("a,label\n1,x,3\n", "line 2"),
        ("a,label\n12_3,x\n", "'12_3'"),
        ("a;b;label\n912;0,5;x\n2.559;1;y\n", "line 3.*thousands"),
        ("", "header"),
    ],
)
def test_errors_name_their_cause(tmp_path, text, cause):
    (tmp_path / "t").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_feature_table(tmp_path / "t")


def test_text_column_is_skipped_and_labels_are_normalized(tmp_path):
    (tmp_path / "t").write_text("a,label,remarks\n1,in,checked\n2,in\n3,In.,\n")
    with pytest.warns(InputWarning, match="remarks|'In.' as 'in'"):
        table = read_feature_table(tmp_path / "t")
    assert (table.X.tolist(), set(table.labels)) == ([[1], [2], [3]], {"in"})


def test_wide_table_exceeds_no_csv_field_limit(tmp_path):
    header = ",".join(f"x{index}" for index in range(30_000))
    (tmp_path / "t").write_text(f"{header},label\n" + f"{'0.125,' * 30_000}a\n" * 2)
    assert read_feature_table(tmp_path / "t").X.shape == (2, 30_000)


def test_blank_families_are_not_one_family(tmp_path):
    (tmp_path / "t").write_text("a,label,family\n1,x,f\n2,y,f\n3,x,\n4,y,\n4,y,\n")
    assert read_feature_table(tmp_path / "t").groups.tolist() == [0, 0, 1, 2, 2]
