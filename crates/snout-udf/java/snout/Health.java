package snout;

import java.lang.management.ManagementFactory;
import java.lang.management.MemoryMXBean;
import java.util.Set;
import java.util.regex.Pattern;

/** Tells whether a session has left threads or memory behind, after which the JVM must not be used again. */
final class Health {
    private static final long MOST_KEPT_BYTES = 512L << 20;
    /** The JDK, Hadoop and JRuby start these once, whatever runs. */
    private static final Pattern SHARED_THREADS = Pattern.compile(
            "process reaper.*|ForkJoinPool\\.commonPool.*|org\\.apache\\.hadoop\\..*|Ruby-\\d+-(JIT|Worker).*");

    private final Set<Thread> threadsBefore = Thread.getAllStackTraces().keySet();
    private boolean hasRunOutOfMemory;

    void note(Throwable thrown) {
        hasRunOutOfMemory |= Failures.causes(thrown).stream().anyMatch(cause -> cause instanceof OutOfMemoryError);
    }

    boolean isGood() {
        return !hasRunOutOfMemory && !hasNewThreads() && !keepsMemory();
    }

    private boolean hasNewThreads() {
        for (Thread thread : Thread.getAllStackTraces().keySet()) {
            if (!threadsBefore.contains(thread) && !SHARED_THREADS.matcher(thread.getName()).matches()) {
                return true;
            }
        }
        return false;
    }

    private static boolean keepsMemory() {
        MemoryMXBean memory = ManagementFactory.getMemoryMXBean();
        if (!isCrowded(memory)) {
            return false;
        }
        memory.gc();
        return isCrowded(memory);
    }

    private static boolean isCrowded(MemoryMXBean memory) {
        long mostHeap = Math.min(MOST_KEPT_BYTES, Runtime.getRuntime().maxMemory() / 4);
        return memory.getHeapMemoryUsage().getUsed() > mostHeap
                || memory.getNonHeapMemoryUsage().getUsed() > MOST_KEPT_BYTES;
    }
}
