-- Weight by thread and mode.
SELECT tid, mode, weight FROM selected_sample
