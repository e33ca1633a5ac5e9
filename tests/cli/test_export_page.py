"""The HTML export: its data, then the page in Chromium under real clicks."""

import json
import re
import shutil
from pathlib import Path

import pytest

from browser import set_theme, start_chromium
from export_cases import (AWKWARD_NAMES, MARKUP, NAMED, awkward_weights, synthesized,
                          with_awkward_names, with_stacks)
from harness import IS_SANITIZED, SAMPLES, pconv, pconv_json

THROTTLED = SAMPLES / "group-throttled-6.1.data"
ROW_HEIGHT = 20


def page_data(source, *flags):
    page = pconv("export", source, "--to", "html", *flags).stdout
    return json.loads(re.search(r'type="application/json">([^<]*)</script>', page)[1])


@pytest.mark.parametrize("name", [
    "group-throttled-6.1", "group-per-thread-6.1", "hw-multiplexed-arm64-6.1", "killed-6.1",
    "lost-two-events-6.1", "offcpu-systemwide-6.1", "stat-interval-6.1",
])
def test_every_part_of_the_page_has_the_same_totals(name):
    data = page_data(SAMPLES / f"{name}.data", *NAMED)
    checked = pconv_json("check", SAMPLES / f"{name}.data", *NAMED, status=None)
    assert sorted(f["message"] for f in data["findings"]) == sorted(f["message"] for f in checked)
    labels = {member["label"]: member["id"] for member in data["members"]}
    for event in data["events"]:
        flame = event["flame"]
        assert sum(flame["boxes"][2::4]) * flame["unit"] == flame["total"] > 0
        assert sum(row["self"] for row in event["functions"]) == flame["total"]
        if data["bucket_ns"]:
            assert sum(bucket["weight"] for bucket in event["buckets"]) == flame["total"]
        if labels:
            readings = [r for r in data["readings"] if r["event_id"] == labels[event["label"]]]
            assert sum(reading["delta"] for reading in readings) == flame["total"]


def test_no_name_can_end_the_data(tmp_path):
    [event] = page_data(with_awkward_names(tmp_path))["events"]
    assert {row["function"]: row["self"] for row in event["functions"] if row["self"]} \
        == awkward_weights()


def test_a_huge_graph_keeps_its_heaviest_boxes(tmp_path):
    light = [([f"root{i}", *["deep"] * 100], 1) for i in range(2000)]
    [event] = page_data(with_stacks(tmp_path, [*light, (["heavy"], 5)]))["events"]
    flame = event["flame"]
    assert (flame["total"], flame["left_out"]) == (2005, 1)
    assert [flame["labels"][2 * label] for label in flame["boxes"][1::4]] == ["app", "heavy"]


def test_events_past_the_limit_are_counted(tmp_path):
    numbers = range(1, 41)
    data = page_data(synthesized(tmp_path, [*(f"event name=e{n}" for n in numbers),
                                            *(f"sample id={n} time={n}" for n in numbers)]))
    assert (len(data["events"]), data["events_left_out"]) == (32, 8)


@pytest.fixture(scope="module")
def chromium():
    if IS_SANITIZED:
        pytest.skip("the browser runs no C, so the plain run covers it")
    driver = start_chromium()
    yield driver
    driver.quit()


class Page:
    def __init__(self, driver, path):
        self.driver, self.path = driver, path

    def open(self, source, *flags):
        pconv("export", source, "--to", "html", "-o", self.path, *flags)
        self.driver.get(self.path.as_uri())

    def find(self, selector):
        return self.driver.find_element("css selector", selector)

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map((e) => e.textContent)"
        return self.driver.execute_script(script, selector)

    def text(self, selector):
        return self.find(selector).text

    def pointer_at_box(self, share, row):
        """Actions that begin `share` of the way across that row of the flame graph."""
        from selenium.webdriver import ActionChains

        canvas = self.find("canvas")
        width, height = canvas.size["width"], canvas.size["height"]
        return ActionChains(self.driver, duration=0).move_to_element_with_offset(
            canvas, int((share - 0.5) * width), int((row + 0.5) * ROW_HEIGHT - height / 2))

    def picture(self):
        return self.driver.execute_script("return document.querySelector('canvas').toDataURL()")

    def requests(self):
        log = self.driver.get_log("performance")
        events = (json.loads(row["message"])["message"] for row in log)
        return {event["params"]["request"]["url"] for event in events
                if event["method"] == "Network.requestWillBeSent"
                and event["params"]["documentURL"] == self.path.as_uri()}


