SELECT u.user, city, age FROM users u JOIN (SELECT DISTINCT v.user FROM visits v WHERE status = 500) AS f ON u.user = f.user
