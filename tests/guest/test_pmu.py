"""What jobs/pmu.sh recorded on the emulated arm64 PMU, as root and as an ordinary user."""

import json
import re

import pytest

GROUP_TOTALS = "SELECT sum(delta) FROM reading GROUP BY position ORDER BY position"
CALLERS_OF_HOT = """
    SELECT DISTINCT f.function FROM sample s JOIN stack_frame f USING (stack_id)
    WHERE s.function = 'hot'"""


def is_before(attempt, version):
    release = (attempt.stem.parent / "finished").read_text()
    return tuple(map(int, re.findall(r"\d+", release)[:2])) < version


def test_a_healthy_group_has_the_true_ratio_and_no_finding(pmu):
    healthy = pmu("healthy")
    [[cycles], [instructions]] = healthy.ask(GROUP_TOTALS)
    assert cycles > 90e6
    assert instructions / cycles == pytest.approx(0.5, rel=0.01)
    assert ", 0 lost, 0 throttles" in healthy.said
    assert healthy.faults() == set()


def test_a_throttled_group_diverges_and_check_says_so(pmu):
    throttled = pmu("throttled")
    if not is_before(throttled, (6, 16)):
        pytest.skip("this kernel throttles a group as a whole")
    [[cycles], [instructions]] = throttled.ask(GROUP_TOTALS)
    [[throttles]] = throttled.ask("SELECT count(start_ts) FROM throttle")
    assert instructions / cycles > 1
    assert throttles > 10 and f"{throttles} throttles" in throttled.said
    assert "group-divergence" in throttled.faults()


def test_an_old_kernel_cannot_follow_children_and_pconv_warns(pmu):
    children = pmu("children")
    is_old = is_before(children, (6, 12))
    assert ("cannot follow new threads and children" in children.said) == is_old
    assert children.ask("SELECT DISTINCT is_inherited FROM event") == [(int(not is_old),)]


def test_the_default_is_cycles_and_its_dwarf_stacks_unwind(pmu):
    default = pmu("default")
    assert default.ask("SELECT name, type, sample_freq FROM event") == [("cycles", 0, 1000)]
    assert {("unit",), ("spin",), ("main",)} <= set(default.ask(CALLERS_OF_HOT))


def test_every_spelling_of_cycles_counts_the_same(pmu):
    counts = [n for [n] in pmu("spellings").ask("SELECT count(*) FROM sample GROUP BY event_id")]
    assert len(counts) == 5
    assert min(counts) >= 50 and max(counts) - min(counts) <= 1


def test_tracepoint_fields_decode(pmu):
    names = pmu("tracepoint").ask("SELECT json_extract(fields, '$.prev_comm') FROM sample")
    assert len(names) >= 6 and set(names) == {("demo",)}


def test_stat_shows_that_it_scales(pmu):
    multiplexed = pmu("multiplexed")
    cycles, *instructions, _elapsed = json.loads(multiplexed.printed)
    assert len(instructions) == 12
    for row in instructions:
        assert row["status"] == "scaled" and row["running_percent"] < 75
        assert row["raw_value"] < row["value"] == pytest.approx(cycles["value"] / 2, rel=0.03)
    stored = multiplexed.ask("SELECT scaled_delta FROM counter WHERE event = 'r8' ORDER BY id")
    assert [value for [value] in stored] == pytest.approx([row["value"] for row in instructions])


def test_a_lone_arm_pmu_is_not_taken_for_one_core_type_of_several(pmu):
    cycles, *rows = json.loads(pmu("multiplexed-sysfs").printed)
    values = [row["value"] for row in rows if "inst_retired" in row["event"]]
    assert values == pytest.approx([cycles["value"] / 2] * 12, rel=0.05)


def test_pconv_converts_on_arm64_as_it_does_here(pmu):
    rows = pmu("healthy").ask(
        "SELECT function, count(*) FROM sample GROUP BY 1 ORDER BY 2 DESC LIMIT 2"
    )
    assert [name for name, _ in rows] == ["hot", "cold"]
    assert pmu("query").printed.split()[1:] == [f"{name},{count}" for name, count in rows]


def test_a_full_disk_stops_the_recording_and_leaves_it_usable(pmu):
    full = pmu("full")
    assert full.status == 2 and "No space left on device" in full.said
    [[samples, is_complete]] = full.ask("SELECT samples, is_complete FROM recording")
    assert samples >= 10 and not is_complete


def test_a_pinned_event_without_a_counter_is_reported(pmu):
    assert pmu("pinned").said.count("no room for r8:D") == 1
    statuses = [row["status"] for row in json.loads(pmu("pinned-stat").printed)[:-1]]
    assert sorted(statuses) == ["counted"] * 6 + ["not counted"]


def test_the_usual_rate_yields_to_a_lower_maximum(pmu):
    assert "lowers the usual rate to 1000 Hz" in pmu("lowered").said
    assert pmu("lowered").ask("SELECT sample_freq FROM event") == [(1000,)]


def test_an_ordinary_user_records_call_chains(pmu):
    user = pmu("user")
    assert user.status == 0 and "user code only" in user.said
    assert user.ask("SELECT DISTINCT event FROM sample") == [("cycles:u",)]
    assert {("spin",), ("main",)} <= set(user.ask(CALLERS_OF_HOT))


def test_an_ordinary_user_gets_off_cpu_time_without_stacks(pmu):
    user = pmu("user-off-cpu")
    assert "off-CPU time will have no stacks" in user.said
    naps = "SELECT count(*), count(stack_id) FROM off_cpu WHERE duration_ns > 9e6"
    assert user.ask(naps) == [(3, 0)]


@pytest.mark.parametrize(
    "name, cause, cure",
    [
        ("too-large", "too large for the PMU", "split it"),
        ("unsupported", "PMU has no such event", "pconv list"),
        ("too-fast", "maximum of 1000 Hz", "perf_event_max_sample_rate=2000"),
        ("forbidden", "perf_event_paranoid is 3", "perf_event_paranoid=2"),
        ("user-all", "perf_event_paranoid is 2", "perf_event_paranoid=0"),
        ("user-kernel", "perf_event_paranoid is 2", "perf_event_paranoid=1"),
        ("user-other", "belongs to another user", "as root"),
        ("user-tracepoint", "tracefs is not mounted", "mount -t tracefs"),
        ("user-locked", "perf_event_mlock_kb (516)", "smaller -m"),
    ],
)
def test_a_refusal_names_cause_and_cure(pmu, name, cause, cure):
    refused = pmu(name)
    assert refused.status == 2 and not refused.recording.exists()
    assert cause in refused.said and cure in refused.said
