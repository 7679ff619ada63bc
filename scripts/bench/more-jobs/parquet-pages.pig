visits = LOAD '$DATA/visits.parquet' USING ParquetLoader();
failed = FILTER visits BY status == 500 AND country != 'de';
groups = GROUP failed BY page;
result = FOREACH groups GENERATE group, COUNT_STAR(failed), MAX(failed.at);
STORE result INTO '$OUT';
