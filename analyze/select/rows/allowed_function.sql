-- The functions that --ignore lets pass, and whether each satisfies --focus.
SELECT id, :focus IS NULL OR name REGEXP :focus AS is_focus, recording_id
FROM function
WHERE :ignore IS NULL OR NOT name REGEXP :ignore
