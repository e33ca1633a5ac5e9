"""The recorder on CPUs that are not at hand, for which programs/drivers.c stands in."""

import json
import os
import platform
from collections import namedtuple

import pytest

from harness import convert, pconv, query
from recording import database_of, perfs_samples
from workloads import build

PMUS = "sys/bus/event_source/devices"
SLOTS, RETIRING, BAD_SPEC, LOADS, LOADS_AUX = 0x400, 0x8000, 0x8100, 0x1CD, 0x8203
Opened = namedtuple("Opened", "type config cpu precise samples is_member")


def pmu(name, number, files=()):
    files = {"type": number, "format/event": "config:0-7", "format/umask": "config:8-15",
             **dict(files)}
    return {f"{PMUS}/{name}/{path}": text for path, text in files.items()}


BIG_CORE = {
    "events/slots": "event=0x00,umask=0x4",
    "events/topdown-retiring": "event=0x00,umask=0x80",
    "events/topdown-bad-spec": "event=0x00,umask=0x81",
    "events/mem-loads": "event=0xcd,umask=0x1",
    "events/mem-loads-aux": "event=0x03,umask=0x82",
}
INTEL = pmu("cpu", 4, BIG_CORE)
HYBRID = {**pmu("cpu_core", 4, {"cpus": "0-1", **BIG_CORE}),
          **pmu("cpu_atom", 10, {"cpus": "2-3", "events/topdown-retiring": "event=0xc2"})}
BIG_LITTLE = {**pmu("armv8_cortex_a53", 8, {"cpus": "0-1"}),
              **pmu("armv8_cortex_a72", 9, {"cpus": "2-3"})}


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    return build("drivers.c", tmp_path_factory.mktemp("drivers") / "drivers.so", "-shared", "-fPIC")


class Machine:
    """Four CPUs, with that driver and those files."""

    def __init__(self, library, demo, root, driver, files, **environment):
        self.root, self.demo, self.output = root, demo, root / "perf.data"
        cpus = {f"sys/devices/system/cpu/{name}": "0-3" for name in ("online", "present")}
        for path, text in {**cpus, **files}.items():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_text(f"{text}\n")
        self.environment = {
            **os.environ, "LD_PRELOAD": str(library), "MACHINE": str(root), "DRIVER": driver,
            "ASAN_OPTIONS": os.environ["ASAN_OPTIONS"] + ":verify_asan_link_order=0", **environment}

    def run(self, *words, **options):
        (self.root / "opened").write_text("")
        return pconv(*words, "-o", self.output, "--", self.demo, "spin", 20,
                     env=self.environment, **options)

    def record(self, *words, **options):
        return self.run("record", *words, **options).stderr

    def stat(self, *words):
        rows = json.loads(self.run("stat", "--format", "json", *words).stdout)
        return [row for row in rows if row["status"] and row["event"] != "elapsed"]

    def opened(self, cpu=None):
        lines = (self.root / "opened").read_text().splitlines()
        events = [Opened(*map(int, line.split())) for line in lines]
        return [event for event in events if cpu in (None, event.cpu)]

    def ask(self, sql):
        return query(database_of(self.output), sql)


@pytest.fixture
def machine(library, demo, tmp_path):
    return lambda *words, **environment: Machine(library, demo, tmp_path, *words, **environment)


@pytest.mark.parametrize("event, precise", [("cycles:P", 2), ("cycles:p", 1), ("cycles:uP", 0)])
def test_amd_is_as_precise_as_ibs_can_be(machine, event, precise):
    amd = machine("amd", pmu("cpu", 4))
    amd.record("-e", event)
    assert {event.precise for event in amd.opened()} == {precise}


@pytest.mark.skipif(platform.machine() != "x86_64", reason="records on x86-64")
@pytest.mark.parametrize("event, config", [
    ("L2_LINES_IN:S", 0x2F1), ("l2_lines_in:s", 0x2F1), ("L2_LINES_IN:I", 0x1F1),
    ("L2_LINES_IN:e", 0x4F1), ("L2_LINES_IN:S:u", 0x2F1), ("L2_LINES_IN:D", 0x7F1),
    ("L1D_PEND_MISS:PENDING:c=1:e", 0x1040148),
])
def test_a_unit_mask_is_no_modifier(machine, event, config):
    haswell = machine("intel", pmu("cpu", 4), LIBPFM_FORCE_PMU="hsw")
    haswell.stat("-e", event)
    enable_bits = 0x530000
    assert [event.config & ~enable_bits for event in haswell.opened()] == [config]


