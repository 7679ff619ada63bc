SELECT page, count(*) AS n, max("at") AS latest FROM visits_parquet WHERE status = 500 AND country <> 'de' GROUP BY page
