-- Weight by function, summed while converting.
SELECT event_id, function_id, self, total, self_samples, total_samples FROM function_profile
