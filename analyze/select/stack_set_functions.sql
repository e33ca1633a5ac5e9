-- Code without a name is called after its binary, so that [libc.so.6] stays apart from [libm.so.6].
SELECT f.id,
       CASE WHEN f.name NOT IN ('[unknown]', '') THEN f.name
            WHEN d.name LIKE '[%]' THEN d.name
            ELSE '[' || d.name || ']' END,
       f.linkage_name, f.local_to, f.file, f.line,
       d.name, coalesce(d.path, d.name), d.build_id, d.link_bias, d.is_kernel
FROM function f JOIN dso d ON d.id = f.dso_id
WHERE f.recording_id IN (SELECT id FROM selected_recording);
