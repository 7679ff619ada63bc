-- Summarises each subject, and stores the result with its schema.
REGISTER 'marks.js' USING javascript AS marks;

results = LOAD 'results.tsv' AS (student:chararray, subject:chararray, mark:int);
by_subject = GROUP results BY subject;
subjects = FOREACH by_subject GENERATE
    group AS subject,
    FLATTEN(marks.summarise(results)) AS (median, best);
STORE subjects INTO 'out' USING PigStorage('\t', '-schema');
