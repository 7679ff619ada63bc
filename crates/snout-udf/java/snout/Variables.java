package snout;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;

/** The static fields of a function's class, or the globals of its Jython file, which other calls can see too. */
final class Variables {
    private static final String JYTHON_FUNCTION = "org.apache.pig.scripting.jython.JythonFunction";

    private Variables() {}

    /** Their numbers, texts and the lengths of their lists. A map is left out, since most are caches. */
    static List<String> snapshot(Object function) {
        List<String> shown = new ArrayList<>();
        try {
            boolean isJython = function.getClass().getName().equals(JYTHON_FUNCTION);
            for (Object value : isJython ? globals(function) : staticFields(function.getClass())) {
                if (value instanceof Number || value instanceof CharSequence) {
                    shown.add(value.toString());
                } else if (value instanceof List) {
                    shown.add(String.valueOf(((List<?>) value).size()));
                }
            }
        } catch (ReflectiveOperationException | NoClassDefFoundError unreadable) {
            // A field's class may be in no jar, which Pig minds only if the field is used.
        }
        return shown;
    }

    /** The host is compiled without Jython, which need not be installed. */
    private static List<?> globals(Object adapter) throws ReflectiveOperationException {
        Field wrapped = adapter.getClass().getDeclaredField("function");
        wrapped.setAccessible(true);
        Object function = wrapped.get(adapter);
        Object globals = function.getClass().getField("__globals__").get(function);
        return (List<?>) globals.getClass().getMethod("values").invoke(globals);
    }

    private static List<?> staticFields(Class<?> type) throws IllegalAccessException {
        List<Object> values = new ArrayList<>();
        for (; !type.getName().startsWith("org.apache.pig."); type = type.getSuperclass()) {
            for (Field field : type.getDeclaredFields()) {
                if (Modifier.isStatic(field.getModifiers())) {
                    field.setAccessible(true);
                    values.add(field.get(null));
                }
            }
        }
        return values;
    }
}
