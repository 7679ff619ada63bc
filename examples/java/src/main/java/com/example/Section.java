package com.example;

import java.io.IOException;
import org.apache.pig.EvalFunc;
import org.apache.pig.builtin.OutputSchema;
import org.apache.pig.data.Tuple;

/** The first folder of a path, or the name that the DEFINE gives for a path that has none. */
@OutputSchema("section:chararray")
public class Section extends EvalFunc<String> {
    private final String fallback;

    public Section(String fallback) {
        this.fallback = fallback;
    }

    @Override
    public String exec(Tuple input) throws IOException {
        String path = (String) input.get(0);
        if (path == null) {
            return null;
        }
        int end = path.indexOf('/', 1);
        return end < 0 ? fallback : path.substring(1, end);
    }
}
