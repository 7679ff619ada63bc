visits = LOAD '$DATA/parts' AS (user:chararray, at:long, page:chararray, status:int, bytes:long, revenue:double, country:chararray, query:chararray);
by_page = GROUP visits BY (page, status);
counts = FOREACH by_page GENERATE COUNT_STAR(visits) AS views;
by_count = GROUP counts BY views;
result = FOREACH by_count GENERATE group, COUNT_STAR(counts);
STORE result INTO '$OUT';