def test_an_old_big_little_kernel_counts_a_command_on_both_core_types(machine):
    arm = machine("arm", BIG_LITTLE)
    assert [row["raw_value"] > 0 for row in arm.stat("-r", 2, "-e", "cycles")] == [True, True]
    assert [event.cpu for event in arm.opened()] == [0, 1, 2, 3] * 2
    arm.record("-e", "cycles")
    assert [event.cpu for event in arm.opened()] == [0, 1, 2, 3]


def test_stat_goes_on_without_a_cache_event_that_the_cpu_lacks(machine):
    rows = machine("intel", INTEL).stat("-e", "L1-icache-loads,cycles")
    assert [row["status"] for row in rows] == ["not supported", "counted"]


def test_stat_still_refuses_an_event_for_its_modifiers(machine):
    said = machine("intel", INTEL).run("stat", "-e", "LLC-loads:pp", status=2).stderr
    assert "not that precise" in said


@pytest.mark.parametrize("events", ["L1-dcache-load-misses", "{L1-dcache-load-misses,cycles}:S"])
def test_record_goes_on_with_the_core_type_that_has_the_event(machine, events):
    hybrid = machine("intel", HYBRID)
    assert "CPUs 2-3 lack this event" in hybrid.record("-e", events)
    assert {event.cpu for event in hybrid.opened()} == {0, 1}
    assert ("cpu_core/L1-dcache-load-misses/",) in hybrid.ask("SELECT event FROM sample")


@pytest.mark.parametrize("events", ["cycles,L1-icache-loads", "cpu_atom/L1-dcache-load-misses/"])
def test_record_refuses_an_event_that_no_chosen_core_type_has(machine, events):
    assert "no such event" in machine("intel", HYBRID).record("-e", events, status=2)


@pytest.mark.parametrize("events, wanted", [
    ("topdown-retiring,cycles,topdown-bad-spec", [[SLOTS, RETIRING, BAD_SPEC], [0]]),
    ("topdown-retiring,topdown-bad-spec,cycles,slots", [[0], [SLOTS, RETIRING, BAD_SPEC]]),
    ("{cycles,topdown-retiring,slots}:D", [[SLOTS, 0, RETIRING]]),
    ("{topdown-retiring,cycles},r8100", [[SLOTS, RETIRING, 0, BAD_SPEC]]),
    ("topdown-retiring:u,topdown-retiring:k", [[SLOTS, RETIRING], [SLOTS, RETIRING]]),
])
def test_slots_leads_the_top_down_metrics(machine, events, wanted):
    intel, groups = machine("intel", INTEL), []
    assert all(row["raw_value"] for row in intel.stat("-e", events))
    for event in intel.opened():
        groups += [] if event.is_member else [[]]
        groups[-1].append(event.config)
    assert groups == wanted


def test_only_the_big_cores_need_slots(machine):
    rows = machine("intel", HYBRID).stat("-e", "topdown-retiring:u")
    assert [row["event"] for row in rows] == [
        "cpu_atom/topdown-retiring/u", "cpu_core/slots/u", "cpu_core/topdown-retiring/u"]


@pytest.mark.parametrize(
    "events", ["{slots,cycles,topdown-retiring}:S", "{cycles:pp,topdown-retiring}:S"])
def test_a_slots_group_is_sampled_by_another_member(machine, events):
    intel = machine("intel", INTEL)
    intel.record("-e", events)
    assert [(event.config, event.samples) for event in intel.opened(cpu=0)] == [
        (SLOTS, 0), (0, 1), (RETIRING, 0)]
    assert intel.ask("SELECT count(DISTINCT event) FROM reading WHERE delta > 0") == [(3,)]
    assert "hot" in pconv("top", intel.output).stdout
    assert perfs_samples(intel.output)


@pytest.mark.parametrize(
    "events", ["topdown-retiring", "{slots,topdown-retiring}:S", "{cycles,topdown-retiring}"])
def test_a_metric_that_no_sample_would_read_is_refused(machine, events):
    said = machine("intel", INTEL).record("-e", events, status=2)
    assert "'{slots,cycles,topdown-retiring}:S'" in said


@pytest.mark.parametrize("files, events", [
    (INTEL, "mem-loads:pp"), (INTEL, "{mem-loads-aux,mem-loads}:pp"), (HYBRID, "mem-loads:P")])
