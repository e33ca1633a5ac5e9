"""Whatever a name holds, it stays text in every output of every command."""

import csv
import gzip
import html.parser
import io
import json
import re
import sqlite3
import stat
import struct
from contextlib import closing

import pytest
from harness import SAMPLES, one, pconv, query, tool
from survival import alter, names_of, questions

HOSTILE = b"=1+'\";,\n\r\t\x1b[2J\xc2\x9b\xff\\</script><img src=x><!--%s${x}"
ESCAPED = r"""=1+'";,\x0a\x0d\x09\x1b[2J\xc2\x9b\xff\\</script><img src=x><!--%s${x}"""
SPELLED = "".join(f"\\x{byte:02x}" for byte in HOSTILE)
MARK = "img src=x"
CONTROLS = "[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]"
# These steer queries or name files. With hostile ones, there would be little output to judge.
KEYWORDS = ("uid", "attr", "fields", "severity", "code", "check_id", "key", "symbols")


def tracing_data():
    text = (b"name: probe\nID: 9\nformat:\n"
            b"\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n\n"
            b'\tfield:char note[%d];\toffset:8;\tsize:%d;\tsigned:0;\n\nprint fmt: ""\n' % (96, 96))
    return (b"\x17\x08Dtracing0.6\0\0\x08" + struct.pack("<I", 4096) + b"header_page\0" + bytes(8) +
            b"header_event\0" + bytes(8) + struct.pack("<II", 0, 1) + b"test" +
            struct.pack("<xIQ", 1, len(text)) + text + bytes(16))


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    path = tmp_path_factory.mktemp("text") / HOSTILE.replace(b"/", b"").decode(
        errors="surrogateescape")
    name = SPELLED
    tool("synth", path, input=f"""
        machine hostname={name} release={name} arch={name} version={name} \
            tracing={tracing_data().hex()}
        event name={name}:u group={name} unit={name} fields=callchain read=id,group \
            flags=context_switch
        event name=cycles type=0 member fields=callchain read=id,group
        event name=instructions type=0 config=1 member fields=callchain read=id,group
        event type=2 config=9 fields=raw
        comm pid=1 name={name}
        mmap pid=1 start=0x1000 size=0x1000 path=/{name.replace("x2f", "x20")}
        ksymbol start=0x100 size=0x100 name={name}
        ksymbol start=0x200 size=0x100 name=hot
        cgroup cgroup=1 path={name}
        sample id=4 pid=1 time=1 raw={(bytes(8) + HOSTILE.ljust(100, bytes(1))).hex()}
        throttle pid=1 time=2
        lost pid=1 time=3 count=100
        """ + "".join(f"""
        sample pid=1 time={n}0 mode=kernel ip=0x110 chain=kernel,0x110,0x210,0x120,user,0x1010 \
            values={n}000@1,{n}0@2,{n}@3
        switch pid=1 time={n}1 out
        switch pid=1 time={n}5""" for n in range(1, 40)))
    return path


@pytest.fixture(scope="module")
def converted(recording):
    database, counts = (recording.with_name(recording.name + end) for end in (".db", ".stat"))
    tool("synth", counts, input=f"""machine counts
        event name={SPELLED} unit={SPELLED} period=0
        stat id=1 value=5 enabled=9 running=9
        stat_round elapsed=9 final""")
    pconv(recording, counts, "-o", database, "--label",
          "note=" + HOSTILE.decode(errors="surrogateescape"))
    return database


@pytest.fixture(scope="module")
def strangers(converted):
    """A database with the raw bytes in nearly every text, which pconv itself never writes."""
    path = converted.with_name("strangers.db")
    path.write_bytes(converted.read_bytes())
    with closing(sqlite3.connect(path)) as db, db:
        for table in names_of(path, "table"):
            for name, kind in db.execute("SELECT name, type FROM pragma_table_info(?)",
                                         [table]).fetchall():
                if kind == "TEXT" and name not in KEYWORDS:
                    db.execute(f"""UPDATE OR IGNORE {table} SET {name} = CAST(? AS TEXT)
                        WHERE coalesce({name}, '') NOT IN ('hot', 'cycles', 'instructions')""",
                               [HOSTILE])
    return path


