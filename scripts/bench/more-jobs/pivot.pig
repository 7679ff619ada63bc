visits = LOAD '$DATA/visits.tsv' AS (user:chararray, at:long, page:chararray, status:int, bytes:long, revenue:double, country:chararray, query:chararray);
marked = FOREACH visits GENERATE at % 1000 AS slot, (status == 200 ? bytes : 0L) AS served, (status >= 400 ? 1 : 0) AS failed;
groups = GROUP marked BY slot;
result = FOREACH groups GENERATE group, SUM(marked.served), SUM(marked.failed);
STORE result INTO '$OUT';
