SELECT user, upper(country), bytes DIV 1024 FROM visits WHERE status >= 400 AND bytes > 1000
