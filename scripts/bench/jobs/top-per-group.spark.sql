SELECT user, at, page FROM (SELECT *, row_number() OVER (PARTITION BY user ORDER BY at DESC) AS place FROM visits) WHERE place <= 2
