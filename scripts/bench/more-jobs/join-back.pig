visits = LOAD '$DATA/visits.tsv' AS (user:chararray, at:long, page:chararray, status:int, bytes:long, revenue:double, country:chararray, query:chararray);
groups = GROUP visits BY page;
greatest = FOREACH groups GENERATE group AS page, MAX(visits.bytes) AS most;
joined = JOIN visits BY (page, bytes), greatest BY (page, most);
result = FOREACH joined GENERATE visits::page, user, bytes;
STORE result INTO '$OUT';
