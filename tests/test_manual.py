"""The commands and examples of the README and the guides are run as they are written."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig

import pytest

from kdaloc.cli.main import main
from kdaloc.io.paths import COMPENDIUM_DIRECTORY

PAGES = {
    path.name: path.read_text("utf-8")
    for path in [
        COMPENDIUM_DIRECTORY / "README.md",
        *sorted(COMPENDIUM_DIRECTORY.glob("book/*.md")),
    ]
}
BLOCKS = [
    pytest.param(language, code, id=f"{page}: {code[:30].strip()}")
    for page, text in PAGES.items()
    for language, code in re.findall(r"```(bash|python)\n(.*?)```", text, re.S)
]
requires_shell = pytest.mark.skipif(sys.platform == "win32", reason="requires bash and make")


def select_blocks(*prefixes):
    return [block for block in BLOCKS if block.values[1].startswith(prefixes)]


def test_every_code_block_is_tested():
    assert select_blocks("kdaloc", "from", "python -m venv", "make") == BLOCKS
    assert not re.search(r"```\w*(?<!bash)\n(kdaloc|make|python) ", "".join(PAGES.values()))


@pytest.mark.slow
@pytest.mark.parametrize(("language", "code"), select_blocks("kdaloc", "from"))
def test_example_runs(language, code, user_directory, tmp_path, monkeypatch, request, run_cli):
    if "assignments" in code and not (COMPENDIUM_DIRECTORY / "notebooks" / "assignments").is_dir():
        pytest.skip("requires a clone")
    monkeypatch.chdir(tmp_path)
    shutil.move(user_directory, "my-proteins")
    if "--db" in code:
        database = shlex.quote(str(request.getfixturevalue("database")))
        code = code.replace("path/to/swissprot", database)
    if language == "python":
        exec(code, {})
        return
    for program, *arguments in map(shlex.split, code.splitlines()):
        result = run_cli(*arguments)
        assert (program, result.exit_code) == ("kdaloc", 0), result.output


@requires_shell
@pytest.mark.slow
@pytest.mark.parametrize(("language", "code"), select_blocks("python -m venv", "make"))
def test_setup_commands_work_in_a_copy(language, code, tmp_path, run_cli):
    """Offline, with this environment's libraries. `.ci/run` runs the final commands in full."""
    if code.startswith("make") and not shutil.which("make"):
        pytest.skip("requires make")
    copy_directory = tmp_path / "a copy"
    assert run_cli("init", str(copy_directory)).exit_code == 0
    code = re.sub(r"(?m)^(kdaloc book|python -m pytest).*", r"\1 --help", code)
    offline_environment = {
        "PATH": f"{sysconfig.get_path('scripts')}{os.pathsep}{os.environ['PATH']}",
        "PYTHONPATH": sysconfig.get_path("purelib"),
        "PIP_NO_INDEX": "1",
        "PIP_NO_BUILD_ISOLATION": "0",  # pip inverts this variable: 0 disables isolation
        "MAKEFLAGS": "ARGS=--help",
    }
    subprocess.run(
        [language, "-ec", code],
        cwd=copy_directory,
        env=os.environ | offline_environment,
        check=True,
    )
    assert next(copy_directory.glob("*env/bin/kdaloc")).is_file()


def test_every_documented_option_exists():
    parameters = (parameter for command in main.commands.values() for parameter in command.params)
    options = {name for p in parameters for name in p.opts + p.secondary_opts}
    documented = re.findall(r"`(?:kdaloc [^`]*? )?(--?[a-z][\w-]*)", "".join(PAGES.values()))
    assert documented
    assert set(documented) <= {*options, "--help"}
