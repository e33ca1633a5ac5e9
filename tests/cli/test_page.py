"""The HTML export in Chromium and Firefox, under real clicks and keys."""

import json
import random
import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from browser import Firefox, Page, set_theme, start_chromium
from export_cases import AWKWARD_NAMES, MARKUP, NAMED, synthesized, with_awkward_names, with_stacks
from harness import IS_SANITIZED, SAMPLES, convert, pconv, pconv_json, synthesize
from recording import wait_until
from scheduler import Simulation
from tracing import Trace

THROTTLED = SAMPLES / "group-throttled-6.1.data"
PARSER = [(["main", "parse"], 100), (["main", "parse", "lex"], 100),
          (["main", "solve", "solve"], 200), (["main", "solve", "Lexer"], 600)]
FLAME, ALL = "#flame-canvas", ("--limit", "100000")
BROWSERS = ["chromium", "firefox"]
in_both = pytest.mark.parametrize("page", BROWSERS, indirect=True)
pytestmark = pytest.mark.skipif(IS_SANITIZED,
                                reason="the browser runs no C, so the plain run covers it")


@pytest.fixture(scope="module")
def chromium():
    driver = start_chromium()
    yield driver
    driver.quit()


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    driver = Firefox(tmp_path_factory.mktemp("firefox"))
    yield driver
    driver.quit()


@pytest.fixture
def page(request, tmp_path):
    """Afterwards, Chromium has asked for nothing but the page, and has logged no error."""
    browser = getattr(request, "param", "chromium")
    opened = Page(request.getfixturevalue(browser), tmp_path / "report.html")
    yield opened
    assert not re.search("NaN|undefined|null|Infinity", opened.text("main"))
    if browser == "chromium":
        assert opened.driver.get_log("browser") == []
        rows = opened.driver.get_log("performance")
        log = (json.loads(row["message"])["message"] for row in rows)
        assert {event["params"]["request"]["url"] for event in log
                if event["method"] == "Network.requestWillBeSent"
                and event["params"]["documentURL"] == opened.path.as_uri()
                } - {"data:,"} == {opened.path.as_uri()}


def figure(text):
    """A count, or a time in ns."""
    number, _, unit = text.replace(",", "").replace("−", "-").partition(" ")
    return float(number) * {"": 1, "ns": 1, "µs": 1e3, "ms": 1e6, "s": 1e9}[unit]


def shown_functions(page):
    return {row[0]: (figure(row[2]), figure(row[-3])) for row in page.rows("#functions")}


def assert_top_agrees(page, source, *flags):
    top = pconv_json("top", source, *flags, *ALL)
    assert top and sorted(shown_functions(page).values()) == [
        pytest.approx(pair, rel=1e-3) for pair in sorted((r["self"], r["total"]) for r in top)]
    return top


def window(page):
    return "--from", f"{page.value('#from')}s", "--to", f"{page.value('#to')}s"


def random_calls(directory, seed, count=600):
    """Three threads, 100 µs a sample, with recursion."""
    pick, names = random.Random(seed), "abcdefg"
    start = 0xFFFFFFFFC0000000
    lines = ["event name=ticks fields=callchain"]
    lines += [f"ksymbol time=1 start={start + 64 * i} size=64 name={name}"
              for i, name in enumerate(names)]
    lines += [f"comm pid=7 tid={tid} time=1 name=t{tid}" for tid in (7, 8, 9)]
    for n in range(1, count):
        chain = [str(start + 64 * pick.randrange(len(names)) + 8)
                 for _ in range(pick.randint(1, 5))]
        lines.append(f"sample pid=7 tid={pick.choice([7, 7, 7, 8, 8, 9])} time={n * 100003} "
                     f"mode=kernel period={pick.randint(1, 99)} ip={chain[0]} "
                     f"chain=kernel,{','.join(chain)}")
    return synthesized(directory, lines)


