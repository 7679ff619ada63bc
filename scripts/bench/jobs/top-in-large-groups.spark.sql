SELECT country, at, bytes FROM (SELECT *, row_number() OVER (PARTITION BY country ORDER BY bytes DESC, at) AS place FROM visits) WHERE place <= 10
