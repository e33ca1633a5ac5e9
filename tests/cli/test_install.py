"""`make install`, the man pages, completion and help. tests/install/ has the slow tests."""

import os
import pty
import re
import shutil
import subprocess
import threading
from contextlib import suppress

import pytest
from harness import BUILD, ROOT, pconv, run

COMMANDS = sorted(path.stem for path in (ROOT / "cli" / "commands").glob("*.c"))
SHELLS = {
    "bash": (["bash", "--norc", "-i"], "source '{}/bash-completion/completions/pconv'"),
    "zsh": (["zsh", "-f", "-i"],
            "fpath=('{}/zsh/site-functions' $fpath); autoload compinit; compinit -u -D"),
}
# What is typed before Tab, and the line that results.
COMPLETIONS = {
    "conv": "convert",
    "--vers": "--version",
    "help timel": "help timeline",
    "only": "only one.data",
    "convert only": "convert only one.data",
    "convert --app": "convert --append",
    "x.data --app": "x.data --append",
    "convert -o only": "convert -o only one.data",
    "convert --symfs o": "convert --symfs other",
    "convert --jobs only": "convert --jobs only",
    "top --format j": "top --format json",
    "top --format=j": "top --format=json",
    "export --to fl": "export --to fleet",
    "record -- sha256s": "record -- sha256sum",
}


def make(target, destination):
    """Installs what is already built, whatever flags built it."""
    run("make", "-C", ROOT, "--old-file", BUILD / "pconv", "--old-file", "manuals", target,
        f"BUILD={BUILD}", f"DESTDIR={destination}", "PREFIX=/opt/pconv",
        env=os.environ | {"MAKEFLAGS": ""})
    return destination / "opt" / "pconv"


def require(program):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    return make("install", tmp_path_factory.mktemp("install") / "with space")


@pytest.fixture(scope="module")
def helps():
    return {command: pconv(command, "--help").stdout for command in COMMANDS}


def options_in(help_text):
    return re.findall(r"^  (?:-\w,|   ) (--[\w-]+)", help_text, re.M)


def test_the_installed_program_knows_its_version(prefix):
    assert re.fullmatch(r"pconv \d+\.\d+\.\d+\n", run(prefix / "bin/pconv", "--version").stdout)


def test_uninstall_removes_all_that_was_installed_and_nothing_else(tmp_path):
    prefix = make("install", tmp_path)
    assert (prefix / "share/doc/pconv/docs/install.md").exists()
    other = prefix / "share/man/man1/pconv-other.1"
    other.touch()
    make("uninstall", tmp_path)
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == [other]
    assert not (prefix / "share/doc/pconv").exists()


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_examples(helps, command):
    assert re.search(rf"^  {command} +\w", pconv("help", "commands").stdout, re.M)
    assert f"pconv {command} " in helps[command].partition("\nExamples:\n")[2]


def test_the_overview_fits_one_screen_and_has_every_command():
    lines = pconv("--help").stdout.splitlines()
    assert len(lines) < 24 and max(map(len, lines)) <= 80
    listed = [name for line in lines if "?" in line for name in line.rpartition("?")[2].split()]
    assert sorted(listed) == COMMANDS


def test_a_mistyped_command_gets_a_hint(tmp_path):
    assert "did you mean 'pconv convert'" in pconv("covnert", status=2, cwd=tmp_path).stderr


def render(page):
    require("groff")
    done = run("groff", "-man", "-t", "-Tascii", "-P-cbou", "-rLL=5000n", "-ww", page)
    assert not done.stderr
    return " ".join(done.stdout.split())


def test_the_overview_page_lists_every_command(prefix):
    listed = re.findall(r"pconv-(\w+)\(1\)", render(prefix / "share/man/man1/pconv.1"))
    assert sorted(listed) == COMMANDS


@pytest.mark.parametrize("command", COMMANDS)
def test_a_man_page_says_all_that_help_does(prefix, helps, command):
    page = render(prefix / f"share/man/man1/pconv-{command}.1")
    for line in re.sub(r"^(Usage|Options|Examples):", "", helps[command], flags=re.M).splitlines():
        assert " ".join(line.split()) in page


def type_into_shell(shell, prefix, directory, lines):
    """The arguments that pconv gets from each line, typed on a terminal."""
    require(shell)
    command, setup = SHELLS[shell]
    keys = [setup.format(prefix / "share"), 'pconv() { printf "%s\\n" "$*" >> typed; }',
            *lines, "exit"]
    ours, theirs = pty.openpty()

    def drain():
        with suppress(OSError):
            while os.read(ours, 4096):
                pass

    reader = threading.Thread(target=drain)
    reader.start()
    try:
        os.write(ours, "".join(f"{line}\n" for line in keys).encode())
        subprocess.run(command, stdin=theirs, stdout=theirs, stderr=theirs, cwd=directory,
                       env={"PATH": os.defpath, "HOME": str(directory), "TERM": "xterm"},
                       start_new_session=True, timeout=60)
    finally:
        os.close(theirs)
        reader.join()
        os.close(ours)
    return [line.rstrip("/=") for line in (directory / "typed").read_text().splitlines()]


@pytest.mark.parametrize("shell", SHELLS)
def test_tab_completes(shell, prefix, helps, tmp_path):
    (tmp_path / "only one.data").touch()
    (tmp_path / "other").mkdir()
    cases = dict(COMPLETIONS)
    for command, text in helps.items():
        longest = max(options_in(text) + ["--help"], key=len)
        cases[f"{command} {longest[:-1]}"] = f"{command} {longest}"
    typed = type_into_shell(shell, prefix, tmp_path, [f"pconv {start}\t" for start in cases])
    assert typed == list(cases.values())