def test_loads_get_the_helper_that_their_data_sources_need(machine, files, events):
    intel = machine("intel", files)
    intel.record("-d", "-e", events)
    helper, loads = intel.opened(cpu=0)
    assert (helper.config, helper.samples, loads.config) == (LOADS_AUX, 0, LOADS)
    assert loads.samples and loads.precise >= 2
    assert "hot" in pconv("top", intel.output).stdout
    assert perfs_samples(intel.output)


def test_weights_include_the_instructions_latency(machine):
    intel = machine("intel", INTEL)
    intel.record("-W", "-e", "cycles")
    assert intel.ask("SELECT count(weight2) > 0 FROM sample_detail") == [(1,)]


@pytest.mark.parametrize("event, cpus, wanted", [
    ("imc/event=1/", "1", [0]), ("imc/event=1/", "2-3", [2]), ("imc/event=1/", "1,3", [0, 2]),
    ("per_core/event=1/", "1", [1]), ("mesh/event=1/", "3", [0]),
])
def test_an_uncore_event_counts_once_in_each_box_of_the_chosen_cpus(machine, event, cpus, wanted):
    files = {**pmu("imc", 12, {"cpumask": "0,2"}), **pmu("per_core", 13, {"cpumask": "0-3"}),
             **pmu("mesh", 14, {"cpumask": "0"})}
    for cpu, package in enumerate(["0-1", "0-1", "2-3", "2-3"]):
        files[f"sys/devices/system/cpu/cpu{cpu}/topology/thread_siblings_list"] = cpu
        files[f"sys/devices/system/cpu/cpu{cpu}/topology/core_siblings_list"] = package
    server = machine("intel", files)
    server.stat("-C", cpus, "-e", event)
    assert [event.cpu for event in server.opened()] == wanted


def test_a_term_that_an_alias_leaves_open_must_be_given(machine):
    server = machine("arm", pmu("pcie", 12, {"events/rx": "event=0x22,umask=?"}))
    for event in ("rx", "pcie/rx/"):
        assert "needs a value for 'umask'" in server.run("stat", "-e", event, status=2).stderr
    server.stat("-e", "pcie/rx,umask=3/,pcie/umask=0,rx/,rx/umask=1/")
    assert [event.config for event in server.opened()] == [0x322, 0x22, 0x122]


def test_a_gauge_is_shown_as_read(machine):
    files = pmu("msr", 12, {"events/margin": "event=7", "events/margin.snapshot": 1})
    intel = machine("intel", files)
    *intervals, whole = [row["value"] for row in intel.stat("-I", 10, "-e", "msr/margin/")]
    # The stand-in's gauge is a clock, so it only rises.
    assert len(intervals) >= 2 and intervals == sorted(intervals) and intervals[-1] == whole
    assert [delta for [delta] in intel.ask("SELECT delta FROM counter ORDER BY id")] == intervals
    warned = "SELECT severity FROM finding WHERE message GLOB '*is a gauge*'"
    assert intel.ask(warned) == [("warning",)]
    intel.stat("-e", "msr/margin/")
    assert intel.ask(warned) == []


def test_modules_have_their_files_and_do_not_overlap(machine):
    first, second, third = (0xFFFFFFFFC0000000 + 0x4000 * i for i in range(3))
    directory = f"/lib/modules/{platform.release()}"
    linux = machine("intel", {
        **INTEL,
        "proc/kallsyms": "ffffffff81000000 T _text",
        "proc/modules": f"dm_mod 40960 0 - Live {second:#x}\nown 8192 0 - Live {third:#x} (O)\n"
                        f"loop 65536 1 dm_mod, Live {first:#x}",
        f"{directory[1:]}/modules.dep": "kernel/md/dm-mod.ko.xz: kernel/loop.ko\nkernel/loop.ko:",
    })
    linux.record("-e", "cycles")
    maps = query(convert(linux.output, linux.root / "db"), f"""
        SELECT d.name, d.path, m.size FROM mapping m JOIN dso d ON d.id = m.dso_id
        WHERE m.start - {first - 2**64} BETWEEN 0 AND 0x8000 ORDER BY m.start""")
    assert maps == [("[loop]", f"{directory}/kernel/loop.ko", 0x4000),
                    ("[dm_mod]", f"{directory}/kernel/md/dm-mod.ko.xz", 0x4000),
                    ("[own]", "[own]", 8192)]
