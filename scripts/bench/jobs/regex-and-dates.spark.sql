SELECT regexp_extract(page, '^/([a-z]+)/', 1) AS section, date_format(timestamp_millis(at), 'yyyy-MM-dd') AS day, count(*) FROM visits GROUP BY ALL
