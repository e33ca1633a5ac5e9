"""The data of the HTML export. tests/cli/test_page.py has the page in browsers."""

import pytest

from browser import page_data
from export_cases import AWKWARD_NAMES, NAMED, synthesized, with_awkward_names, with_stacks
from harness import SAMPLES, pconv, pconv_json
from scheduler import events, origin, switch

MS = 1000000


@pytest.mark.parametrize("name", [
    "group-throttled-6.1", "group-per-thread-6.1", "hw-multiplexed-arm64-6.1", "killed-6.1",
    "lost-two-events-6.1", "offcpu-systemwide-6.1", "stat-interval-6.1",
])
def test_the_page_has_the_findings_and_totals_of_the_commands(name):
    source = SAMPLES / f"{name}.data"
    data = page_data(source, *NAMED)
    checked = pconv_json("check", source, *NAMED, status=None)
    assert sorted(f["message"] for f in data["findings"]) == sorted(f["message"] for f in checked)
    assert not any(" WHERE " in finding["advice"] for finding in checked if finding["advice"])
    labels = {member["label"]: member["id"] for member in data["members"]}
    for profile in data["profiles"]:
        choice = "--weight" if profile["has_waits"] else "--event", profile["label"]
        stacks = pconv("export", source, "--to", "folded", *choice).stdout.splitlines()
        assert sum(int(line.split()[-1]) for line in stacks) == pytest.approx(profile["total"])
        if labels:
            readings = [r for r in data["readings"] if r["event_id"] == labels[profile["label"]]]
            assert sum(reading["delta"] for reading in readings) == profile["total"]


def test_cut_stacks_of_switches_mark_the_waits_alone(tmp_path):
    deep = "ip=4096 chain=user," + ",".join(["4096"] * 127)
    lines = [*events(), "mmap pid=10 start=4096 size=4096 path=/app"]
    for time in range(100, 20000, 100):
        lines += [switch(time, 11, 0, stack=deep), switch(time + 50, 0, 11),
                  f"sample {origin(time + 60, 11, 0, 30)} ip=4096 chain=user,4096"]
    profiles = page_data(synthesized(tmp_path, lines))["profiles"]
    assert [profile["label"] for profile in profiles
            if any(doubt["check"] == "stacks" for doubt in profile["doubts"])] == [
        "off-cpu", "wall", "sched:sched_switch"]


def test_no_name_can_end_the_data(tmp_path):
    names = {label[0] for label in page_data(with_awkward_names(tmp_path))["labels"]}
    assert names >= set(AWKWARD_NAMES.values())


def test_events_past_the_limit_are_counted(tmp_path):
    numbers = range(1, 41)
    data = page_data(synthesized(tmp_path, [*(f"event name=e{n}" for n in numbers),
                                            *(f"sample id={n} time={n}" for n in numbers)]))
    assert (len(data["profiles"]), data["events_left_out"]) == (32, 8)


def test_a_loss_begins_at_its_own_buffers_last_sample_of_any_event(tmp_path):
    samples = [f"sample id={3 + cpu} cpu={cpu} time={ms * MS}"
               for ms in range(2, 100) for cpu in (0, 1) if cpu == 0 or not 40 < ms < 60]
    database = synthesized(tmp_path, [
        "machine cpus=2", "event name=rare ids=1@0,2@1", "event name=frequent ids=3@0,4@1",
        f"sample id=2 cpu=1 time={MS}", *samples, f"lost id=4 cpu=1 time={60 * MS} count=19"])
    assert page_data(database, "--event", "rare")["losses"] == [
        {"recording_id": 1, "from_ns": 39 * MS, "to_ns": 59 * MS, "lost": 19}]
    assert page_data(database, "--cpu", "0")["losses"] == []


@pytest.mark.parametrize("flags, expected", [
    ([], {"a": 330, "a#2": 3300, "b": 33000}),
    (["--event", "b"], {"b": 33000}),
    (["--event", "a#2", "--cpu", "1"], {"a#2": 3000}),
    (["--event", "a", "--from", "100ms"], {"a": 220}),
    (["--event", "a", "--cpu", "0", "--until", "100ms"], {"a": 10}),
    (["--event", "a", "--from", "1s"], {"a": None}),
])
def test_counts_heed_the_filters(tmp_path, flags, expected):
    lines = ["machine cpus=2 counts"]
    lines += [f"event name={name} ids={2 * n + 1}@0@-1,{2 * n + 2}@1@-1"
              for n, name in enumerate("aab")]
    lines += ["thread_map tids=-1", "cpu_map cpus=0,1", "stat_config interval=100"]
    for step in 1, 2, 3:
        ns = step * 100 * MS
        lines += [f"stat id={2 * n + cpu + 1} cpu={cpu} value={step * 10 ** (1 + n + cpu)} "
                  f"enabled={ns} running={ns}" for n in range(3) for cpu in (0, 1)]
        lines.append(f"stat_round elapsed={ns}")
    counts = page_data(synthesized(tmp_path, lines), *flags)["counts"]
    assert {row["event"]: row["count"] for row in counts} == expected


@pytest.mark.parametrize("flags, words", [
    (["--to", "folded"], "--base goes with --to html"),
    (["--to", "html", "-o", "made.data"], "made.data is the base"),
    (["--to", "html"], "no sampled event in common"),
])
def test_a_base_that_will_not_do_is_refused(tmp_path, flags, words):
    with_stacks(tmp_path, [(["main"], 1)])
    done = pconv("export", SAMPLES / "plain-6.1.data", "--base", "made.data", *flags, cwd=tmp_path,
                 status=2)
    assert words in done.stderr
