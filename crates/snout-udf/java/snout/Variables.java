package snout;

import java.io.File;
import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.regex.Pattern;
import org.apache.pig.FuncSpec;

/** Looks for signs that a function keeps a variable which other calls can see. */
final class Variables {
    private static final String JYTHON_FUNCTION = "org.apache.pig.scripting.jython.JythonFunction";
    private static final Pattern GLOBAL_STATEMENT = Pattern.compile("(?m)^[ \\t]+global\\s");

    private Variables() {}

    static boolean areShared(Object function, FuncSpec spec) throws IOException {
        if (spec.getClassName().equals(JYTHON_FUNCTION)) {
            File script = new File(spec.getCtorArgs()[0]);
            return script.isFile() && GLOBAL_STATEMENT
                    .matcher(new String(Files.readAllBytes(script.toPath()), StandardCharsets.ISO_8859_1)).find();
        }
        for (Class<?> type = function.getClass(); isUsers(type); type = type.getSuperclass()) {
            if (hasCounter(type)) {
                return true;
            }
        }
        return false;
    }

    private static boolean isUsers(Class<?> type) {
        return type != null && !type.getName().startsWith("org.apache.pig.");
    }

    private static boolean hasCounter(Class<?> type) {
        try {
            for (Field field : type.getDeclaredFields()) {
                boolean canChange = !Modifier.isFinal(field.getModifiers());
                boolean isNumber = field.getType().isPrimitive() && field.getType() != boolean.class;
                boolean isAtomic = field.getType().getName().startsWith("java.util.concurrent.atomic.");
                if (Modifier.isStatic(field.getModifiers()) && (canChange && isNumber || isAtomic)) {
                    return true;
                }
            }
            return false;
        } catch (NoClassDefFoundError absent) {
            // A field's class is in no jar, which Pig minds only if the field is used.
            return false;
        }
    }
}
