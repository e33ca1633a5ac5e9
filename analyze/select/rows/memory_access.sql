-- Loads and stores, with the mode that --mode asks for.
SELECT *, (SELECT mode FROM sample WHERE id = sample_id) AS mode FROM memory_access
