SELECT plan, country, count(*) AS n, min(bytes) AS least FROM visits_csv v JOIN users u ON v.user = u.user WHERE age < 25
GROUP BY plan, country
