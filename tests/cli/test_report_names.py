"""Names in reports: how they are shown, typed, and matched across builds."""

import json

import pytest

from compiled import COLD, NAMESAKES, assembled, compile_files, profile
from harness import convert, pconv, tool

LONG = ("std::__cxx11::basic_string<char, std::char_traits<char>, std::allocator<char> >"
        "::_M_append")
GENERATED = [LONG, "int demo.Fib.fib(int)", "void demo.Fib.main(java.lang.String[])",
             "JS:*walk /srv/fib.js:3:14", "main.(*Server).serve", "a::Pool<long long>::run",
             "b::Pool<long long>::run", "a::Set<demo::Key>::add<demo::Key const&>"]


def rows(*words):
    return json.loads(pconv(*words, "--format", "json").stdout)


@pytest.fixture(scope="module")
def generated(tmp_path_factory):
    """One sample in each function of a JIT map."""
    root, pid = tmp_path_factory.mktemp("generated"), 0x7FFFFFF0
    (root / "tmp").mkdir()
    (root / "tmp" / f"perf-{pid}.map").write_text(
        "".join(f"{0x10000 + 16 * i:x} 10 {name}\n" for i, name in enumerate(GENERATED)))
    tool("synth", root / "data", input="\n".join([
        "event name=cpu-clock", f'mmap pid={pid} time=1 start=0x10000 size=4096 path="//anon"',
        *(f"sample pid={pid} time=2 mode=user ip={0x10000 + 16 * i}"
          for i in range(len(GENERATED))), ""]))
    return convert(root / "data", root / "db", "--symfs", root)


def test_only_tables_shorten_names(generated):
    assert "std::__cxx11::basic_string<…>::_M_append " in pconv("top", generated).stdout
    assert {row["function"] for row in rows("top", generated)} == set(GENERATED)
    assert LONG in pconv("top", generated, "--format", "csv").stdout
    assert LONG in pconv("sql", generated, "SELECT name FROM function").stdout


@pytest.mark.parametrize("word, index", [
    ("std::__cxx11::basic_string<…>::_M_append", 0), ("std::__cxx11::basic_string::_M_append", 0),
    ("_M_append", 0), ("fib", 1), ("Fib.main", 2), ("walk", 3), ("serve", 4),
    ("(*Server).serve", 4), ("a::Pool::run", 5), ("add", 7)])
def test_a_word_that_fits_one_name_is_taken(generated, word, index):
    assert [row["function"] for row in rows("lines", generated, word)] == [GENERATED[index]]


@pytest.mark.parametrize("word, complaint", [
    ("run", "any of 2 functions"), ("Key", "no sample"), ("fi", "no sample"), ("*", "no sample"),
    ("Set", "no sample")])
def test_other_words_are_refused(generated, word, complaint):
    assert complaint in pconv("lines", generated, word, status=2).stderr


def test_symbols_are_accepted_for_their_function(tmp_path):
    database = profile(assembled(tmp_path, [
        "__GI___libc_write=weak:write", "_Z5parsei", "_Z5parsei.cold", "_Z5parsel"]), ".")
    for word, function, samples in [("__GI___libc_write", "write", 1), ("parse", "parse", 3),
                                    ("_Z5parsei.cold", "parse", 2)]:
        assert [(row["function"], row["samples"]) for row in rows("lines", database, word)] == [
            (function, samples)]


@pytest.fixture(scope="module")
def builds(tmp_path_factory):
    return [profile(compile_files(tmp_path_factory.mktemp("build"), NAMESAKES, "gcc"), "helper")
            for _ in range(2)]


@pytest.mark.parametrize("filters", [[], ["--from", "0"], ["--pid", str(0x7FFFFFF0)]])
def test_namesakes_have_a_row_each(builds, filters):
    found = rows("top", builds[0], *filters)
    assert sorted((row["function"], row["local_to"][-8:]) for row in found) == [
        ("helper", "a/util.c"), ("helper", "b/util.c")]


def test_a_namesake_is_typed_as_it_is_shown(builds):
    assert "helper (a/util.c) " in pconv("top", builds[0]).stdout
    assert {row["file"][-8:] for row in rows("lines", builds[0], "helper (a/util.c)")} == {
        "a/util.c"}
    assert "'helper (b/util.c)' picks one" in pconv("lines", builds[0], "helper").stderr
    assert "any of 2 files" in pconv("lines", builds[0], "helper (util.c)", status=2).stderr


def test_namesakes_pair_up_across_build_folders(builds):
    assert sorted((row["local_to"], row["change"]) for row in rows("diff", *builds)) == [
        ("a/util.c", 0), ("b/util.c", 0)]


def test_a_function_pairs_up_however_it_was_split(tmp_path):
    sides = [profile(compile_files(tmp_path / name, {"a.c": COLD}, "gcc", flag), "parse")
             for name, flag in [("split", "-O2"), ("whole", "-O1")]]
    [row] = rows("diff", *sides)
    assert row["function"] == "parse" and row["before"] and row["after"]


@pytest.mark.parametrize("command", [["top"], ["check"], ["sql", "SELECT 1"]])
def test_options_for_converting_are_not_dropped_in_silence(builds, tmp_path, command):
    words = [command[0], builds[0], *command[1:]]
    said = pconv(*words, "--debug-dir", tmp_path, "--no-inline", status=None).stderr
    assert "ignoring --no-inline, --debug-dir" in said
    assert f"app.data -o {builds[0]} --force --no-inline --debug-dir {tmp_path}'" in said
    assert "ignoring" not in pconv(*words, "--jobs", "1", status=None).stderr
