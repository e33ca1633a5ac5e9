-- What a freshly converted recording holds.
SELECT h.samples, h.lost, h.throttles,
       (SELECT count(*) FROM event), (SELECT count(*) FROM counter),
       (SELECT count(*) FROM finding WHERE severity = 'error'),
       (SELECT count(*) FROM finding WHERE severity = 'warning')
FROM health h;
