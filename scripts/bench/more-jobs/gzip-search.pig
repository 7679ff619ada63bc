visits = LOAD '$DATA/visits.tsv.gz' AS (user:chararray, at:long, page:chararray, status:int, bytes:long, revenue:double, country:chararray, query:chararray);
found = FILTER visits BY LOWER(page) MATCHES '.*video.*' AND status != 200;
result = FOREACH found GENERATE at, user, query;
STORE result INTO '$OUT';