@in_both
def test_a_selection_has_the_figures_of_the_commands(page, tmp_path):
    database = random_calls(tmp_path, 1)
    page.open(database, view="more=Callers,Callees")
    page.drag(page.place("#timeline-body", x=0.7), page.place("#timeline-body", x=0.4))
    assert_top_agrees(page, database, *window(page))
    page.click(".lane:nth-child(2) button")
    flags = (*window(page), "--tid", "8")
    top = assert_top_agrees(page, database, *flags)
    assert {row[0]: row[4] for row in page.rows("#functions")} == {
        row["function"]: f"± {row['error_percent']:.1f}" for row in top}
    assert re.fullmatch(r"! only \d+ samples", page.texts("#functions-doubts button")[-1])

    page.click("#functions td button")
    for place, side in (2, "callers"), (3, "callees"):
        assert {name: figure(weight) for name, weight, _
                in page.rows(f"#function > :nth-child({place})")} == {
            row["function"]: row["total"]
            for row in pconv_json(side, database, page.text("#function h3"), *flags)}
    page.click("#clear")
    assert_top_agrees(page, database)


def test_the_heat_map_selects_time(page, tmp_path):
    database = random_calls(tmp_path, 2)
    page.open(database)
    page.click("#heat")
    assert page.hover("#heat-map canvas", x=0.25, y=0.99)[0] == "200 µs from 0.01 s"
    page.drag(page.place("#heat-map canvas", x=0.25, y=0.99),
              page.place("#heat-map canvas", x=0.4, y=0.51))
    assert window(page)[1::2] == ("0.01s", "0.025s")
    assert_top_agrees(page, database, *window(page))


@pytest.mark.parametrize("weight", ["off-cpu", "wall"])
def test_waits_are_cut_at_the_edges_of_a_selection(page, tmp_path, weight):
    script = re.sub(r"time=(\d+)", lambda time: f"time={int(time[1]) * 1009}",
                    Simulation(3).script())
    database = synthesize(tmp_path, script)
    page.open(database, view=f"weight={weight}&time=1230000_4560000")
    assert_top_agrees(page, database, "--weight", weight, *window(page))
    stacks = pconv("export", database, "--to", "folded", "--weight", weight, "--from", "1230us",
                   "--until", "4560us").stdout.splitlines()
    assert figure(page.text("#zoomed")[5:].partition(" (")[0]) == pytest.approx(
        sum(int(line.split()[-1]) for line in stacks), rel=1e-3)
    assert {"Running", "Waiting for a CPU", "Asleep"} <= set(page.texts("#timeline-legend span"))
    lane = page.hover(".lane canvas")
    assert sum(figure(line.partition(": ")[2]) for line in lane[1:]) == pytest.approx(
        figure(lane[0].partition(" from")[0]), rel=1e-3)


def test_a_recording_of_switches_opens_on_its_sleep(page):
    source = SAMPLES / "offcpu-6.1.data"
    page.open(source, *NAMED, view="more=functions")
    assert re.fullmatch(r"25\d\.\d ms of off-CPU time", page.text("#selected"))
    assert_top_agrees(page, source, *NAMED, "--weight", "off-cpu")


def test_waits_that_were_not_seen_whole_are_marked(page):
    page.open(SAMPLES / "offcpu-systemwide-6.1.data", view="weight=off-cpu")
    page.click("#flame-doubts button:last-child")
    assert "30.06 s is of waits whose start or end was not recorded" in page.text("#tooltip")
    assert "30.08 s (94.3%) has no stack" in page.text("#functions")
    assert page.rows("#functions")[0][3] == "68.4%"


def test_lines_are_those_of_the_command(page):
    source = SAMPLES / "callgraph-fp-6.1.data"
    page.open(source, *NAMED, view="more=Lines")
    page.click("#functions td button")
    lines = pconv_json("lines", source, page.text("#function h3"), *NAMED)
    assert {name: figure(weight) for name, weight, _ in page.rows("#function > :nth-child(4)")} == {
        f"demo.c:{row['line']}": pytest.approx(row["self"], rel=1e-3) for row in lines}


