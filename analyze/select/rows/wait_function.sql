-- Every wait ends in the scheduler and in whatever recorded it, and a preemption in the return from
-- an interrupt. Those say nothing of its cause, and nor does kernel code without a name.
WITH scheduler (pattern) AS (
  VALUES ('schedule'), ('schedule_*'), ('__schedule*'), ('preempt_schedule*'), ('io_schedule*'),
         ('*cond_resched*'), ('context_switch'), ('finish_task_switch*'), ('__switch_to*'),
         ('*trace_sched_switch*'), ('__traceiter_*'), ('perf_trace_*'), ('perf_tp_event'),
         ('*perf_event_task_sched_out'), ('bpf_prog_*'), ('bpf_trace_run*'), ('irqentry_exit*'),
         ('*exit_to_user_mode*'), ('*sysvec_*'), ('*common_interrupt'), ('[[]unknown]')
)
SELECT f.recording_id, f.id, f.name,
       d.is_kernel AND EXISTS (SELECT 1 FROM scheduler WHERE f.name GLOB pattern) AS is_scheduler
FROM function f CROSS JOIN dso d ON d.id = f.dso_id
