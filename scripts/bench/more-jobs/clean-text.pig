visits = LOAD '$DATA/visits.tsv' AS (user:chararray, at:long, page:chararray, status:int, bytes:long, revenue:double, country:chararray, query:chararray);
kept = FILTER visits BY ENDSWITH(page, '0.html') OR SIZE(query) > 28;
result = FOREACH kept GENERATE REPLACE(user, 'user', 'u'), LOWER(SUBSTRING(query, 0, 10)), (chararray)at;
STORE result INTO '$OUT';
