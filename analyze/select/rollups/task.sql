-- Weight by thread, under each of its names, summed while converting.
SELECT event_id, thread_id, pid, tid, comm, mode, period AS weight, samples FROM task_profile
