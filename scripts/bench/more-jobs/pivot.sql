SELECT slot, sum(served) AS served, sum(failed) AS failed FROM (
    SELECT "at" % 1000 AS slot, CASE WHEN status = 200 THEN bytes ELSE 0 END AS served, CASE WHEN status >= 400 THEN 1 ELSE 0 END AS failed
    FROM visits
) AS marked GROUP BY slot