def test_a_slow_span_selects_its_time(page, tmp_path):
    enter, leave = "raw_syscalls:sys_enter", "raw_syscalls:sys_exit"
    trace = Trace({enter: ["long id", "unsigned long args[6]"], leave: ["long id", "long ret"]})
    for n in range(1, 41):
        trace.hit(enter, n * 10000, n % 2, [0] * 6)
        trace.hit(leave, n * 10000 + n * n, n % 2, 0)
    database = trace.convert(tmp_path)
    page.open(database)
    assert [(row[0], int(row[2]), figure(row[-1])) for row in page.rows("#spans-body")] == [
        (row["name"], row["calls"], pytest.approx(row["max_ns"]))
        for row in pconv_json("spans", database)]
    page.click("#spans-body tr:nth-child(2) button")
    assert [row[1] for row in page.rows("#span > :nth-child(2)")] == [
        str(sum((n * n).bit_length() == bits for n in range(1, 41, 2))) for bits in range(1, 12)]
    assert [figure(row[0]) for row in page.rows("#span > :nth-child(3)")] == [
        pytest.approx(n * n) for n in range(39, 19, -2)]
    page.click("#span tr:nth-child(2) button")
    assert window(page)[1::2] == ("0.00036s", "0.000361369s")
    assert len(page.rows("#spans-body")) == 1 and len(page.rows("#span > :nth-child(3)")) == 10


def test_a_selection_narrows_the_spans(page, tmp_path):
    enter, leave = "raw_syscalls:sys_enter", "raw_syscalls:sys_exit"
    trace = Trace({enter: ["long id", "unsigned long args[6]"], leave: ["long id", "long ret"]})
    pick = random.Random(4)
    for n in range(1, 300):
        if n % 17:
            trace.hit(enter, n * 1000, n % 3, [0] * 6)
        trace.hit(leave, n * 1000 + pick.randrange(1, 999), n % 3, pick.choice([0, 5, -2]))
    database = trace.convert(tmp_path)
    page.open(database, view="time=50010_250010")
    rows = pconv_json("spans", database, *window(page))
    keys = "calls", "errors", "unmatched", "total_ns", "p50_ns", "p99_ns", "max_ns"
    assert [[row[0], *map(figure, row[2:])] for row in page.rows("#spans-body")] == [
        [row["name"], *(pytest.approx(row[key], rel=1e-3) for key in keys)] for row in rows]
    buckets = pconv_json("spans", database, rows[0]["name"], "--histogram", *window(page))
    assert [int(row[1]) for row in page.rows("#span > :nth-child(2)") if row[1] != "0"] == [
        row["calls"] for row in buckets if row["calls"]]
    assert page.rows("#span > :nth-child(3)")[0][0] == page.rows("#spans-body")[0][-1]
    page.open(database, view="time=999_1000")
    assert "None in the selection" in page.text("#spans")

    slowest = pconv_json("spans", database)[0]["max_ns"]
    with closing(sqlite3.connect(database)) as db, db:
        db.execute("INSERT INTO _span (recording_id, name_id, task_id, start_ts, end_ts, duration, "
                   "recursive) SELECT a.recording_id, a.name_id, a.task_id, a.end_ts, a.end_ts, 0, "
                   "0 FROM _span a, _span, (VALUES (1), (2))")
    page.open(database, view="time=999_1000")
    assert "! not narrowed" in page.texts("#spans-doubts button")
    assert figure(page.rows("#spans-body")[0][2]) == pconv_json("spans", database)[0]["calls"]
    first, *others = page.rows("#span > :nth-child(3)")
    assert figure(first[0]) == slowest and len(others) == 9


@in_both
def test_the_address_keeps_the_view(page):
    page.open(SAMPLES / "group-healthy-mixed-6.1.data", *NAMED)

    def state():
        return page.value("#weight"), page.text("#zoomed"), page.value("#search"), page.picture()

    states = [state()]
    page.run("document.querySelector('#weight').focus()")
    for step in (lambda: page.press("Down"), lambda: page.click(FLAME, row=1),
                 lambda: page.press("/", *"hot")):
        step()
        states.append(state())
    assert len(set(states)) == 4 and states[0][0] != states[1][0]
    page.driver.refresh()
    assert state() == states[3]
    for steps, position in (-1, 2), (-2, 0), (1, 1):
        page.travel(steps)
        assert state() == states[position]


def test_an_address_may_name_what_is_not_there(page, tmp_path):
    page.open(with_stacks(tmp_path, PARSER),
              view="weight=x&time=9_1&range=a&threads=77&zoom=99_-1&chosen=1e9&span=y&compare=z")
    assert page.text("#zoomed") == "All: 1,000 (100.0%)."


