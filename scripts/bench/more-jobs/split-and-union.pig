visits = LOAD '$DATA/visits.tsv' AS (user:chararray, at:long, page:chararray, status:int, bytes:long, revenue:double, country:chararray, query:chararray);
SPLIT visits INTO small IF bytes < 5000, large IF bytes > 85000;
few = FOREACH small GENERATE 'small' AS size, country, bytes;
many = FOREACH large GENERATE 'large' AS size, country, bytes - 85000 AS bytes;
both = UNION few, many;
groups = GROUP both BY (size, country);
result = FOREACH groups GENERATE FLATTEN(group), SUM(both.bytes);
STORE result INTO '$OUT';
