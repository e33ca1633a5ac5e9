-- Weight by the source line that was running. A line may have several rows.
SELECT k.function_id, k.function, k.dso, k.file, k.line, s.weight, s.samples
FROM selected_frame s CROSS JOIN stack k ON k.id = s.stack_id
