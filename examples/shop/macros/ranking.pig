-- For each value of `key`, the `n` rows of `source` with the highest `measure`.
DEFINE top_per_key(source, key, measure, n) RETURNS result {
    grouped = GROUP $source BY $key;
    $result = FOREACH grouped {
        sorted = ORDER $source BY $measure DESC;
        first = LIMIT sorted $n;
        GENERATE FLATTEN(first);
    };
};
