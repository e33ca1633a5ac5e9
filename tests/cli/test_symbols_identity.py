"""A function is its source function, whatever the compiler and the linker made of it."""

import pytest

from compiled import COLD, NAMESAKES, assembled, compile_files, profile
from harness import convert, query, tool
from workloads import require


def symbols_by_function(database):
    rows = query(database, """
        SELECT function, group_concat(DISTINCT symbol) FROM stack WHERE NOT is_inlined
        GROUP BY function_id""")
    return sorted((name, *sorted(symbols.split(","))) for name, symbols in rows)


def stacks(database):
    rows = query(database, """
        SELECT DISTINCT (SELECT group_concat(function, '<') FROM (
          SELECT function FROM stack_frame WHERE stack_id = s.stack_id ORDER BY level))
        FROM sample s""")
    return {row[0] for row in rows}


@pytest.mark.parametrize("command, symbol", [
    ("gcc", "parse"), ("gcc -g0", "parse"), ("gcc -g0 -DSTORAGE=static", "parse"),
    ("gcc -flto", "parse"), ("gcc -g0 -fvisibility=hidden -fuse-ld=gold", "parse"),
    ("g++ -g0", "_Z5parsei"), ("g++ -DSTORAGE=static", "_ZL5parsei")])
def test_a_cold_part_counts_as_its_function(tmp_path, command, symbol):
    binary = compile_files(tmp_path, {"a.c": COLD}, *command.split())
    assert symbols_by_function(profile(binary, "parse")) == [("parse", symbol, f"{symbol}.cold")]


def test_every_kind_of_copy_counts_as_its_function(tmp_path):
    copies = ["f.part.0", "f.isra.0", "f.constprop.1.isra.0", "f.part.0.cold", "f.cold.1",
              "f.specialized.2", "f.__part.3", "f.avx2", "f.default.1"]
    private = ["g.llvm.1234567", "h.lto_priv.0", "i.__uniq.987.llvm.65", "j.7"]
    others = ["std.fs.read", "main._omp_fn.0", "camlList.part_12"]
    found = symbols_by_function(profile(assembled(tmp_path, copies + private + others), "."))
    assert found == sorted([("f", *sorted(copies)), *((name[0], name) for name in private),
                            *((name, name) for name in others)])


def test_dots_in_go_names_are_no_suffixes(tmp_path):
    names = ["main", "main.cold", "main.part.1", "runtime.main"]
    binary = assembled(tmp_path, [*names, "runtime.futex.abi0"], ["in_c", "in_c.cold"],
                       first_file="go.go")
    assert symbols_by_function(profile(binary, ".")) == sorted([
        *((n, n) for n in names), ("runtime.futex", "runtime.futex.abi0"),
        ("in_c", "in_c", "in_c.cold")])


def test_parts_go_with_the_namesake_of_their_own_file(tmp_path):
    binary = assembled(tmp_path, ["f", "f.cold"], ["globl:f", "f.part.0"],
                       ["h.isra.0", "h.part.0"], ["h.isra.0"],
                       ["g.lto_priv.0", "g.lto_priv.1", "g.lto_priv.1.cold"])
    assert symbols_by_function(profile(binary, ".")) == [
        ("f", "f", "f.cold"), ("f", "f", "f.part.0"),
        ("g", "g.lto_priv.0"), ("g", "g.lto_priv.1", "g.lto_priv.1.cold"),
        ("h", "h.isra.0"), ("h", "h.isra.0", "h.part.0")]


def test_a_function_has_the_name_that_programs_call(tmp_path):
    binary = assembled(tmp_path, [
        "__GI___libc_write=__libc_write=weak:__write=weak:write", "__GI___libc_write.cold",
        "globl:__mmap=weak:mmap64=weak:mmap", "weak:index=globl:strchr", "__GI___lock=__lock",
        "globl:__exported=inner", "globl:__vdso_time=weak:time"])
    assert symbols_by_function(profile(binary, ".")) == [
        ("__exported", "__exported"), ("__lock", "__GI___lock"),
        ("__vdso_time", "__vdso_time"), ("mmap", "__mmap"),
        ("strchr", "strchr"), ("write", "__GI___libc_write", "__GI___libc_write.cold")]


@pytest.mark.parametrize("debug", ["-g", "-g0"])
def test_versions_and_internal_names_are_left_out(tmp_path, debug):
    (tmp_path / "versions").write_text("V1 { global: crunch; put; local: *; };")
    binary = compile_files(tmp_path, {"a.c": """
        void second_try(void) { SPIN(5); }
        __asm__(".symver second_try, crunch@@V1");
        void __lib_put(void) { SPIN(7); }
        void put(void) __attribute__((weak, alias("__lib_put")));
        """}, "gcc", debug, "-shared", "-fPIC", "-Wl,--version-script=versions")
    assert symbols_by_function(profile(binary, "crunch|put")) == [
        ("crunch", "crunch@@V1"), ("put", "__lib_put")]


@pytest.mark.parametrize("command", [
    "gcc -g", "gcc -g0", "gcc -flto -g", "gcc -flto -g0", "g++ -g0", "clang++ -g",
    "clang -flto -fuse-ld=lld -g0", "clang -flto=thin -fuse-ld=lld -g"])
