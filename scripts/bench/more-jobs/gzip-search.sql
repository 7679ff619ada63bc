SELECT "at", v.user, query FROM visits_gzip v WHERE lower(page) LIKE '%video%' AND status <> 200
