"""Installs the committed tree in each supported way, and uses it once the sources are gone."""

import gzip
import json
import os
import re
import shutil

import pytest
from harness import ROOT, SAMPLES, run

SLOW_SECONDS = 3600
JOBS = f"-j{os.cpu_count()}"
HEALTHY, FAULTY = "callgraph-fp-6.1.data", "hw-ipc-throttled-arm64-6.1.data"
SYSTEM_PATH = "/usr/sbin:/usr/bin:/sbin:/bin"


def make(directory, *words):
    run("make", JOBS, "-C", directory, *words, timeout=SLOW_SECONDS,
        env=os.environ | {"MAKEFLAGS": ""})


def clone(directory):
    run("git", "clone", "-q", ROOT.as_uri(), directory)
    return directory


def assert_pconv_works(directory, pconv):
    """`pconv` runs the installed program in `directory`."""
    for name in HEALTHY, FAULTY:
        shutil.copy(SAMPLES / name, directory)
    shutil.copytree(SAMPLES / "symfs", directory / "symfs")

    pconv("convert", HEALTHY, "--symfs", "symfs", "-o", "run.db")
    hottest = json.loads(pconv("top", "run.db", "--format", "json").stdout)[0]["function"]
    assert hottest in (SAMPLES / "demo.c").read_text()
    pconv("check", "run.db")
    assert "throttl" in pconv("check", FAULTY, status=1).stdout
    for form in "folded", "pprof", "html", "fleet":
        pconv("export", "run.db", "--to", form, "-o", form)
    assert hottest in (directory / "folded").read_text()
    assert "<script" in (directory / "html").read_text()
    for path in directory / "pprof", next((directory / "fleet" / "function").iterdir()):
        assert hottest.encode() in gzip.decompress(path.read_bytes())


def install_and_use(sources, directory):
    make(sources, "install", f"PREFIX={directory / 'prefix'}")
    shutil.rmtree(sources)
    assert_pconv_works(directory, lambda *words, **options: run(
        directory / "prefix/bin/pconv", *words, cwd=directory, **options))


@pytest.fixture(scope="module")
def releases(tmp_path_factory):
    """The tarball and the package, made in a checkout that is then removed."""
    directory = tmp_path_factory.mktemp("releases")
    sources = clone(directory / "sources")
    make(sources, "dist", "deb")
    made = {kind: shutil.copy(next((sources / "build").glob(f"pconv*.{kind}")), directory)
            for kind in ("tar.gz", "deb")}
    shutil.rmtree(sources)
    return made


def test_from_a_clone(tmp_path):
    install_and_use(clone(tmp_path / "sources"), tmp_path)


def test_from_the_tarball(releases, tmp_path):
    run("tar", "-C", tmp_path, "-xf", releases["tar.gz"])
    [sources] = tmp_path.iterdir()
    assert not (sources / ".git").exists()
    install_and_use(sources, tmp_path)


@pytest.fixture(scope="module")
def bootstrapped(tmp_path_factory):
    """A minimal root of this machine's Debian release, from the mirror that its apt uses."""
    if os.geteuid() != 0 or not shutil.which("debootstrap"):
        pytest.skip("needs root and debootstrap")
    release = run("sh", "-c", '. /etc/os-release; echo "$VERSION_CODENAME"').stdout.strip()
    mirrors = run("apt-get", "indextargets", "--format", "$(REPO_URI)", "Origin: Debian",
                  f"Codename: {release}").stdout.split()
    if not mirrors:
        pytest.skip("apt knows no Debian mirror; run apt-get update on Debian")
    proxies = run("apt-config", "dump", "Acquire::http::Proxy", "Acquire::https::Proxy").stdout
    variables = {f"{scheme}_proxy": url for scheme, url in
                 re.findall(r'^Acquire::(\w+)::Proxy "(\w+://.*)";', proxies, re.M)}
    root = tmp_path_factory.mktemp("debian") / "root"
    run("unshare", "--mount", "debootstrap", "--variant=minbase", "--include=make", release, root,
        mirrors[0], env=os.environ | variables, timeout=SLOW_SECONDS)
    (root / "etc/apt/apt.conf.d/proxy.conf").write_text(proxies)
    (root / "etc/dpkg/dpkg.cfg.d/no-fsync").write_text("force-unsafe-io\n")
    shutil.copy("/etc/hosts", root / "etc")
    yield root
    shutil.rmtree(root)


@pytest.fixture
def root(bootstrapped, tmp_path):
    run("cp", "-a", bootstrapped, tmp_path / "root")
    yield tmp_path / "root"
    shutil.rmtree(tmp_path / "root")


def run_in(root, directory, *command, **options):
    """Its mounts are private, and its processes end with it."""
    enter = ("mount -t proc proc /proc; mount -t sysfs -o ro sysfs /sys;"
             "mount -t devpts -o newinstance,ptmxmode=666 devpts /dev/pts;"
             'cd "$0"; exec "$@"')
    proxies = {name: value for name, value in os.environ.items() if name.endswith("_proxy")}
    return run("unshare", "--mount", "--pid", "--kill-child", "chroot", root, "sh", "-ec", enter,
               directory, *command, timeout=SLOW_SECONDS,
               env={"PATH": SYSTEM_PATH, "HOME": "/root", **proxies}, **options)


def test_from_the_package_in_a_fresh_root(releases, root):
    shutil.copy(releases["deb"], root / "tmp/pconv.deb")
    run_in(root, "/tmp", "apt-get", "update")
    run_in(root, "/tmp", "apt-get", "install", "-y", "--no-install-recommends", "./pconv.deb")
    assert_pconv_works(root / "srv", lambda *words, **options: run_in(
        root, "/srv", "pconv", *words, **options))
    assert (root / "usr/share/man/man1/pconv-convert.1.gz").exists()
    run_in(root, "/", "dpkg", "--purge", "pconv")
    assert not [path for name in ("pconv*", "_pconv") for path in (root / "usr").rglob(name)]


@pytest.mark.parametrize("goal, sign_of_work", [("demo", r"\$ pconv top"), ("test", r"\d+ passed")])
def test_the_readme_command_in_a_fresh_root(root, goal, sign_of_work):
    sources = clone(root / "srv/pconv")
    assert f"make deps {goal}" in (sources / "README.md").read_text()
    done = run_in(root, "/srv/pconv", "make", "deps", goal, status=None)
    assert done.returncode == 0, done.stdout[-8000:] + done.stderr[-4000:]
    assert re.search(sign_of_work, done.stdout)
