-- Weight by direct call, summed while converting.
SELECT event_id, caller_id, callee_id, total, samples FROM call_profile
