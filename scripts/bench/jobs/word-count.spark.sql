SELECT word, count(*) AS n FROM (SELECT explode(split(query, ' ')) AS word FROM visits) GROUP BY ALL
