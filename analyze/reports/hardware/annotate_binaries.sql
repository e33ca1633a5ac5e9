-- What it takes to find each binary that holds some of FUNCTION.
SELECT d.id, d.name, d.kind, d.symbols, d.path, d.source, d.build_id, r.host, r.kernel, r.arch,
       -- The kernel's map has its address where others have a file offset.
       (SELECT iif(d.kind = 'kernel', file_offset, start) FROM mapping WHERE dso_id = d.id),
       (SELECT size FROM mapping WHERE dso_id = d.id)
FROM dso d JOIN recording r ON r.id = d.recording_id
WHERE d.id IN (SELECT binary_id FROM selected_place
               UNION SELECT binary_id FROM selected_branch_end WHERE is_match)
ORDER BY d.id