@in_both
def test_the_keyboard_does_it_all_and_keeps_the_focus(page, tmp_path):
    page.open(random_calls(tmp_path, 3))
    page.run("document.querySelector('#timeline-body').focus()")
    page.press("Right", "Right", "Shift+Right")
    assert window(page)[1::2] == ("0.005s", "0.015s") and page.focused() == "timeline-body"
    page.press("Escape", "Tab", "Enter")
    assert page.focused().startswith("t7 7") and page.texts("#chosen-threads button") == ["t7 7 ✕"]
    page.press("/", "Tab", "Tab", "Tab", "Down", "Down", "Enter")
    assert page.focused() == "flame-scroller"
    assert page.text("#zoomed").startswith(page.text("#function h3") + ": ")
    page.press("Escape", "Tab", "Enter")
    assert page.text("#zoomed").startswith("All: ") and page.focused() == "Self"
    page.press("Tab", "Enter")
    assert page.focused() == "Total" == page.text("#functions th[aria-sort]")


def test_a_later_stretch_can_be_typed_start_first(page, tmp_path):
    page.open(random_calls(tmp_path, 3), view="time=10000000_20000000")
    page.run("document.querySelector('#from').select()")
    page.press(*"0.03", "Tab")
    page.run("document.querySelector('#to').select()")
    page.press(*"0.04", "Enter")
    assert window(page)[1::2] == ("0.03s", "0.04s")


@in_both
def test_clicks_zoom_and_a_search_counts_recursion_once(page, tmp_path):
    page.open(with_stacks(tmp_path, PARSER))
    assert page.hover(FLAME, x=0.1, row=3)[::2] == ["parse", "Total: 200 (20.0%) in 2 samples", ""]
    page.click("#search")
    page.press(*"lex")
    assert page.text("#matched") == "Matches 700 (70.0%)"
    page.click(FLAME, x=0.1, row=3)
    assert page.text("#zoomed") == "parse: 200 (20.0%)."
    assert page.text("#matched") == "Matches 100 (50.0%) of the zoom"
    page.click("#invert")
    assert page.hover(FLAME, x=0.3, row=1)[0] == "Lexer"
    page.click(FLAME, x=0.7, row=2)
    assert page.text("#zoomed") == "solve: 200 (20.0%)."
    assert "total 800 (80.0%)" in page.text("#function")


def test_a_deep_and_thin_match_comes_into_view(page, tmp_path):
    page.open(with_stacks(tmp_path, [([f"f{depth}" for depth in range(100)], 1), (["z"], 100000)]))
    assert page.hover(FLAME, row=2)[0] == "z"
    page.press("/", *"f99")
    assert page.each("#flame-scroller", "e.scrollTop + e.clientHeight") == [102 * 20]
    assert page.colour(0.001, 22) == [0xff, 0xd4, 0x3b]
    assert page.hover(FLAME, x=0.0015, row=22)[0] == "f99"
    page.run("document.querySelector('#flame-scroller').scrollTop = 0")
    wait_until(lambda: not page.text("#tooltip"))


def test_namesakes_are_told_apart(page, tmp_path):
    database = synthesized(tmp_path, [
        "event name=ticks", "mmap pid=1 start=1000 size=100 path=/a/one.so",
        "mmap pid=1 start=2000 size=100 path=/a/two.so", "sample pid=1 time=1 ip=1001 period=3",
        "sample pid=1 time=2 ip=2001 period=1"])
    with closing(sqlite3.connect(database)) as db, db:
        db.execute("UPDATE _function SET name = 'init'")
    page.open(database)
    assert page.texts("#functions td.name") == ["init (one.so)", "init (two.so)"]
    page.click("#functions tr:nth-child(2) button")
    assert "total 1 (25.0%)" in page.text("#function")
    assert sorted(page.colour(x, 2) == [0xff, 0xd4, 0x3b] for x in (0.1, 0.9)) == [False, True]


