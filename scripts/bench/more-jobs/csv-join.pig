visits = LOAD '$DATA/visits.csv' USING org.apache.pig.piggybank.storage.CSVExcelStorage(',', 'NO_MULTILINE', 'UNIX', 'SKIP_INPUT_HEADER')
    AS (user:chararray, at:long, page:chararray, status:int, bytes:long, revenue:double, country:chararray, query:chararray);
users = LOAD '$DATA/users.tsv' AS (user:chararray, age:int, city:chararray, plan:chararray);
young = FILTER users BY age < 25;
joined = JOIN visits BY user, young BY user;
groups = GROUP joined BY (plan, country);
result = FOREACH groups GENERATE FLATTEN(group), COUNT_STAR(joined), MIN(joined.bytes);
STORE result INTO '$OUT';
