"""Tracepoints' fields as JSON, and their enums and flags in words."""

import json
import random
import struct

import pytest

from harness import SAMPLES, convert, query
from recording import database_of, need
from tracing import Trace
from workloads import perf, require

FLAGS = '__print_flags(REC->x, "|", {3, "BOTH"}, {(gfp_t)(1UL << (0)), "A"}, {0, "NONE"}, ' \
        '{(unsigned long)~-3, "B"}, {LEFT_AS_ENUM, "C"}, {1U << 31, "TOP"}, {-1, ((void *)0)})'
SYMBOLS = '__print_symbolic(REC->x >> 1 & (8 - 1), { 0x1, "one" }, { 2, "t" "wo" }, { })'


def words_of(directory, printing, *values):
    trace = Trace({"test:probe": ["int x", printing]})
    for time, value in enumerate(values, 1):
        trace.hit("test:probe", time, value)
    return [words and json.loads(words) for words, in
            query(trace.convert(directory), "SELECT words FROM sample ORDER BY id")]


@pytest.mark.parametrize("printing, answers", [
    (f'"%s", {FLAGS}', {0: None, 1: "A", 2: "B", 3: "BOTH", 0x11: "A|0x10", -1 << 31: "TOP"}),
    (f'"100%% %*d %s", 2, __get_str(a), {SYMBOLS}', {2: "one", 20: "two", 6: None}),
    ('"%s", __print_symbolic(REC->x, {-2, "gone"}, {1 + 2 * 3, "odd"})', {-2: "gone", 7: "odd"}),
    (f'"%s%s", REC->x & 3 ? {FLAGS} : "R", REC->x & 4 ? "+" : ""', {0: "R", 4: "R+", 1: "A"}),
    ('"%s", !REC->x ? "zero" : REC->x < 0 || REC->x >= 9 ? "far" : name(REC->x)',
     {0: "zero", -1: "far", 9: "far", 3: None}),
    ('"%s %s", ({ char *s = "a,)"; s; }), REC->x == 1 ? "yes" : "no"', {1: "yes", 2: "no"}),
    ('"%s", REC->x & PAGE_MASK ? "yes" : "no"', {1: None}),
    ('"%s", REC->x / 0 ? "yes" : "no"', {1: None}),
    ('"%s", REC->absent ? "yes" : "no"', {1: None}),
    pytest.param('"%s", ' + "(" * 9999 + 'REC->x ? "a" : "b"' + ")" * 9999, {1: None}, id="deep"),
    ('"%s", __print_flags(REC->x, "|", {1, "cut', {1: None}),
])
def test_words(tmp_path, printing, answers):
    assert words_of(tmp_path, printing, *answers, *answers) == [
        words and {"x": words} for words in answers.values()] * 2


def test_a_second_phrase_about_a_field_takes_its_label(tmp_path):
    printing = f'"x=%s odd=%s", {FLAGS}, REC->x & 1 ? "true" : "false"'
    assert words_of(tmp_path, printing, 2) == [{"x": "B", "odd": "false"}]


def test_a_real_switch(tmp_path):
    db = convert(SAMPLES / "offcpu-6.1.data", tmp_path / "a.db", "--no-symbols")
    assert (1, '{"prev_state":"S"}') in query(
        db, "SELECT DISTINCT json_extract(fields, '$.prev_state'), words FROM sample")


def test_the_words_are_those_that_perf_prints(tmp_path):
    need("-e", "kmem:kmalloc")
    require("perf")
    perf("record", "-e", "kmem:kmalloc", "-o", tmp_path / "a.data", "--", "ls", "/")
    lines = perf("script", "-i", tmp_path / "a.data", "-F", "trace").stdout.splitlines()
    rows = query(database_of(tmp_path / "a.data"), "SELECT words FROM sample ORDER BY id")
    assert len(lines) == len(rows) > 0
    for line, (words,) in zip(lines, rows):
        assert f"gfp_flags={json.loads(words)['gfp_flags']}" in line.split()


@pytest.mark.parametrize("jobs", [1, 2])
def test_numbers_and_fields_of_every_size(tmp_path, jobs):
    rng = random.Random(jobs)
    edges = [sign * (10 ** power - less) for power in range(19) for less in (0, 1)
             for sign in (1, -1)] + [-1 << 63, (1 << 63) - 1]
    sizes = [1, len(edges), 400, 2000]  # the last two are too big for the queue, and for a page
    trace = Trace({f"test:n{size}": [f"long n[{size}]"] for size in sizes})
    rows = [edges] + [[struct.unpack("q", rng.randbytes(8))[0] for _ in range(rng.choice(sizes))]
                      for _ in range(60)]
    for time, row in enumerate(rows, 1):
        trace.hit(f"test:n{len(row)}", time, row)
    trace.convert(tmp_path)
    db = convert(tmp_path / "made.data", tmp_path / "a.db", "--jobs", jobs)
    assert query(db, "PRAGMA integrity_check") == [("ok",)]
    assert query(db, "SELECT fields FROM sample ORDER BY id") == [
        (json.dumps({"n": row}, separators=(",", ":")),) for row in rows]
