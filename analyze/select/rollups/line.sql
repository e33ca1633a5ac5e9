-- Weight by the source line that was running, summed while converting.
SELECT event_id, function_id, function, dso, file, line, period AS weight, samples FROM line_profile
