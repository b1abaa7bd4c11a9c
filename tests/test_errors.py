import sys

import pytest


@pytest.mark.parametrize(
    ("module_name", "extra", "arguments"),
    [
        ("playwright", "pdf", ["book", "--pdf"]),
        ("nbgrader", "course", ["assignments", "course"]),
        ("nbgrader", "course", ["grade", "."]),
        ("distributed", "cluster", ["predict", "--scheduler", "127.0.0.1:1"]),
        ("torch", "esm", ["predict", "--model", "esm", "--encoder", "absent"]),
    ],
)
def test_missing_extra_is_named_before_any_output(
    module_name, extra, arguments, run_cli, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(sys.modules, module_name, None)
    result = run_cli(*arguments, input=">p\nMKV\n")
    assert (result.exit_code, result.stdout, list(tmp_path.iterdir())) == (1, "", [])
    assert f'pip install ".[{extra}]"' in result.stderr
