-- The first hundred rows of `top` in either order, since the page can sort by both.
SELECT function, dso, self, total, samples, short_name(function) AS short_name, local_to
FROM (SELECT *, row_number() OVER (ORDER BY self DESC, function, dso) AS by_self,
             row_number() OVER (ORDER BY total DESC, function, dso) AS by_total
      FROM top)
WHERE by_self <= 100 OR by_total <= 100
ORDER BY by_self;
