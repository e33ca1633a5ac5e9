-- Who touched which bytes of each line that was taken from another core, the worst line first.
SELECT printf('0x%x', line_address) AS cacheline, offset, comm, pid, tid, function, dso,
       printf('0x%x', dso_offset) AS code, file, line, samples, loads, stores, hitm, peer,
       1.0 * total_latency / timed AS mean_latency, dso_offset
FROM (SELECT *, sum(hitm + peer) OVER whole AS contended, min(address) OVER whole AS line_address
      FROM selected_line_access WINDOW whole AS (PARTITION BY recording_id, space, line_key))
WHERE contended > 0
ORDER BY contended DESC, line_address, recording_id, space, line_key, offset, samples DESC, tid,
         dso_offset
