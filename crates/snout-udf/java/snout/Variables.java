package snout;

import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.pig.impl.util.UDFContext;

/** Watches the variables that two or more of a job's calls can see. {@code shared_state.rs} says why. */
final class Variables {
    /** Watching may look at this many values for each row, so that a large table is looked at less often. */
    private static final int VALUES_PER_ROW = 256;

    /** The function of each call that has started and not finished. */
    private final Map<Call, Object> functions = new LinkedHashMap<>();
    /** The classes that several calls reach, with their loaders. It is null until snout asks for watching. */
    private Map<String, ClassLoader> sharedClasses;
    private final Set<String> makers = new HashSet<>();
    /** The fingerprint of each class that has been loaded, and of the variables outside classes. */
    private final Map<String, Long> lastSeen = new HashMap<>();
    private long allowance;
    private boolean hasChanged;

    void start(Call call, Object function) {
        functions.put(call, function);
    }

    void finish(Call call) {
        functions.remove(call);
        sharedClasses = null;
    }

    /** Forgets earlier changes, and watches from now on. */
    void watch() throws IOException {
        sharedClasses = new TreeMap<>();
        makers.clear();
        lastSeen.clear();
        Map<Class<?>, Set<String>> reaches = new HashMap<>();
        Set<String> reachedOnce = new HashSet<>();
        boolean sharesAnEngine = false;
        for (Object function : functions.values()) {
            Class<?> type = function.getClass();
            if (type.getName().startsWith("org.apache.pig.scripting.")) {
                // The variables of Ruby, Groovy and Rhino are out of sight.
                sharesAnEngine |= !reachedOnce.add(type.getPackage().getName()) && !isJython(function);
                continue;
            }
            if (!reaches.containsKey(type)) {
                reaches.put(type, new ClassReach(type).classes);
            }
            for (String name : reaches.get(type)) {
                makers.add(ClassReach.maker(name));
                if (!reachedOnce.add(name)) {
                    sharedClasses.put(name, type.getClassLoader());
                }
            }
        }
        look();
        hasChanged = sharesAnEngine;
    }

    /** What a function changes in its first call is taken as setting up, such as loading a table. */
    void afterCall(int rows, boolean isFirst) {
        if (sharedClasses == null || hasChanged) {
            return;
        }
        allowance += (long) rows * VALUES_PER_ROW;
        if (isFirst) {
            look();
        } else if (allowance >= 0) {
            hasChanged = look();
        }
    }

    boolean hasChanged() {
        hasChanged = hasChanged || look();
        return hasChanged;
    }

    /** Returns whether anything differs from the last look. */
    private boolean look() {
        allowance = 0;
        try {
            boolean differs = differs("", outsideClasses());
            Method findLoaded = ClassLoader.class.getDeclaredMethod("findLoadedClass", String.class);
            findLoaded.setAccessible(true);
            for (Map.Entry<String, ClassLoader> shared : sharedClasses.entrySet()) {
                allowance--;
                Class<?> loaded = (Class<?>) findLoaded.invoke(shared.getValue(), shared.getKey());
                if (loaded != null) {
                    Fingerprint staticFields = new Fingerprint(makers);
                    staticFields.addFields(loaded, null);
                    differs |= differs(shared.getKey(), staticFields);
                }
            }
            return differs;
        } catch (ReflectiveOperationException | RuntimeException | LinkageError unreadable) {
            // What cannot be read may have changed.
            return true;
        }
    }

    private boolean differs(String key, Fingerprint fingerprint) throws ReflectiveOperationException {
        long now = fingerprint.finish();
        allowance -= fingerprint.cost();
        Long before = lastSeen.put(key, now);
        return before != null && before != now;
    }

    private Fingerprint outsideClasses() throws ReflectiveOperationException {
        Fingerprint fingerprint = new Fingerprint(makers);
        if (functions.values().stream().filter(Variables::isJython).count() > 1) {
            for (Object function : functions.values()) {
                if (isJython(function)) {
                    fingerprint.add(JythonVariables.function(function));
                }
            }
        }
        Field properties = UDFContext.class.getDeclaredField("udfConfs");
        properties.setAccessible(true);
        for (Object ofOneClass : ((Map<?, ?>) properties.get(UDFContext.getUDFContext())).values()) {
            // Merely asking for a class's properties makes an empty set of them.
            if (!((Map<?, ?>) ofOneClass).isEmpty()) {
                fingerprint.add(ofOneClass);
            }
        }
        return fingerprint;
    }

    private static boolean isJython(Object function) {
        return function.getClass().getName().equals(JythonVariables.ADAPTER);
    }
}
