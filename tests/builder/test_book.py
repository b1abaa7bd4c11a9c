"""The builder, on a two-chapter book."""

import os
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from joblib import cpu_count

CHAPTER = """\
# ---
# jupyter:
#   kernelspec: {{display_name: Python 3, language: python, name: python3}}
# ---

# %% [markdown]
# # {title}

# %% tags=["parameters"]
size = 2

# %%
{code}
"""


def write_chapter(name, code, title="Title"):
    Path(f"notebooks/{name}.py").write_text(CHAPTER.format(code=code, title=title))


def read_page(name):
    return Path(f"_build/html/notebooks/{name}.html").read_text("utf-8")


@pytest.fixture(autouse=True)
def small_book(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("notebooks").mkdir()
    Path("book").mkdir()
    Path("book/intro.md").write_text("# Introduction\n")
    Path("_config.yml").write_text("execute: {execute_notebooks: 'off'}\n")
    chapters = "[{file: notebooks/01_a}, {file: notebooks/02_b}]"
    Path("_toc.yml").write_text(f"format: jb-book\nroot: book/intro\nchapters: {chapters}\n")
    Path("data.txt").write_text("first")
    write_chapter("01_a", "print(size * 1111)")
    write_chapter("02_b", "print(open('data.txt').read() * 2)")


@pytest.mark.slow
def test_only_stale_chapters_rerun_and_failure_keeps_previous_site(run_cli):
    assert "2 of 2 chapters to run" in run_cli("book").output
    assert "2222" in read_page("01_a")

    write_chapter("01_a", "print(size * 1111)", title="New prose")
    Path("data.txt").write_text("second")
    assert "1 of 2 chapters to run\nRunning 02_b" in run_cli("book").output
    assert "New prose" in read_page("01_a")
    assert "secondsecond" in read_page("02_b")

    write_chapter("01_a", "size / 0")
    failed = run_cli("book")
    assert failed.exit_code == 1
    assert "01_a.py failed in cell 3" in failed.output
    assert "ZeroDivisionError" in failed.output
    assert "2222" in read_page("01_a")


@pytest.mark.slow
def test_parameter_reaches_the_chosen_chapter(run_cli):
    assert run_cli("book", "-p", "size", "7", "--only", "1").exit_code == 0
    assert "7777" in read_page("01_a")
    assert "Not run" in read_page("02_b")


@pytest.mark.slow
def test_buttons_link_to_the_fork_and_none_launches_a_notebook(monkeypatch, run_cli):
    monkeypatch.setenv("GITHUB_REPOSITORY", "owner/fork")
    monkeypatch.setenv("GITHUB_REF_NAME", "main")
    assert run_cli("book", "--only", "1").exit_code == 0
    assert "github.com/owner/fork/" in read_page("01_a")
    assert "mybinder" not in read_page("01_a")
    assert "colab.research" not in read_page("01_a")


@pytest.mark.slow
def test_warning_is_an_error(run_cli):
    Path("book/intro.md").write_text("# Introduction\n\n[Dead](nowhere.md)\n")
    result = run_cli("book", "--only", "1")
    assert (result.exit_code, Path("_build/html").exists()) == (1, False)
    assert "nowhere" in result.output


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["book", "-p", "szie", "3"], "The parameters are size"),
        (["book", "-p", "size", "big"], "a value like 2"),
        (["book", "--only", "9"], "01_a, 02_b"),
        (["book", "--out", "book"], "not empty"),
        (["init", "book"], "not empty"),
    ],
)
def test_invalid_arguments_are_rejected_before_execution(arguments, message, run_cli):
    result = run_cli(*arguments)
    assert result.exit_code == 1
    assert message in result.output
    assert [path.name for path in Path("book").iterdir()] == ["intro.md"]


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no catchable SIGTERM")
@pytest.mark.parametrize("stop_method", ["terminate", "kill"])
def test_interrupted_build_resumes(stop_method, run_cli):
    blocking_code = "open('started', 'w').close()\nwhile os.path.exists('blocked'): time.sleep(0.1)"
    write_chapter("01_a", f"import os, time\n{blocking_code}\nprint(size * 1111)")
    Path("blocked").touch()
    with psutil.Popen([sys.executable, "-m", "kdaloc", "book", "--only", "1"]) as build:
        while not Path("started").exists():
            assert build.poll() is None
            time.sleep(0.05)
        children = build.children(recursive=True)
        getattr(build, stop_method)()
    if stop_method == "terminate":
        psutil.wait_procs(children, timeout=2)
        assert not [p for p in children if p.is_running() and p.status() != psutil.STATUS_ZOMBIE]
    assert not Path("_build/html").exists()
    Path("blocked").unlink()
    assert run_cli("book", "--only", "1").exit_code == 0
    assert "2222" in read_page("01_a")


@pytest.mark.slow
@pytest.mark.skipif(cpu_count() < 2, reason="requires two chapters to run concurrently")
def test_failed_chapter_cancels_the_running_one(run_cli):
    imports = "import os, time\n"
    write_chapter("01_a", imports + "open('pid', 'w').write(str(os.getpid()))\ntime.sleep(600)")
    write_chapter("02_b", imports + "while not os.path.exists('pid'): time.sleep(0.1)\n1 / 0")
    assert "02_b.py failed" in run_cli("book").output
    with suppress(psutil.NoSuchProcess):
        kernel = psutil.Process(int(Path("pid").read_text()))
        psutil.wait_procs([kernel], timeout=2)
        assert kernel.status() == psutil.STATUS_ZOMBIE


@pytest.mark.slow
def test_pdf_has_a_bookmark_for_each_page(run_cli):
    pypdf = pytest.importorskip("pypdf")
    pytest.importorskip("playwright")
    result = run_cli("book", "--only", "1", "--pdf")
    if "Chromium failed" in result.output and not os.environ.get("KDALOC_REQUIRE_BROWSER"):
        pytest.skip("requires Chromium")
    pdf = pypdf.PdfReader("_build/html/kdaloc.pdf")
    assert [bookmark.title for bookmark in pdf.outline] == ["Introduction", "Title", "Title"]
    assert "2222" in pdf.pages[1].extract_text()