@pytest.fixture
def page(chromium, tmp_path):
    """Afterwards, the page has asked for nothing but itself, and has logged no error."""
    opened = Page(chromium, tmp_path / "report.html")
    yield opened
    assert chromium.get_log("browser") == []
    assert opened.requests() - {"data:,"} == {opened.path.as_uri()}


def test_the_fault_comes_first_and_is_drawn(page):
    page.open(THROTTLED, *NAMED)
    assert page.find("section").get_attribute("id") == "verdict"
    assert page.text("#verdict-text") == "Some of these numbers cannot be trusted"
    assert page.texts("#findings code") == ["group-divergence", "throttled"]
    assert page.find("#timeline path.throttle").get_attribute("d").count("M") == 76
    assert "Time since the start (ms)" in page.texts("#timeline text")
    assert "cpu-clock#2: 298.3 ms (4.90 times the leader)" in page.text("#groups")
    assert page.texts("#functions td.name")[:2] == ["hot", "cold"]
    assert "default-src 'none'" in page.find("meta[http-equiv]").get_attribute("content")

    page.find("#flame option:nth-child(2)").click()
    assert page.text("#zoomed") == "All: 298.3 ms (100.0%)."
    assert page.find("#timeline select").get_attribute("value") == "cpu-clock#2"


@pytest.mark.parametrize("name, words, heights", [
    ("hw-ipc-healthy-arm64-6.1", "(0.500 times the leader)", 1),
    ("hw-ipc-throttled-arm64-6.1", "(2.46 times the leader, but 0.500 in undisturbed", 4.93),
])
def test_unlike_members_part_only_when_one_was_stopped(page, name, words, heights):
    page.open(SAMPLES / f"{name}.data")
    assert words in page.text("#groups")
    leader, member = (page.find(f"#groups {line}").rect for line in (".line", ".line.dashed"))
    assert member["height"] / leader["height"] == pytest.approx(heights, rel=0.15)


def test_only_kernel_code_has_the_kernels_colour(page, tmp_path):
    page.open(synthesized(tmp_path, [
        "event name=cpu-clock type=1", "mmap pid=1 start=1000 size=100 path=[anon:code]",
        "ksymbol start=0xffff2000 size=0x100 name=bpf_prog_1", "sample pid=1 time=1 ip=1001",
        "sample pid=1 time=2 mode=kernel ip=0xffff2001"]), "--no-symbols")
    row = page.driver.execute_script("""const canvas = document.querySelector('canvas');
        const y = arguments[0] * devicePixelRatio;
        return [...canvas.getContext('2d').getImageData(0, y, canvas.width, 1).data]""",
                                     2.5 * ROW_HEIGHT)
    is_orange = [red > blue for red, blue in zip(row[::4], row[2::4])]
    assert [is_orange[int(x * len(is_orange))] for x in (0.45, 0.95)] == [False, True]


def test_clicks_zoom_and_a_search_counts_recursion_once(page, tmp_path):
    page.open(with_stacks(tmp_path, [
        (["main", "parse"], 100), (["main", "parse", "lex"], 100),
        (["main", "solve", "solve"], 200), (["main", "solve", "Lexer"], 600)]))
    whole = page.picture()
    page.pointer_at_box(0.1, 3).perform()
    assert page.texts("#tooltip div")[::2] == ["parse", "Total: 200 (20.0%)"]
    page.pointer_at_box(0.1, 3).click().perform()
    assert page.text("#zoomed") == "parse: 200 (20.0%)." and page.picture() != whole
    page.pointer_at_box(0.4, 4).click().perform()
    assert page.text("#zoomed") == "lex: 100 (10.0%)."
    page.pointer_at_box(0.9, 2).click().perform()
    assert page.text("#zoomed") == "main: 1,000 (100.0%)."
    page.find("#reset").click()
    assert page.picture() == whole and not page.find("#reset").is_enabled()

    page.find("#search").send_keys("lex")
    assert page.text("#matched") == "Matches 700 (70.0%)" and page.picture() != whole
    page.find("#functions th:nth-child(5) button").click()
    assert page.texts("#functions td.name") == ["main", "solve", "Lexer", "parse", "lex"]
    page.find("#functions tr:nth-child(2) td button").click()
    assert page.text("#matched") == "Matches 800 (80.0%)"


def test_a_deep_graph_scrolls(page, tmp_path):
    page.open(with_stacks(tmp_path, [([f"f{depth}" for depth in range(100)], 1)]))
    page.driver.execute_script("arguments[0].scrollTop = 1000", page.find("#flame-scroller"))
    page.pointer_at_box(0.5, 2).click().perform()
    assert page.text("#zoomed") == "f50: 1 (100.0%)."


