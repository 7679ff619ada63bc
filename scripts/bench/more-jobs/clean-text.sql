SELECT replace(v.user, 'user', 'u') AS name, lower(substr(query, 1, 10)) AS opening, CAST("at" AS TEXT) AS moment FROM visits v
WHERE ends_with(page, '0.html') OR length(query) > 28
