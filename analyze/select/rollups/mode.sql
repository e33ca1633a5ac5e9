-- Weight by thread and mode, summed while converting.
SELECT event_id, pid, tid, comm, mode, period AS weight FROM task_profile
