visits = LOAD '$DATA/visits.tsv' AS (user:chararray, at:long, page:chararray, status:int, bytes:long, revenue:double, country:chararray, query:chararray);
users = LOAD '$DATA/users.tsv' AS (user:chararray, age:int, city:chararray, plan:chararray);
failed = FILTER visits BY status == 500;
names = FOREACH failed GENERATE user;
once = DISTINCT names;
joined = JOIN users BY user, once BY user;
result = FOREACH joined GENERATE users::user, city, age;
STORE result INTO '$OUT';
