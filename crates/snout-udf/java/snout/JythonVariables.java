package snout;

import java.lang.reflect.Field;

/** The parts of Jython's objects that hold a script's state. The host is compiled without Jython, which is optional. */
final class JythonVariables {
    static final String ADAPTER = "org.apache.pig.scripting.jython.JythonFunction";

    private JythonVariables() {}

    static Object function(Object adapter) throws ReflectiveOperationException {
        Field wrapped = adapter.getClass().getDeclaredField("function");
        wrapped.setAccessible(true);
        return wrapped.get(adapter);
    }

    static boolean owns(Object value) {
        return value.getClass().getName().startsWith("org.python.");
    }

    static void addParts(Object value, Fingerprint fingerprint) throws ReflectiveOperationException {
        String kind = value.getClass().getSimpleName();
        if (kind.equals("PyModule") && isLibrary(value)) {
            return;
        }
        if (kind.matches("PyType(Derived)?")) {
            // The rest of a type is the interpreter's caches.
            fingerprint.add(value.getClass().getMethod("fastGetDict").invoke(value));
            return;
        }
        if (kind.matches("PySystemState|PyJavaType|PyJavaPackage|PyFrame|PyFile|PyReflected.*|PyBuiltin.*|.*Code|.*Descr")) {
            return;
        }
        // PyObject itself holds only the type, and notes for the garbage collector.
        for (Class<?> type = value.getClass(); isBelowPyObject(type); type = type.getSuperclass()) {
            fingerprint.addFields(type, value);
        }
    }

    private static boolean isBelowPyObject(Class<?> type) {
        return type.getName().startsWith("org.python.") && !type.getSimpleName().equals("PyObject");
    }

    /** Of Python's own modules, only {@code random} gives results that depend on earlier calls. */
    private static boolean isLibrary(Object module) throws ReflectiveOperationException {
        Object file = module.getClass().getMethod("__findattr__", String.class).invoke(module, "__file__");
        String path = String.valueOf(file).replace('\\', '/');
        return (file == null || path.contains("/Lib/")) && !path.contains("/Lib/random");
    }
}