@pytest.fixture(params=["converted", "strangers"])
def database(request):
    return request.getfixturevalue(request.param)


def safe(output, may_break_cells=False):
    text = output.decode()
    assert not re.search(CONTROLS, text) and (may_break_cells or not re.search("[\r\t]", text))
    return text


def ask(*words, status=(0, 1), **options):
    done = pconv(*words, text=False, status=None)
    assert done.returncode in status, (words, done.stderr)
    return safe(done.stdout, **options), safe(done.stderr)


def test_names_are_stored_escaped(converted):
    assert query(converted, "SELECT DISTINCT comm, function FROM sample WHERE event_id = 1") == [
        (ESCAPED, ESCAPED)]
    assert one(converted, "SELECT host FROM recording WHERE id = 1") == ESCAPED
    assert one(converted, "SELECT max(value) FROM metadata WHERE key = 'label.note'") == ESCAPED
    assert one(converted, "SELECT fields ->> 'note' FROM sample WHERE event_id = 4") == ESCAPED


def test_tables_json_and_csv(database, tmp_path):
    for words in questions(database, tmp_path)[0]:
        table, _ = ask(*words)
        rows = json.loads(ask(*words, "--format", "json")[0])
        head, *cells = csv.reader(io.StringIO(
            ask(*words, "--format", "csv", may_break_cells=True)[0], newline=""))
        assert rows and [len(row) for row in cells] == [len(head)] * len(rows), words
        assert not any(cell.startswith("=") for row in cells for cell in row), words
        assert MARK in table or words[0] == "timeline", words


def test_messages_and_dump(recording, database, tmp_path):
    assert MARK in ask(recording, "-o", tmp_path / "a.db")[1]
    assert MARK in ask(database, "-o", recording, status=[2])[1]
    assert MARK in ask("dump", recording)[0]
    for words in (["-e", "absent"], ["--recording", "absent"]):
        assert MARK in ask("top", database, *words, status=[2])[1]
    ask("callers", database, "img", status=[0, 2])


def test_shown_queries_are_safe_and_run(database, tmp_path):
    for words in questions(database, tmp_path)[0][2:]:
        script, _ = ask(*words, "--show-sql")
        alter(database, script)


def test_folded_stacks(database):
    [line] = ask("export", database, "--to", "folded")[0].splitlines()
    frames, weight = line.rsplit(" ", 1)
    assert [MARK in frame for frame in frames.split(";")] == [True, True, True, False, True]
    assert weight == "39000"


def tags_of(page):
    tags, parser = [], html.parser.HTMLParser()
    parser.handle_starttag = lambda tag, _: tags.append(tag)
    parser.feed(page)
    return tags


def test_a_page_gains_no_tags(database):
    plain = pconv("export", SAMPLES / "plain-6.1.data", "--to", "html").stdout
    page = ask("export", database, "--to", "html", may_break_cells=True)[0]
    assert MARK in page and "<img" not in page and tags_of(page) == tags_of(plain)


def test_fleet_files_keep_their_shape(database, tmp_path):
    ask("export", database, "--to", "fleet", "-o", tmp_path)
    files = [safe(gzip.decompress(path.read_bytes())) for path in tmp_path.glob("*/*.csv.gz")]
    assert any(MARK in text for text in files)
    for text in files:
        assert len({len(row) for row in csv.reader(text.splitlines())}) <= 1


@pytest.mark.parametrize("form", ["folded", "pprof", "html"])
def test_an_export_is_no_more_readable_than_its_source(converted, tmp_path, form):
    converted.chmod(0o600)
    pconv("export", converted, "--to", form, "-o", tmp_path / form, umask=0)
    assert stat.S_IMODE((tmp_path / form).stat().st_mode) == 0o600
