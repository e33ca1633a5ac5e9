-- Each function's binary. The dsos of several recordings are one binary if they are one build.
SELECT f.recording_id, f.id AS function_id,
       (SELECT min(id) FROM dso WHERE id = d.id OR (build_id = d.build_id AND name = d.name))
         AS binary_id
FROM function f CROSS JOIN dso d ON d.id = f.dso_id
