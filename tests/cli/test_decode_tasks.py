"""Time order, and processes and their maps across fork, exec, exit and pid reuse."""

import random

import pytest
from harness import one, query, synthesize

START = """
event name=cpu-clock fields=callchain
comm pid=10 time=1 name=parent
mmap pid=10 time=2 start=0x1000 size=0x4000 pgoff=0x100000 path=/lib/a.so
"""
WHERE = "SELECT comm, s.dso, dso_offset FROM sample s JOIN stack k ON k.id = stack_id ORDER BY s.id"


def decode(tmp_path, script):
    return synthesize(tmp_path, START + script, "--no-symbols")


def test_a_fork_copies_maps_and_a_thread_shares_them(tmp_path):
    db = decode(tmp_path, """
        fork pid=11 ppid=10 time=3
        fork pid=10 tid=12 ppid=10 time=4
        mmap pid=10 time=5 start=0x1000 size=0x1000 path=/lib/b.so
        sample pid=11 time=6 mode=user ip=0x1010
        sample pid=10 tid=12 time=7 mode=user ip=0x1010""")
    assert query(db, WHERE) == [("parent", "a.so", 0x100010), ("parent", "b.so", 0x10)]
    assert query(db, "SELECT pid, tid, start_ts, creator_id FROM thread") == [
        (10, 10, None, None), (11, 11, 3, 1), (10, 12, 4, 1)]


def test_a_synthesized_fork_copies_nothing(tmp_path):
    db = decode(tmp_path, """
        fork pid=11 ppid=10 synthesized
        sample pid=11 time=6 mode=user ip=0x1010""")
    assert query(db, WHERE) == [(None, "[unknown]", 0x1010)]
    assert query(db, "SELECT start_ts, parent_id > 0 FROM process WHERE pid = 11") == [(None, 1)]


def test_exec_drops_maps_and_a_rename_keeps_them(tmp_path):
    db = decode(tmp_path, """
        sample pid=10 time=3 mode=user ip=0x1010
        comm pid=10 time=4 name=renamed
        sample pid=10 time=5 mode=user ip=0x1010
        comm pid=10 time=6 name=other exec
        sample pid=10 time=7 mode=user ip=0x1010""")
    assert query(db, WHERE) == [("parent", "a.so", 0x100010), ("renamed", "a.so", 0x100010),
                                ("other", "[unknown]", 0x1010)]
    assert one(db, "SELECT count(*) FROM thread") == 1


def test_a_first_name_covers_earlier_samples(tmp_path):
    db = decode(tmp_path, """
        sample pid=20 time=3
        comm pid=20 time=4 name=first exec
        sample pid=20 time=5
        comm pid=20 time=6 name=second
        sample pid=20 time=7""")
    assert query(db, "SELECT comm FROM sample") == [("first",), ("first",), ("second",)]


def test_an_exec_without_a_time_keeps_maps_that_came_ahead_of_it(tmp_path):
    db = synthesize(tmp_path, """
        event fields=-time
        mmap pid=10 start=0x1000 size=0x1000 path=/bin/new
        comm pid=10 name=new exec
        sample pid=10 mode=user ip=0x1010""", "--no-symbols")
    assert query(db, WHERE) == [("new", "new", 0x10)]


def test_records_of_no_known_event_still_count_and_in_time_order(tmp_path):
    db = decode(tmp_path, """
        event name=task-clock
        comm id=99 pid=10 time=5 name=renamed
        mmap id=99 pid=10 time=5 start=0x1000 size=0x1000 path=/lib/b.so
        lost id=99 time=5 cpu=3 count=7
        switch id=99 pid=10 time=7 cpu=3 out
        sample pid=10 time=4 mode=user ip=0x1010
        sample pid=10 time=6 mode=user ip=0x1010""")
    assert query(db, WHERE) == [("parent", "a.so", 0x100010), ("renamed", "b.so", 0x10)]
    assert query(db, "SELECT kind, event, cpu, ts, count FROM loss") == [("ring", None, 3, 5, 7)]
    assert one(db, "SELECT lost_records FROM health") == 7
    assert query(db, "SELECT ts, cpu, comm FROM context_switch") == [(7, 3, "renamed")]


def test_named_memory_keeps_its_name_and_gets_a_runtimes_symbols(tmp_path):
    (tmp_path / "tmp").mkdir()
    (tmp_path / "tmp/perf-10.map").write_text("10000 30000 generated\n")
    db = synthesize(tmp_path, START + "".join(f"""
        mmap pid=10 time=3 start={start} size=0x1000 path="{path}"
        sample pid=10 time=4 mode=user ip={start}""" for start, path in (
        (0x10000, "//anon"), (0x20000, "/memfd:jit (deleted)"), (0x30000, "[anon:code]"))),
        "--symfs", tmp_path)
    assert query(db, "SELECT dso, function FROM sample") == [
        (name, "generated") for name in ("[JIT] tid 10", "memfd:jit (deleted)", "[anon:code]")]


def test_simpleperfs_unread_records_are_diagnosed(tmp_path):
    db = decode(tmp_path, "record type=32775 body=0000000000000000")
    assert "SIMPLEPERF_CALLCHAIN" in one(
        db, "SELECT message FROM diagnostic WHERE code = 'record_not_stored'")


def test_a_new_map_cuts_an_old_one(tmp_path):
    samples = "".join(f"sample pid=10 time={{0}} mode=user ip={ip} chain=user,{ip},0x2801\n"
                      for ip in (0x1FFF, 0x2000, 0x3000))
    db = decode(tmp_path, samples.format(3) +
                "mmap pid=10 time=4 start=0x2000 size=0x1000 path=/lib/b.so\n" + samples.format(5))
    assert [row[1:] for row in query(db, WHERE)[3:]] == [
        ("a.so", 0x100FFF), ("b.so", 0), ("a.so", 0x102000)]
    assert query(db, """SELECT DISTINCT ts, f.dso FROM sample JOIN stack_frame f USING (stack_id)
                        WHERE level = 1""") == [(3, "a.so"), (5, "b.so")]


