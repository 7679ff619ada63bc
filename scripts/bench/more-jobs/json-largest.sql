SELECT bytes, "at", page FROM visits_json ORDER BY bytes DESC, "at" LIMIT 1000
