visits = LOAD '$DATA/visits.json' USING JsonLoader('user:chararray, at:long, page:chararray, status:int, bytes:long, revenue:double, country:chararray, query:chararray');
slim = FOREACH visits GENERATE bytes, at, page;
sorted = ORDER slim BY bytes DESC, at;
result = LIMIT sorted 1000;
STORE result INTO '$OUT';
