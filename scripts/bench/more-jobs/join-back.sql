SELECT v.page, v.user, v.bytes FROM visits v JOIN (SELECT page, max(bytes) AS most FROM visits GROUP BY page) AS g
ON v.page = g.page AND v.bytes = g.most
