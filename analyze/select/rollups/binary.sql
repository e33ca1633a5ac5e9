-- Weight by name of binary, summed while converting.
SELECT event_id, dso, self, total, self_samples, total_samples FROM dso_profile
