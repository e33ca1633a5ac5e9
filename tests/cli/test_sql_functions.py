"""The functions that `pconv sql` adds."""

import json
import random
import statistics

import pytest

from harness import SAMPLES, convert, pconv, pconv_json, run
from workloads import require


@pytest.fixture(scope="module")
def database(tmp_path_factory):
    return convert(SAMPLES / "plain-6.1.data", tmp_path_factory.mktemp("sql") / "db")


def test_percentiles_interpolate_and_skip_nulls(database):
    rng = random.Random(3)
    values = [rng.randrange(-50, 50) for _ in range(40)]
    rows = f"FROM json_each('{json.dumps(values + [None])}')"
    [row] = pconv_json("sql", database, "SELECT median(value), percentile(value, 99), "
                       "percentile(value, 100), percentile_cont(value, .1), "
                       f"percentile_disc(value, .5) {rows}")
    cuts = statistics.quantiles(values, n=100, method="inclusive")
    assert [*row.values()] == pytest.approx([cuts[49], cuts[98], max(values), cuts[9],
                                             statistics.median_low(values)])
    moving = pconv_json("sql", database,
                        f"SELECT median(value) OVER (ORDER BY key ROWS 4 PRECEDING) AS m {rows}")
    assert [row["m"] for row in moving] == [
        statistics.median(values[max(0, i - 4):i + 1]) for i in range(41)]
    assert pconv_json("sql", database, "SELECT median(NULL) AS m") == [{"m": None}]


@pytest.mark.parametrize("call, cause", [
    ("percentile(1, 101)", "0 to 100"), ("percentile(1, NULL)", "0 to 100"),
    ("percentile_cont(1, 50)", "0 to 1"), ("percentile(1, id)", "the same"),
    ("median('1')", "finite"), ("median(9e999)", "finite"),
    ("'a' REGEXP '('", "no regular expression"), (r"'a' REGEXP '\q'", "unknown escape"),
])
def test_bad_arguments_are_errors(database, call, cause):
    assert cause in pconv("sql", database, f"SELECT {call} FROM sample", status=2).stderr


def test_regexp_agrees_with_the_sqlite3_shell(database):
    require("sqlite3")
    patterns = [r"^\d+$", r"\D\d", r"^\w+$", r"\W", r"\bb", r"a\sb", r"^\S+$", "^.$", r"\u00e9",
                r"\x41", r"a\tb", r"a\.b", r"[\]\[]", r"^[^\\a]+$", r"\(\)", "a{2,3}|^b", "A",
                r"\^", r"^[a-c]+\$?$", "(ab)+$", r"[\x30-\x39]", None]
    texts = ["12", "a1", "é", "a b", "a\tb", "a.b", "v[1]", "f()", "\\", "aab", "A", "ab$", "^", "",
             None]
    sql = (f"SELECT p.value AS p, t.value AS t, t.value REGEXP p.value AS r "
           f"FROM json_each('{json.dumps(patterns)}') p, json_each('{json.dumps(texts)}') t")
    assert pconv_json("sql", database, sql) == json.loads(run("sqlite3", "-json", "", sql).stdout)
