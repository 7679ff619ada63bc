SELECT size, country, sum(bytes) AS total FROM (
    SELECT 'small' AS size, country, bytes FROM visits WHERE bytes < 5000
    UNION ALL SELECT 'large' AS size, country, bytes - 85000 AS bytes FROM visits WHERE bytes > 85000
) AS sized GROUP BY size, country
