-- Weight by thread, under each of its names.
SELECT thread_id, comm, sum(weight) AS weight, sum(samples) AS samples
FROM selected_profile
GROUP BY thread_id, comm
