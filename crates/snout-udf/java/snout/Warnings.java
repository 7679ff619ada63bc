package snout;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.PigLogger;

/** Collects what classes pass to `warn`, so that a warning on every row is printed once. */
final class Warnings implements PigLogger {
    private final Map<String, String> first = new LinkedHashMap<>();
    private final Map<String, Long> counts = new HashMap<>();

    @Override
    @SuppressWarnings("rawtypes")
    public synchronized void warn(Object source, String message, Enum kind) {
        String name = source.getClass().getName();
        first.putIfAbsent(name, message);
        counts.merge(name, 1L, Long::sum);
    }

    synchronized void print() {
        for (Map.Entry<String, String> warning : first.entrySet()) {
            long others = counts.get(warning.getKey()) - 1;
            String times = others == 0 ? "" : " (and " + others + " more)";
            System.err.println("warning: " + warning.getKey() + ": " + warning.getValue() + times);
        }
        first.clear();
        counts.clear();
    }
}
