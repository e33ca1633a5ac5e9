"""Reads stacks back from a database."""

from collections import Counter

from harness import query


def stacks(database):
    """Counts samples by (functions from the leaf up, stack_end), without inlined frames."""
    found = Counter()
    for stack, end, count in query(
            database, "SELECT stack_id, stack_end, count(*) FROM sample GROUP BY 1, 2"):
        frames = query(database, "SELECT function FROM stack_frame "
                       "WHERE stack_id = ? AND NOT is_inlined ORDER BY level", stack)
        found[tuple(name for name, in frames), end] += count
    return found


def diagnostics(database):
    return dict(query(database, "SELECT code, message FROM diagnostic"))