@pytest.mark.parametrize("flags, view", [([], ""), (["--normalize"], "compare=share")])
def test_a_differential_page_agrees_with_diff(page, tmp_path, flags, view):
    sides = []
    for counts in {"a": 100, "b": 100, "c": 100, "gone": 30}, {"a": 170, "b": 105, "c": 50}:
        folder = tmp_path / str(len(sides))
        folder.mkdir()
        sides.append(with_stacks(folder, [(["main", name], 10) for name in counts
                                          for _ in range(counts[name])]))
    page.open(sides[1], "--base", sides[0], view=view)
    rows = pconv_json("diff", *sides, *flags)
    assert [(row[0], figure(row[4].rstrip("%")), row[-1]) for row in page.rows("#changes")] == [
        (row["function"], pytest.approx(row["change"], abs=0.01), "noise" * row["is_noise"])
        for row in rows]
    assert [red - blue > 30 or -(blue - red > 30) for red, _, blue
            in (page.colour(x, 3) for x in (0.2, 0.7, 0.95))] == [1, 0, -1]
    assert page.hover(FLAME, x=0.7, row=3)[-1].endswith(
        f"{'+2.00 points' if flags else '+5.0%'}, which is within noise")
    page.click("#swap")
    assert page.hover(FLAME, x=0.95, row=3)[0] == "gone"


def test_a_huge_tree_keeps_its_self_weights_and_says_what_it_gave_up(page, tmp_path):
    folded = tmp_path / "stacks.txt"
    folded.write_text("main;heavy 5000\nmain;rare 1\n" + "".join(
        f"main;root{i};{'deep;' * 100}leaf{i % 2} 1\n" for i in range(3100)))
    page.open(folded, view="byTotal=1")
    assert "calls of 1 or less are merged as [light calls]" in page.text("#flame-note")
    assert page.hover(FLAME, x=0.1, row=3)[:3:2] == [
        "[light calls]", "Total: 3,101 (38.3%)"]
    assert [row[::2] for row in page.rows("#functions")[:4]] == [
        ["main", "0", "8,101"], ["heavy", "5,000", "5,000"], ["deep", "0", "3,100"],
        ["leaf0", "1,550", "1,550"]]
    assert page.text("#verdict-text") == "Read from text, so only partly checked"
    page.open(folded, view="threads=0")
    assert [row[::2] for row in page.rows("#functions")[:2]] == [
        ["heavy", "5,000", "≥ 5,000"], ["leaf0", "1,550", "≥ 1,550"]]


def test_thousands_of_threads_are_merged_before_stacks_lose_detail(page, tmp_path):
    start = 0xFFFFFFFFC0000000
    lines = ["event name=ticks"]
    lines += [f"ksymbol time=1 start={start + 64 * i} size=64 name=f{i}" for i in range(101)]
    lines += [f"sample pid=7 tid={7 + n // 101} time={2 + n} mode=kernel period=1 "
              f"ip={start + 64 * (n % 101)}" for n in range(101 * 2000)]
    lines += [f"sample pid=7 tid=2000 time=300000 mode=kernel period=1 ip={start}"]
    database = synthesized(tmp_path, lines)
    page.open(database, view="time=1000_150000&more=functions")
    assert "[light calls]" not in page.text("#flame-note")
    assert "the 1,900 least busy threads have no lane" in page.text("#timeline-note")
    assert_top_agrees(page, database, *window(page))
    page.click(".lane button")
    assert page.text("#chosen-threads").endswith(" 2000 ✕")
    page.run("location.hash = 'threads=1500'")
    wait_until(lambda: "! thread left out" in page.texts("#flame-doubts button"))


def test_the_fault_comes_first_and_is_marked_where_it_stands(page):
    page.open(THROTTLED, *NAMED)
    assert page.each("section", "e.id")[0] == "verdict"
    assert page.text("#verdict-text") == "Some of these numbers cannot be trusted"
    assert page.texts("#findings code")[:2] == ["group-divergence", "throttled"]
    assert page.each("#timeline path.throttle", "e.getAttribute('d')")[0].count("M") == 76
    assert "cpu-clock#2: 298.3 ms (4.90 times the leader)" in page.text("#groups")
    assert page.hover("#groups svg", x=0.995)[-1] == "cpu-clock#2: 298.3 ms"
    assert page.texts("#functions td.name")[:2] == ["hot", "cold"]
    assert "default-src 'none'" in page.each("meta[http-equiv]", "e.content")[0]
    page.click("#functions-doubts button")
    assert page.focused().startswith("group-divergence")


