import numpy as np
import pytest

from kdaloc import InputError, read_pssm

COLUMNS = "ARNDCQEGHILKMFPSTWYV"
SCORES = np.random.default_rng(0).integers(-13, 13, (12, 20))
SEQUENCE = "MKVLAXGHWYDE"


def format_table(width=4, suffix="  0.50 0.10"):
    header = " " * 9 + "".join(f"{letter:>{width}}" for letter in COLUMNS * 2)
    rows = [
        f"{i + 1:5d} {SEQUENCE[i]}  {''.join(f'{s:{width}d}' for s in row)} {'   5' * 20}{suffix}"
        for i, row in enumerate(SCORES)
    ]
    return "\n".join(
        ["", "Last position-specific scoring matrix", header, *rows, "", "K Lambda", ""]
    )


@pytest.mark.parametrize(
    "text", [format_table(), format_table(3), format_table(3, "  0.50  inf"), format_table(4, "")]
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_every_layout_gives_the_scores_that_were_written(tmp_path, text, newline):
    (tmp_path / "p.pssm").write_text(text, newline=newline)
    profile = read_pssm(tmp_path / "p.pssm")
    assert profile.sequence == SEQUENCE
    np.testing.assert_array_equal(profile.scores, SCORES)


def test_final_stop_is_not_a_residue(input_directory):
    profile = read_pssm(input_directory / "final-stop.pssm")
    assert (len(profile.sequence), profile.scores.shape) == (179, (179, 20))


def test_every_truncation_is_rejected(tmp_path):
    text = format_table()
    for length in range(0, text.rindex("0.50"), 7):
        (tmp_path / "truncated.pssm").write_text(text[:length])
        with pytest.raises(InputError, match=r"truncated\.pssm, line \d+"):
            read_pssm(tmp_path / "truncated.pssm")


def test_missing_row_is_named(tmp_path):
    lines = format_table().splitlines()
    (tmp_path / "p.pssm").write_text("\n".join(lines[:6] + lines[7:]))
    with pytest.raises(InputError, match="line 7: expected position 4"):
        read_pssm(tmp_path / "p.pssm")


def test_website_format_names_the_option_to_use(tmp_path):
    (tmp_path / "p.pssm").write_text("PssmWithParameters ::= {\n  pssm {\n")
    with pytest.raises(InputError, match="-out_ascii_pssm"):
        read_pssm(tmp_path / "p.pssm")