def test_markup_stays_text(page, tmp_path):
    page.open(with_awkward_names(tmp_path), "--comm", MARKUP)
    assert set(page.texts("#functions td.name")) == {"main", *AWKWARD_NAMES.values()}
    assert f"--comm {MARKUP}" in page.text("#scope")
    page.pointer_at_box(0.5, 1).click().perform()
    assert page.text("#zoomed").startswith(f"{MARKUP}: ")
    assert page.texts("b") == [] and len(page.texts("script")) == 2


@pytest.mark.parametrize("name, flags, selector, words", [
    ("group-healthy-6.1", [], "#verdict", "No fault found"),
    ("lost-6.1", [], "#timeline", "Records lost"),
    ("lost-at-end-6.1", [], "#timeline", "694 lost records"),
    ("group-per-thread-6.1", [], "#timeline", "no timestamps"),
    ("group-per-thread-6.1", [], "#groups", "Readings so far"),
    ("group-healthy-mixed-6.1", [], "#groups", "page-faults: 28 (89.4 per second of the leader)"),
    ("plain-6.1", [], "#flame", "record with -g"),
    ("plain-6.1", ["--from", "9s"], "#flame", "No sample passes the filters"),
    ("stat-same-1-6.1", [], "#counts", "task-clock 120.8 ms"),
    ("stat-not-counted-arm64-6.1", [], "#counts", "not counted"),
])
def test_each_kind_of_recording_gets_a_sensible_page(page, name, flags, selector, words):
    page.open(SAMPLES / f"{name}.data", *NAMED, *flags)
    assert words in page.text(selector)
    assert not re.search("NaN|undefined|null|Infinity", page.text("main"))


def test_several_recordings_are_listed_and_named_in_findings(page, tmp_path):
    others = [SAMPLES / "stat-same-1-6.1.data", SAMPLES / "group-per-thread-6.1.data"]
    pconv("convert", THROTTLED, *others, "-o", tmp_path / "all.db", *NAMED)
    page.open(tmp_path / "all.db")
    assert page.text("h1") == "3 recordings" and len(page.texts("#groups figure")) == 2
    assert f"{THROTTLED.name} (1)" in page.text("#findings li")
    assert "added up over all recordings" in page.text("#scope")


def test_many_findings_of_a_kind_explain_themselves_once(page):
    page.open(SAMPLES / "stat-multiplexed-arm64-6.1.data")
    assert len(page.texts("#findings code")) == 8
    page.find("#verdict .more").click()
    assert page.texts("#findings code") == ["multiplexed"] * 9
    assert page.texts("#findings dt") == ["Spoils", "Cause", "Advice"]


def test_the_flame_graph_follows_the_theme(page):
    pictures = set()
    for theme in ("dark", "light"):
        set_theme(page.driver, theme)
        page.open(THROTTLED)
        pictures.add(page.picture())
    assert len(pictures) == 2


def test_speedscope_shows_the_same_weights(chromium, tmp_path):
    if not shutil.which("speedscope"):
        pytest.skip("speedscope is not installed (npm install -g speedscope)")
    from selenium.webdriver.support.wait import WebDriverWait

    stacks = tmp_path / "stacks.folded"
    pconv("export", with_awkward_names(tmp_path), "--to", "folded", "-o", stacks)
    viewer = Page(chromium, Path(shutil.which("speedscope")).resolve().parents[1]
                  / "dist" / "release" / "index.html")
    chromium.get(viewer.path.as_uri())
    viewer.find("input[type=file]").send_keys(str(stacks))
    WebDriverWait(chromium, 30).until(lambda _: stacks.name in chromium.title)
    viewer.find("body").send_keys("3")  # the table of functions
    cells = WebDriverWait(chromium, 30).until(lambda _: viewer.texts("td"))
    chromium.get_log("browser")
    shown = {name: int(re.match(r"[\d,]+", own)[0].replace(",", ""))
             for own, name in zip(cells[1::3], cells[2::3])}
    lines = stacks.read_text().splitlines()
    written = dict(line.rpartition(";")[2].rsplit(" ", 1) for line in lines)
    assert shown == {"main": 0, **{name: int(weight) for name, weight in written.items()}}


def test_long_names_are_collapsed_but_can_still_be_found(page, tmp_path):
    name = "std::map<std::basic_string<char>, std::vector<long, std::allocator<long> > >::find"
    short = "std::map<std::basic_string<char>, std::vector<…> >::find"
    database = with_stacks(tmp_path, [(["main", name], 1)])
    flame = page_data(database)["events"][0]["flame"]
    assert flame["short_names"] == {str(flame["labels"].index(name) // 2): short}
    page.open(database)
    shown = page.find("#functions-body tbody button")
    assert (shown.text, shown.get_attribute("title")) == (short, name)
