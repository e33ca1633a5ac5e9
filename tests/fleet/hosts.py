"""Recordings of imaginary hosts, and what a fleet export of a database must hold."""

import sqlite3
from contextlib import closing

from harness import AUDITED, ROOT, pconv, tool

HOT_FUNCTION = "parse_request"
AWKWARD_NAMES = [
    "map<int, int>::at", 'operator""_ms', "back\\slash", "ends with\\", '\\"', "#hash", "=1+1",
    " spaces ", "\\N", "NULL", '"', "naïve→", "tab\there", "${fleet}", "a;b--c'",
]
KERNEL_BASE = 0xFFFFFFFFC0000000
FUNCTION_SIZE = 0x100
# No recording of these tests gives them a row.
EMPTY_TABLES = ("absent_fact", "span", "span_name")
# The view whose ids a column holds, where the column is not called VIEW_id. None: its own view.
REFERENCES = {"id": None, "parent_id": None, "creator_id": None, "leader_id": "event",
              "waker_thread_id": "thread", "waker_stack_id": "stack", "rival_thread_id": "thread",
              "profile_id": "state_profile"}


def quoted(text):
    return '"' + "".join(f"\\x{byte:02x}" for byte in text.encode()) + '"'


def rare_inputs(directory):
    """For the tables to which samples/ gives few rows or none."""
    loads = directory / "loads.data"
    tool("synth", loads, input="event name=loads fields=addr,weight,data_src\n"
                               "sample pid=7 time=1 addr=64 weight=9 data_src=0x142\n")
    return [AUDITED / "record.data.gz", loads, ROOT / "tests/fixtures/text/repeated-7.3.csv",
            ROOT / "tests/fixtures/sched-hogs.data.gz"]


def record_host(path, number):
    """Kernel functions with awkward names, and threads with the same. Every third loses samples."""
    names = [HOT_FUNCTION, *AWKWARD_NAMES]
    lines = [
        f"machine hostname={quoted(f'web,{number % 5}')} release=6.{number % 2}.0 arch=x86_64",
        "event name=cpu-clock type=1 config=0 period=250000 fields=callchain,raw",
    ]
    for i, name in enumerate(names):
        lines.append(f"ksymbol start={KERNEL_BASE + i * FUNCTION_SIZE} size={FUNCTION_SIZE} "
                     f"name={quoted(name)} time=1")
        lines.append(f"comm pid={100 + i} name={quoted(name[:12] if i else '')} time=1")
    for i in range(100 + number):
        which = i * i % 23 % len(names) if i >= len(names) else i
        ip = KERNEL_BASE + which * FUNCTION_SIZE + 1
        caller = f",{KERNEL_BASE + 9}" if i % 3 else ""
        lines.append(f"sample time={(i + 1) * 250000} pid={100 + which} mode=kernel ip={ip} "
                     f"chain=kernel,{ip}{caller} raw=00ff{i:04x}")
    if number % 3 == 0:
        lines.append("lost count=5000 time=90000000")
    tool("synth", path, input="\n".join(lines) + "\n")
    return path


def export(source, directory, **options):
    return pconv("export", source, "--to", "fleet", "-o", directory, **options)


def table_names(directory):
    return sorted(path.name for path in directory.iterdir() if path.is_dir())


def owned_rows(db, view):
    """A view's rows as dictionaries, each with a recording_id."""
    sql = {
        "recording": "SELECT id AS recording_id, * FROM recording",
        "stack": "SELECT f.recording_id, s.* FROM stack s JOIN function f ON f.id = s.function_id",
    }.get(view, f"SELECT * FROM {view}")
    return [dict(row) for row in db.execute(sql)]


def expected_tables(database, views):
    """For each view, its rows as they must be exported."""
    with closing(sqlite3.connect(database)) as db:
        db.row_factory = sqlite3.Row
        tables = {view: owned_rows(db, view) for view in views}
    uids = {row.pop("id"): row.pop("uid") for row in tables["recording"]}
    first_ids = {}
    for view, rows in tables.items():
        for row in rows:
            if "id" in row:
                key = view, row["recording_id"]
                first_ids[key] = min(row["id"], first_ids.get(key, row["id"]))

    def exported(view, owner, column, value):
        if isinstance(value, bytes):
            return value.hex()
        if value is None or not (column == "id" or column.endswith("_id")):
            return value
        target = REFERENCES.get(column, column.removesuffix("_id")) or view
        return value - first_ids[target, owner] + 1 if target in tables else value

    def exported_row(view, row):
        owner = row.pop("recording_id")
        row.pop("frame_id", None)  # frames are not exported
        return {"uid": uids[owner], **{c: exported(view, owner, c, v) for c, v in row.items()}}

    return {view: [exported_row(view, row) for row in rows] for view, rows in tables.items()}
