-- Weight by thread and stack, summed while converting.
SELECT event_id, thread_id, pid, tid, comm, stack_id, samples, period AS weight FROM profile