def test_static_functions_of_one_name_stay_apart(tmp_path, command):
    require(*(["ld.lld"] if "lld" in command else []))
    database = profile(compile_files(tmp_path, NAMESAKES, *command.split()), "helper")
    rows = query(database, "SELECT name, local_to, file, line FROM function ORDER BY 2")
    assert [row[0] for row in rows] == ["helper"] * 2 and rows[0][1] != rows[1][1]
    if command.endswith("-g"):
        paths = [str(tmp_path / folder / "util.c") for folder in "ab"]
        assert [row[1:] for row in rows] == [(path, path, 5) for path in paths]


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_a_static_function_in_a_header_is_one_function(tmp_path, compiler):
    user = '#include "../shared.h"\nint NAME(int n) { inner(n); outer(n); return n; }'
    binary = compile_files(tmp_path, {
        "shared.h": "WITHIN void inner(int n) { SPIN(n); }\n"
                    "static APART void outer(int n) { SPIN(n); }",
        "a/a.c": user.replace("NAME", "one"), "b/b.c": user.replace("NAME", "two"),
    }, compiler, "-shared", "-fPIC")
    names = query(profile(binary, "one$|two|outer"), "SELECT name FROM function ORDER BY 1")
    assert names == [("inner",), ("one",), ("outer",), ("two",)]


def test_kernel_symbols_follow_the_same_rules(tmp_path):
    base = 0xFFFFFFFF81000000
    names = ["_text", "show", "show.cold", "walk.isra.0", "walk.part.0", "__pfx_other", "show",
             "_etext"]
    (tmp_path / "kallsyms").write_text(
        "".join(f"{base + 256 * i:x} t {name}\n" for i, name in enumerate(names)))
    tool("synth", tmp_path / "data", input="\n".join([
        "event name=cpu-clock",
        f'mmap old pid=-1 mode=kernel start={base} size={256 * 7} pgoff={base} '
        'path="[kernel.kallsyms]_text"',
        *(f"sample pid=1 time={i} mode=kernel ip={base + 256 * i}" for i in range(1, 7)), ""]))
    database = convert(tmp_path / "data", tmp_path / "db", "--kallsyms", tmp_path / "kallsyms")
    assert symbols_by_function(database) == [
        ("other", "__pfx_other"), ("show", "show"), ("show", "show", "show.cold"),
        ("walk", "walk.isra.0", "walk.part.0")]


@pytest.mark.parametrize("command", ["g++", "g++ -flto", "clang++ -flto -fuse-ld=lld"])
def test_inlined_functions_keep_their_scopes(tmp_path, command):
    require(*(["ld.lld"] if "lld" in command else []))
    binary = compile_files(tmp_path, {"a.cc": """
        namespace io { namespace {
        struct Reader { __attribute__((always_inline)) void run() { SPIN(99); } };
        struct Writer { __attribute__((always_inline)) void run() { SPIN(999); } };
        } }
        int main() { io::Reader().run(); io::Writer().run(); }"""}, *command.split())
    assert stacks(profile(binary, "^main")) - {"main"} == {
        f"io::(anonymous namespace)::{name}::run<main" for name in ("Reader", "Writer")}


def test_a_constructor_is_one_function(tmp_path):
    binary = compile_files(tmp_path, {"a.cc": """
        struct Base { virtual void f() {} };
        struct Shape : virtual Base { Shape(); Shape(int); virtual ~Shape(); };
        Shape::Shape() { SPIN(99); }
        Shape::Shape(int n) { SPIN(n); }
        Shape::~Shape() { SPIN(99); }
        int main() { Shape(); }"""}, "g++")
    assert query(profile(binary, "^_ZN5Shape|^main"), """
        SELECT name, linkage_name FROM function WHERE name LIKE 'Shape%' ORDER BY 2""") == [
        ("Shape::Shape", "_ZN5ShapeC1Ei"), ("Shape::Shape", "_ZN5ShapeC1Ev"),
        ("Shape::~Shape", "_ZN5ShapeD1Ev")]


FOLDED = """
WITHIN void in_NAME(void) { SPIN(999); }
static APART void NAME(void) { in_NAME(); }
void (*pointer_NAME)(void) = NAME;
"""


@pytest.mark.parametrize("command, is_one_file", [
    ("clang -fuse-ld=lld", True), ("gcc -fuse-ld=gold -fno-ipa-icf", False),
    ("g++ -fuse-ld=gold -fno-ipa-icf", True), ("g++ -fuse-ld=lld -fno-ipa-icf", False)])
def test_folded_functions_keep_their_own_inlined_calls(tmp_path, command, is_one_file):
    require("ld.lld", "ld.gold")
    texts = [FOLDED.replace("NAME", name) for name in ("used", "never_used", "_other")]
    files = {f"{i}.c": t for i, t in enumerate(["".join(texts)] if is_one_file else texts)}
    binary = compile_files(tmp_path, {**files, "main.c": "int main(void) { return 0; }"},
                           *command.split(), "-ffunction-sections", "-Wl,--icf=all")
    calls = [stack.split("<") for stack in stacks(profile(binary, "used|_other")) if "<" in stack]
    assert 0 < len(calls) < len(texts)
    assert [inner for inner, _ in calls] == [f"in_{outer}" for _, outer in calls]


def test_rust_names_beyond_ascii(tmp_path):
    binary = compile_files(tmp_path, {"app.rs": """
        struct Größe<T>(T);
        impl<T> Drop for Größe<T> { #[inline(never)] fn drop(&mut self) { 计算() } }
        #[inline(never)] fn 计算() { std::hint::black_box(1); }
        fn main() { Größe(1); }"""}, "rustc")
    names = {row[0] for row in symbols_by_function(profile(binary, "^_ZN.*app"))}
    assert {"app::计算", "<app::Größe<T> as core::ops::drop::Drop>::drop"} <= names
