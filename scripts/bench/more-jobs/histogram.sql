SELECT views, count(*) AS n FROM (SELECT page, status, count(*) AS views FROM visits_parts GROUP BY page, status) AS counts
GROUP BY views
