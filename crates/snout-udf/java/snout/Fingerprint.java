package snout;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.pig.data.Tuple;

/** A hash of some values and of all that they hold, which changes when any of it does. */
final class Fingerprint {
    /** The makers of the classes whose fields are followed. Another object is known only by its hash code. */
    private final Set<String> makers;
    private final Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    private final Deque<Object> waiting = new ArrayDeque<>();
    private long hash;
    private long cost;

    Fingerprint(Set<String> makers) {
        this.makers = makers;
    }

    /** The number of values that have been looked at. */
    long cost() {
        return cost;
    }

    void add(Object value) {
        cost++;
        boolean isScalar = value == null || value instanceof Number || value instanceof CharSequence
                || value instanceof Boolean || value instanceof Character || value instanceof AtomicBoolean;
        if (isScalar) {
            mix(String.valueOf(value).hashCode());
        } else if (seen.add(value)) {
            waiting.add(value);
        }
    }

    /** Adds the fields that a class declares: those of an object, or the static ones if that is null. */
    void addFields(Class<?> type, Object object) throws IllegalAccessException {
        for (Field field : type.getDeclaredFields()) {
            if (Modifier.isStatic(field.getModifiers()) == (object == null)) {
                field.setAccessible(true);
                add(field.get(object));
            }
        }
    }

    long finish() throws ReflectiveOperationException {
        while (!waiting.isEmpty()) {
            lookInside(waiting.pop());
        }
        return hash;
    }

    private void mix(int part) {
        hash = hash * 1_000_003 + part;
    }

    private void lookInside(Object value) throws ReflectiveOperationException {
        // This marks where one container ends and the next begins.
        mix(1);
        if (value.getClass().isArray()) {
            for (int index = 0; index < Array.getLength(value); index++) {
                add(Array.get(value, index));
            }
        } else if (JythonVariables.owns(value)) {
            JythonVariables.addParts(value, this);
        } else if (value instanceof Map) {
            for (Map.Entry<?, ?> entry : ((Map<?, ?>) value).entrySet()) {
                add(entry.getKey());
                add(entry.getValue());
            }
        } else if (value instanceof Collection || value instanceof Tuple) {
            ((Iterable<?>) value).forEach(this::add);
        } else if (value instanceof ThreadLocal) {
            add(((ThreadLocal<?>) value).get());
        } else if (value instanceof AtomicReference) {
            add(((AtomicReference<?>) value).get());
        } else if (value.getClass() == Random.class) {
            addFields(Random.class, value);
        } else if (isFollowed(value.getClass())) {
            for (Class<?> type = value.getClass(); isFollowed(type); type = type.getSuperclass()) {
                addFields(type, value);
            }
        } else {
            mix(value.hashCode());
        }
    }

    private boolean isFollowed(Class<?> type) {
        return makers.contains(ClassReach.maker(type.getName()));
    }
}