def test_a_loss_shows_in_its_tooltip_and_in_a_selection(page, tmp_path):
    times = [*range(1, 41), *range(60, 101)]
    page.open(synthesized(tmp_path, [
        "event name=ticks", *(f"sample pid=1 time={ms}000000" for ms in times),
        "lost time=60000000 count=19"]), view="time=45000000_70000000")
    assert page.hover("#timeline-body .loss")[-1].strip() == \
        "19 records lost between 39 ms and 59 ms"
    assert "! gap in the selection" in page.texts("#flame-doubts button")


def test_a_loss_stays_with_its_own_recording(page, tmp_path):
    synthesized(tmp_path, ["event name=ticks", "sample time=1", "sample time=999999999"])
    convert(SAMPLES / "lost-6.1.data", tmp_path / "made.db", "--append")
    page.open(tmp_path / "made.db", view="weight=ticks")
    assert page.texts("#timeline .loss") == []
    page.run("document.querySelector('#weight').focus()")
    page.press("Down")
    assert page.texts("#timeline-legend span") == ["Records lost"]


@pytest.mark.parametrize("name, words, heights", [
    ("hw-ipc-healthy-arm64-6.1", "(0.500 times the leader)", 1),
    ("hw-ipc-throttled-arm64-6.1", "(2.46 times the leader, but 0.500 in undisturbed", 4.93),
])
def test_unlike_members_part_only_when_one_was_stopped(page, name, words, heights):
    page.open(SAMPLES / f"{name}.data")
    assert words in page.text("#groups")
    leader, member = page.each("#groups .line", "e.getBBox().height")
    assert member / leader == pytest.approx(heights, rel=0.15)


def test_only_kernel_code_has_the_kernels_colour(page, tmp_path):
    page.open(synthesized(tmp_path, [
        "event name=cpu-clock type=1", "mmap pid=1 start=1000 size=100 path=[anon:code]",
        "ksymbol start=0xffff2000 size=0x100 name=bpf_prog_1", "sample pid=1 time=1 ip=1001",
        "sample pid=1 time=2 mode=kernel ip=0xffff2001"]), "--no-symbols")
    colours = page.colour(0.45, 2), page.colour(0.95, 2)
    assert [red > blue for red, _, blue in colours] == [False, True]


def test_markup_stays_text(page, tmp_path):
    page.open(with_awkward_names(tmp_path), "--comm", MARKUP)
    assert set(page.texts("#functions td.name")) == {"main", *AWKWARD_NAMES.values()}
    assert f"--comm {MARKUP}" in page.text("#scope")
    page.click(FLAME, row=1)
    assert page.text("#zoomed").startswith(f"{MARKUP}: ")
    assert page.texts("b") == [] and len(page.texts("script")) == 2


def test_no_name_turns_the_figures_around(page, tmp_path):
    (tmp_path / "stacks.txt").write_text("a\u202eb 123\n", encoding="utf-8")
    page.open(tmp_path / "stacks.txt")
    assert page.texts("#functions td.name") == ["a\\u202eb"]


@pytest.mark.parametrize("name, flags, selector, words", [
    ("group-healthy-6.1", [], "#verdict", "No fault found"),
    ("lost-at-end-6.1", [], "#timeline", "694 lost records"),
    ("group-per-thread-6.1", [], "#timeline", "no timestamps"),
    ("group-healthy-mixed-6.1", [], "#groups", "page-faults: 28 (89.4 per second of the leader)"),
    ("plain-6.1", [], "#flame", "record with -g"),
    ("plain-6.1", ["--from", "9s"], "#flame", "No sample passes the filters"),
    ("stat-same-1-6.1", [], "#counts", "task-clock 120.8 ms"),
    ("stat-not-counted-arm64-6.1", [], "#counts", "not counted"),
])
def test_each_kind_of_recording_gets_a_sensible_page(page, name, flags, selector, words):
    page.open(SAMPLES / f"{name}.data", *NAMED, *flags)
    assert words in page.text(selector)


