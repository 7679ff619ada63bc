package snout;

import java.io.IOException;
import java.lang.invoke.MethodType;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import org.apache.pig.EvalFunc;
import org.apache.pig.FuncSpec;
import org.apache.pig.data.DataType;
import org.apache.pig.data.Tuple;
import org.apache.pig.impl.PigContext;
import org.apache.pig.impl.logicalLayer.schema.Schema;
import org.apache.pig.newplan.logical.relational.LogicalSchema;

/** Stands in for Pig's InvokerGenerator, which needs a version of ASM that today's Hadoop displaces. */
public final class Invocation extends EvalFunc<Object> {
    private static final String STATIC_METHOD = "INVOKE&";
    private static final String INSTANCE_METHOD = "INVOKE()";
    private static final Class<?>[] SIMPLE =
            {String.class, int.class, long.class, float.class, double.class, boolean.class};

    private final Method method;

    public Invocation(String className, String methodName, String parameterTypes) throws IOException {
        List<Class<?>> parameters = new ArrayList<>();
        for (String name : parameterTypes.isEmpty() ? new String[0] : parameterTypes.split(",")) {
            parameters.add(named(name));
        }
        try {
            method = named(className).getMethod(methodName, parameters.toArray(new Class<?>[0]));
        } catch (NoSuchMethodException absent) {
            throw new Failures.Plain("`" + className + "` has no method `" + methodName + "(" + parameterTypes + ")`");
        }
        if (simple(boxed(method.getReturnType()).getSimpleName()) == null) {
            throw new Failures.Plain("`" + methodName + "` must return a number, a boolean or a String");
        }
    }

    /** The call that a use of the INVOKE keyword stands for, or null for any other name. */
    static FuncSpec of(String name, LogicalSchema arguments) {
        boolean isStatic = name.startsWith(STATIC_METHOD);
        if (!isStatic && !name.startsWith(INSTANCE_METHOD)) {
            return null;
        }
        if (arguments == null) {
            throw new Failures.Plain("INVOKE needs the types of its arguments");
        }
        String path = name.substring((isStatic ? STATIC_METHOD : INSTANCE_METHOD).length());
        int dot = path.lastIndexOf('.');
        List<String> types = new ArrayList<>();
        for (int index = isStatic ? 0 : 1; index < arguments.size(); index++) {
            types.add(DataType.findTypeClass(arguments.getField(index).type).getName());
        }
        String owner = isStatic
                ? path.substring(0, Math.max(dot, 0))
                : boxed(DataType.findTypeClass(arguments.getField(0).type)).getName();
        String[] options = {owner, path.substring(dot + 1), String.join(",", types)};
        return new FuncSpec(Invocation.class.getName(), options);
    }

    private static Class<?> boxed(Class<?> type) {
        return MethodType.methodType(type).wrap().returnType();
    }

    private static Class<?> simple(String name) {
        for (Class<?> type : SIMPLE) {
            if (name.equals(type.getName()) || name.equals(boxed(type).getSimpleName())) {
                return name.equals(type.getName()) ? type : boxed(type);
            }
        }
        return null;
    }

    private static Class<?> named(String name) throws IOException {
        return simple(name) != null ? simple(name) : PigContext.resolveClassName(name);
    }

    @Override
    public Schema outputSchema(Schema input) {
        return new Schema(new Schema.FieldSchema(null, DataType.findType(boxed(method.getReturnType()))));
    }

    @Override
    public Object exec(Tuple input) throws IOException {
        List<Object> values = input.getAll();
        int first = Modifier.isStatic(method.getModifiers()) ? 0 : 1;
        try {
            Object[] arguments = values.subList(first, first + method.getParameterCount()).toArray();
            return method.invoke(first == 0 ? null : values.get(0), arguments);
        } catch (InvocationTargetException | IllegalAccessException failure) {
            throw new IOException(failure);
        }
    }
}
