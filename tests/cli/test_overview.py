"""`pconv report`, and the SOURCE that commands take when none is given."""

import lzma
import shlex
import shutil
import struct

import pytest

from harness import ROOT, SAMPLES, pconv, pconv_json, run, synthesize
from profiles import Kernel, pick
from scheduler import events, names, switch, waking
from workloads import perf, record, require

SYMFS = ["--symfs", SAMPLES / "symfs"]


def section(name, *words):
    return [row for row in pconv_json("report", *words) if row["section"] == name]


@pytest.mark.parametrize("name, sections, verdict", [
    ("callgraph-fp-6.1", "recorded verdict time functions next", None),
    ("hw-ipc-throttled-arm64-6.1", "recorded verdict functions metrics next", "FAIL"),
    ("offcpu-systemwide-6.1", "recorded verdict time waits next", None),
    ("stat-same-1-6.1", "recorded verdict counts metrics next", "OK"),
])
def test_one_screen_shows_only_what_the_recording_supports(name, sections, verdict):
    source = [SAMPLES / f"{name}.data", *SYMFS]
    lines = pconv("report", *source).stdout.splitlines()
    assert len(lines) <= 24 and all(len(line) <= 80 or "pconv " in line for line in lines)
    assert [line.split()[0].lower() for line in lines if line[0] != " "] == sections.split()
    said = section("verdict", *source)[0]["name"]
    assert said in pconv("check", *source, status=None).stdout and said.startswith(verdict or "")


def test_user_and_kernel_time_are_perfs():
    require("perf")
    recording = SAMPLES / "zstd-6.1.data"
    text = perf("report", "-i", recording, "--stdio", "-q", "-F", "period,sym").stdout
    rows = [line.split() for line in text.splitlines() if line]
    assert dict(pick(section("time", recording), "name", "value")) == {
        mode: sum(int(row[0]) for row in rows if row[1] == mark)
        for mode, mark in [("user", "[.]"), ("kernel", "[k]")]}


def test_time_adds_up_to_the_lives_of_the_threads():
    recording = SAMPLES / "switch-events-6.1.data"
    rows = section("time", recording)
    [whole] = pconv_json("sql", recording, "SELECT sum(duration_ns) AS ns FROM thread_state")
    assert sum(row["value"] for row in rows) == pytest.approx(whole["ns"], abs=2)
    assert {"user", "asleep"} <= {row["name"] for row in rows}


def test_time_that_bpf_leaves_unknown_counts_once(tmp_path):
    def wait(event, time, ns):
        return f"sample id={event} pid=1 time={time} raw={struct.pack('<QQHH', ns, 1, 1, 0).hex()}"

    database = synthesize(tmp_path, "\n".join([
        "event name=cpu-clock type=1 config=0",
        *(f"event name=offcpu-{name} type=1 config=10 fields=raw" for name in ("long", "short")),
        wait(2, 1100, 100), "sample id=1 pid=1 time=1500 ip=1 mode=user period=600",
        wait(2, 2000, 200), wait(3, 2000, 70)]) + "\n")
    assert pick(section("time", database), "name", "value") == [
        ("user", 600), ("asleep", 370), ("unknown", 30)]


def test_threads_that_never_ran_do_not_bury_the_waits(tmp_path):
    database = synthesize(tmp_path, "\n".join([
        *events(), *names(client=11, server=12, spare=13), switch(1000, 0, 11),
        switch(1010, 0, 12, cpu=1), switch(1100, 11, 0), waking(1900, 12, 11),
        switch(1910, 0, 11), switch(1920, 12, 0, cpu=1), switch(3000, 11, 0)]) + "\n")
    assert {row["name"] for row in section("waits", database)} == {"client", "server"}
    assert section("time", database)[0]["detail"] == "(all threads but 1 idle)"
    assert section("waits", database, "--comm", "spare")[0]["value"] == 2000
    assert "--by waker" in pconv("report", database, "--to", "900ns", "--comm", "client").stdout


def test_a_thread_of_unknown_state_is_not_called_idle(tmp_path):
    database = synthesize(tmp_path, "\n".join([
        *events(target=11), switch(100, 11, 0), switch(200, 12, 11), switch(300, 11, 0)]) + "\n")
    assert section("time", database)[0]["detail"] == "(all threads together)"