def test_counts_show_their_mean_and_spread(page, tmp_path):
    lines = ["machine cpus=1 counts", "event name=faults ids=1@-1@7", "thread_map tids=7",
             "cpu_map cpus=-1", "stat_config"]
    for value in 1, 1, 2:
        lines += [f"stat id=1 cpu=-1 value={value} enabled=9 running=9",
                  "stat_round elapsed=9 final"]
    page.open(synthesized(tmp_path, lines))
    assert page.rows("#counts") == [["faults", "1.333", "± 43.3%", "100.0%", "3"]]


def test_several_recordings_are_listed_and_named_in_findings(page, tmp_path):
    others = [SAMPLES / "stat-same-1-6.1.data", SAMPLES / "group-per-thread-6.1.data"]
    pconv("convert", THROTTLED, *others, "-o", tmp_path / "all.db", *NAMED)
    page.open(tmp_path / "all.db")
    assert page.text("h1") == "3 recordings" and len(page.texts("#groups figure")) == 2
    assert f"{THROTTLED.name} (1)" in page.text("#findings summary")
    assert "Readings so far" in page.text("#groups")
    assert "added up over all recordings" in page.text("#scope")


def test_a_recording_that_lacks_the_weight_is_named(page, tmp_path):
    pconv("convert", THROTTLED, SAMPLES / "offcpu-6.1.data", "-o", tmp_path / "all.db", *NAMED)
    page.open(tmp_path / "all.db", view="weight=wall")
    assert f"{THROTTLED.name} (1) adds nothing to these figures." in page.each(
        "#flame-doubts button", "e.title")


def test_text_does_not_claim_that_nothing_was_lost(page, tmp_path):
    (tmp_path / "stacks.txt").write_text("main;work 5\n")
    page.open(tmp_path / "stacks.txt")
    assert not {"Lost records", "Throttles"} & set(page.texts("#facts dt"))
    page.open(THROTTLED)
    assert {"Lost records", "Throttles"} <= set(page.texts("#facts dt"))


def test_many_findings_of_a_kind_explain_themselves_once(page):
    page.open(SAMPLES / "stat-multiplexed-arm64-6.1.data")
    assert len(page.texts("#findings code")) == 8
    page.click("#verdict .more")
    assert page.texts("#findings code") == ["multiplexed"] * 9
    assert page.texts("#findings dt") == ["Spoils", "Cause", "Advice"]


def test_the_flame_graph_follows_the_theme(page):
    pictures = set()
    for theme in ("dark", "light"):
        set_theme(page.driver, theme)
        page.open(THROTTLED)
        pictures.add(page.picture())
    assert len(pictures) == 2


def test_long_names_are_collapsed_but_can_still_be_found(page, tmp_path):
    name = "std::map<std::basic_string<char>, std::vector<long, std::allocator<long> > >::find"
    short = "std::map<std::basic_string<char>, std::vector<…> >::find"
    page.open(with_stacks(tmp_path, [(["main", name], 1)]), view="search=allocator")
    assert page.each("#functions td button", "[e.textContent, e.title]")[0] == [short, name]
    assert page.text("#matched") == "Matches 1 (100.0%)"


def test_speedscope_shows_the_same_weights(chromium, tmp_path):
    if not shutil.which("speedscope"):
        pytest.skip("speedscope is not installed (npm install -g speedscope)")
    from selenium.webdriver.support.wait import WebDriverWait

    stacks = tmp_path / "stacks.folded"
    pconv("export", with_awkward_names(tmp_path), "--to", "folded", "-o", stacks)
    viewer = Page(chromium, Path(shutil.which("speedscope")).resolve().parents[1]
                  / "dist" / "release" / "index.html")
    chromium.get(viewer.path.as_uri())
    chromium.find_element("css selector", "input[type=file]").send_keys(str(stacks))
    WebDriverWait(chromium, 30).until(lambda _: stacks.name in chromium.title)
    chromium.find_element("css selector", "body").send_keys("3")  # the table of functions
    cells = WebDriverWait(chromium, 30).until(lambda _: viewer.texts("td"))
    chromium.get_log("browser")
    shown = {name: int(re.match(r"[\d,]+", own)[0].replace(",", ""))
             for own, name in zip(cells[1::3], cells[2::3])}
    lines = stacks.read_text().splitlines()
    written = dict(line.rpartition(";")[2].rsplit(" ", 1) for line in lines)
    assert shown == {"main": 0, **{name: int(weight) for name, weight in written.items()}}
