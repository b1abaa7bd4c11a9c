from pathlib import Path

import pytest

from kdaloc.io.delimited import detect_delimiter


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a,b\n1,2", ","),
        ("a;b\n1,5;2,5", ";"),
        ("Title, with; marks\na\tb\n1,5\t2\n3,5\t4", "\t"),
        ("One\nTwo\nThree\na,b\n1,2", ","),
        ("a,b\n1,x;y\n2,z\n3,z", ","),
    ],
)
def test_delimiter_splits_most_lines(text, expected):
    assert detect_delimiter(text.splitlines(), Path("table")) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [("p1,a;b\np2,c;d", ","), ("p1 a,b\np2 c,d", " "), ("My title\nA note\np1, cell wall", ",")],
)
def test_known_ids_decide_the_delimiter(text, expected):
    assert detect_delimiter(text.splitlines(), Path("table"), {"p1", "p2"}.__contains__) == expected