@pytest.mark.parametrize("birth", ["fork pid=10 ppid=1 time=6", ""])
def test_a_reused_pid_is_another_process(tmp_path, birth):
    db = decode(tmp_path, f"""
        exit pid=10 ppid=1 time=4
        sample pid=10 time=5 mode=user ip=0x1010
        {birth}
        comm pid=10 time=7 name=second
        sample pid=10 time=8 mode=user ip=0x1010""")
    assert query(db, WHERE) == [("parent", "a.so", 0x100010), ("second", "[unknown]", 0x1010)]
    assert query(db, "SELECT name, end_ts FROM process WHERE pid = 10") == [
        ("parent", 4), ("second", None)]


def test_a_process_outlives_its_first_thread(tmp_path):
    db = decode(tmp_path, """
        fork pid=10 tid=11 ppid=10 time=3
        exit pid=10 time=4
        exit pid=10 tid=11 time=9""")
    assert one(db, "SELECT end_ts FROM process") == 9


def test_idle_and_dead_tasks(tmp_path):
    db = decode(tmp_path, "sample pid=0 time=3\nsample pid=-1 time=4")
    assert query(db, "SELECT pid, tid, comm FROM sample") == [(0, 0, "swapper"), (-1, -1, None)]


def test_kernel_modules_and_bpf_programs(tmp_path):
    text = 0xFFFFFFFF81000000
    module, program = text + 0x20000000, text + 0x30000000
    db = decode(tmp_path, f"""
        mmap pid=-1 mode=kernel start={text} size=0x1000 pgoff={text} path=[kernel.kallsyms]_text
        mmap pid=-1 mode=kernel start={module} size=0x1000 path=/lib/modules/snd-hda.ko.xz
        ksymbol time=3 start={program} size=0x100 name=bpf_prog_1_first
        sample pid=10 time=4 mode=kernel ip={text + 8}
        sample pid=10 time=4 mode=kernel ip={module + 8}
        sample pid=10 time=4 mode=kernel ip={program + 8}
        ksymbol time=5 start={program} size=0x100 name=bpf_prog_1_first removed
        sample pid=10 time=6 mode=kernel ip={program + 8}
        sample pid=10 time=7 mode=guest_user ip=0x1010""")
    assert query(db, "SELECT dso, function FROM sample") == [
        ("[kernel.kallsyms]", "[unknown]"), ("[snd_hda]", "[unknown]"),
        ("bpf_prog_1_first", "bpf_prog_1_first"), *[("[unknown]", "[unknown]")] * 2]
    assert [row[2] for row in query(db, WHERE)[:3]] == [8, 8, 8]


def test_an_entry_trampoline_belongs_to_the_kernel(tmp_path):
    db = decode(tmp_path, """
        mmap pid=-1 mode=kernel start=0xfffffe0000006000 size=0x1000 path=__entry_trampoline
        sample pid=10 time=4 mode=kernel ip=0xfffffe0000006010""")
    assert query(db, "SELECT dso, function FROM sample") == [
        ("[kernel.kallsyms]", "__entry_trampoline")]


@pytest.mark.parametrize("mode, codes", [("kernel", [("module_address_hidden",)]), ("user", [])])
def test_a_module_at_address_zero_is_doubted_once_it_gets_samples(tmp_path, mode, codes):
    db = decode(tmp_path, f"""
        mmap pid=-1 mode=kernel start=0 size=-1 path=/lib/modules/last.ko
        sample pid=10 time=4 mode={mode} ip=0x1010""")
    assert query(db, "SELECT code FROM diagnostic") == codes


def test_a_header_build_id_is_not_lent_to_two_files(tmp_path):
    db = synthesize(tmp_path, """
        buildid path=/bin/x build_id=0011223344556677 mode=user
        event name=cpu-clock
        mmap pid=1 time=1 start=0x1000 size=0x1000 path=/bin/x inode=5
        mmap pid=2 time=1 start=0x1000 size=0x1000 path=/bin/x inode=6
        sample pid=1 time=2 mode=user ip=0x1010""", "--no-symbols")
    assert query(db, "SELECT build_id FROM dso") == [(None,), (None,)]
    assert query(db, "SELECT code FROM diagnostic") == [("ambiguous_build_id",)]


@pytest.mark.parametrize("form", [(), ("--pipe",)])
@pytest.mark.parametrize("marker", ["round", ""])
def test_samples_come_out_in_time_order(tmp_path, form, marker):
    chance, lines, times = random.Random(7), ["event name=cpu-clock ids=1@0,2@1,3@2"], []
    for start in range(1, 40000, 1000):
        for cpu in range(3):
            run = sorted(chance.randrange(start, start + 1400) for _ in range(400))
            lines += [f"sample id={cpu + 1} cpu={cpu} pid=1 time={time}" for time in run]
            times += run
        lines.append(marker)
    db = synthesize(tmp_path, "\n".join(lines), "--no-symbols", form=form)
    assert [time for time, in query(db, "SELECT ts FROM sample ORDER BY id")] == sorted(times)
    assert query(db, "SELECT code FROM diagnostic") == []


def test_samples_that_cannot_be_sorted_are_diagnosed(tmp_path):
    db = synthesize(tmp_path, "event flags=-sample_id_all\nsample time=9\nsample time=5")
    assert query(db, "SELECT ts FROM sample") == [(9,), (5,)]
    assert one(db, "SELECT count FROM diagnostic WHERE code = 'out_of_order'") == 1
