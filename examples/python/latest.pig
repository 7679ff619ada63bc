-- Shows each station's two latest temperatures.
REGISTER 'readings.py' USING jython AS readings;

raw = LOAD 'readings.tsv' AS (station:chararray, hour:int, fahrenheit:double);
metric = FOREACH raw GENERATE station, hour, readings.to_celsius(fahrenheit);
by_station = GROUP metric BY station;
recent = FOREACH by_station {
    in_order = ORDER metric BY hour;
    GENERATE FLATTEN(readings.latest(in_order, 2));
};
DESCRIBE recent;
DUMP recent;