def test_a_filter_on_samples_does_not_inherit_the_time_of_the_states():
    source = [SAMPLES / "switch-events-6.1.data", "--mode", "user"]
    assert pick(section("time", *source), "name", "value") == [
        ("user", sum(row["self"] for row in pconv_json("top", *source)))]


def test_samples_of_one_mode_do_not_pass_for_all_time(tmp_path):
    database = synthesize(tmp_path, "event name=cpu-clock:u type=1 config=0 flags=exclude_kernel\n"
                                    "sample pid=1 time=1 ip=1\n")
    assert pick(section("time", database), "name", "detail") == [
        ("user", "(only this mode was sampled)")]


def test_an_older_database_says_that_it_lacks_the_waits(tmp_path):
    packed = ROOT / "tests/fixtures/schema1/all.db.xz"
    (tmp_path / "perf.db").write_bytes(lzma.decompress(packed.read_bytes()))
    assert "convert it again" in pconv("report", cwd=tmp_path).stderr


def test_the_next_commands_run_as_printed(tmp_path):
    kernel = Kernel("main", "it's$odd")
    database = kernel.convert(tmp_path / "a b.db", ["event name=cycles fields=callchain"], [
        f"sample pid=1 time={i + 1} " + kernel.stack("it's$odd", "main") for i in range(200)])
    commands = [shlex.split(row["name"]) for row in section("next", database)]
    assert ["pconv", "tree", str(database), "--callers", "it's$odd"] in commands
    for words in commands:
        assert pconv(*words[1:], cwd=tmp_path).returncode == 0


def test_the_default_source_is_the_database_only_while_it_is_current(tmp_path):
    def ask(*words):
        return pconv(*words, cwd=tmp_path, status=None)

    def label():
        return ask("sql", "SELECT value FROM metadata WHERE key = 'label.made'").stdout

    assert "no perf.data here" in ask("top").stderr
    shutil.copy(SAMPLES / "callgraph-fp-6.1.data", tmp_path / "perf.data")
    assert "spin" in ask("callers", "hot", *SYMFS).stdout
    ask("convert", "perf.data", "--label", "made=before", *SYMFS)
    (tmp_path / "perf.data").touch()
    shutil.copy(shutil.which("true"), tmp_path / "spin")
    assert "before" in label() and "cold" in ask("tree", "spin").stdout
    assert "cold" not in ask("top", "--no-symbols").stdout
    assert "needs SOURCE FUNCTION" in ask("callers", "perf.db").stderr
    assert "No such file" in ask("tree", "pref.data").stderr
    assert ask("check").stdout == ask("check", "perf.db").stdout
    shutil.copy(SAMPLES / "plain-6.1.data", tmp_path / "perf.data")
    assert "before" not in label() and "perf.db was not made" in ask("top").stderr
    (tmp_path / "perf.data").unlink()
    assert "before" in label()


def test_top_by_process_cgroup_and_mapping_agree_with_perf(tmp_path):
    command, flags = ["sh", "-c", "ls; ls"], ["-c1", "-d", "--all-cgroups"]
    recording = record(tmp_path / "perf.data", command, *flags, event="page-faults:u")
    own = tmp_path / "own.data"
    pconv("record", "-o", own, "-e", "page-faults:u", *flags, "--", *command)

    def theirs(field):
        return sorted(map(int, run("sh", "-c", "sort | uniq -c | awk '{print $1}'", input=perf(
            "script", "-i", recording, "-F", field).stdout).stdout.split()))

    def ours(key):
        return {row.get(key) or row["pid"]: row["samples"]
                for row in pconv_json("top", recording, "--by", key)}

    def perf_report(key, *flags):
        text = perf("report", "-i", recording, "--stdio", "-q", "-n", "-s", key, *flags).stdout
        return {row[-1]: int(row[1]) for row in map(str.split, text.splitlines()) if row}

    assert sorted(ours("process").values()) == theirs("pid")
    assert ours("cgroup") == perf_report("cgroup")
    assert pick(pconv_json("top", own, "--by", "cgroup"), "cgroup") == [tuple(ours("cgroup"))]
    assert ours("mapping")["libc.so.6"] == perf_report("dso_daddr", "--mem-mode")["libc.so.6"]
    assert "record with -d" in pconv("top", SAMPLES / "plain-6.1.data", "--by", "mapping",
                                     status=2).stderr
