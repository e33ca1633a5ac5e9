-- What an older pconv did not store, where the page would have used it.
SELECT DISTINCT fact FROM selected_absent_fact
WHERE fact = 'thread_state' AND recording_id IN (SELECT recording_id FROM off_cpu)
   OR fact = 'function_symbol'
