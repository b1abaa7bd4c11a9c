import pandas as pd
import pytest
from sklearn.datasets import load_wine

pytestmark = pytest.mark.slow


def test_report_on_a_plain_table(tmp_path, run_cli):
    load_wine(as_frame=True).frame.to_csv(tmp_path / "wine.csv")
    assert run_cli("evaluate", tmp_path / "wine.csv", "-o", tmp_path / "r.html").exit_code == 0
    page = (tmp_path / "r.html").read_text("utf-8")
    assert page.count('src="data:image/png') == page.count("src=") == 3
    assert "shuffled labels" in page
    predictions = pd.read_csv(tmp_path / "r-predictions.tsv", sep="\t")
    assert list(predictions["label"]) == list(load_wine().target)
    assert (predictions["label"] == predictions["predicted"]).mean() > 0.95


def test_labels_are_escaped(user_directory, tmp_path, run_cli):
    tmp_path /= "{braces} 'and' $quotes"
    assert run_cli("evaluate", user_directory, "-o", tmp_path / "r.html").exit_code == 0
    page = (tmp_path / "r.html").read_text("utf-8")
    assert "&lt;b&gt;out" in page
    assert "<b>" not in page
    assert "\t=rare" not in (tmp_path / "r-predictions.tsv").read_text("utf-8")


def test_invalid_table_is_reported_and_nothing_is_overwritten(tmp_path, run_cli):
    (tmp_path / "t.csv").write_text("a,label\n1,x\nn/a,y\n")
    result = run_cli("evaluate", tmp_path / "t.csv", "-o", tmp_path / "r.html")
    assert "line 3: 'n/a' in the column 'a'" in result.output
    assert "exists" in run_cli("evaluate", tmp_path / "t.csv", "-o", tmp_path / "t.csv").output
    assert [path.name for path in tmp_path.iterdir()] == ["t.csv"]


def test_rerun_replaces_the_report_but_not_read_only_predictions(tmp_path, run_cli):
    table = load_wine(as_frame=True).frame[::3].assign(remarks="none")
    table.to_csv(tmp_path / "wine.csv", index=False)
    command = ["evaluate", tmp_path / "wine.csv", "-o", tmp_path / "r.html"]
    assert [run_cli(*command).exit_code for _ in range(2)] == [0, 0]
    assert "skipped non-numeric columns: remarks" in (tmp_path / "r.html").read_text("utf-8")
    (tmp_path / "r-predictions.tsv").chmod(0o444)
    assert "read-only" in run_cli(*command).output
