-- Counts people's visits to each section of a site.
REGISTER 'target/visit-udfs.jar';
DEFINE section com.example.Section('home');

visits = LOAD 'visits.tsv' AS (path:chararray, agent:chararray);
people = FILTER visits BY NOT com.example.IsRobot(agent);
by_section = GROUP people BY section(path);
counts = FOREACH by_section GENERATE group AS section, COUNT(people) AS visits;
DUMP counts;
