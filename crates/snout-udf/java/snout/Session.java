package snout;

import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.TimeZone;
import java.util.zip.ZipFile;
import org.apache.hadoop.conf.Configuration;
import org.apache.pig.ExecType;
import org.apache.pig.FuncSpec;
import org.apache.pig.impl.PigContext;
import org.apache.pig.impl.util.UDFContext;
import org.apache.pig.scripting.ScriptEngine;
import org.joda.time.DateTimeZone;

/** What one script has registered, and the functions, loaders and storers that it has made. */
final class Session {
    static final String ATTEMPT = "attempt_local1_0001_m_000000_0";

    /** Something that snout has made, and names by a number from then on. */
    interface Handle {
        void answer(String verb, Request request, Reply reply) throws Exception;
    }

    private final List<Handle> handles = new ArrayList<>();
    private final Properties properties = new Properties();
    private final URLClassLoader classes;
    private final PigContext pig;
    private Configuration task;

    Session(Request request) throws IOException {
        String[] pairs = request.texts();
        for (int index = 0; index < pairs.length; index += 2) {
            properties.setProperty(pairs[index], pairs[index + 1]);
        }
        String zone = properties.getProperty("pig.datetime.default.tz");
        DateTimeZone.setDefault(
                zone == null ? DateTimeZone.forTimeZone(TimeZone.getDefault()) : DateTimeZone.forID(zone));
        List<URL> jars = new ArrayList<>();
        for (String path : request.texts()) {
            jars.add(readable(new File(path)).toURI().toURL());
        }
        classes = new URLClassLoader(jars.toArray(new URL[0]), Session.class.getClassLoader());
        PigContext.setClassLoader(classes);
        Thread.currentThread().setContextClassLoader(PigContext.getClassLoader());
        pig = new PigContext(ExecType.LOCAL, properties);
        UDFContext.getUDFContext().setClientSystemProps(properties);
    }

    /** A class loader would pass over a broken jar in silence. */
    private static File readable(File jar) {
        if (jar.isFile() && jar.getName().endsWith(".jar")) {
            try {
                new ZipFile(jar).close();
            } catch (IOException broken) {
                throw new Failures.Plain("`" + jar + "` is not a jar that Java can read: " + broken.getMessage());
            }
        }
        return jar;
    }

    void close() throws IOException {
        classes.close();
    }

    void answer(String verb, Request request, Reply reply) throws Exception {
        switch (verb) {
            case "register": register(request, reply); break;
            case "function": keep(new Call(this, request), reply); break;
            case "loader": keep(new Load(this, request), reply); break;
            case "storer": keep(new Store(this, request), reply); break;
            case "codec": keep(new StreamCodec(this, request), reply); break;
            default: handles.get(request.number()).answer(verb, request, reply);
        }
    }

    private void keep(Handle handle, Reply reply) {
        reply.value(handles.size());
        handles.add(handle);
    }

    /** Replies with the files that the script read, so that snout can tell when one changes. */
    private void register(Request request, Reply reply) throws IOException {
        String path = request.text();
        String language = request.text();
        String namespace = request.text();
        enterFrontEnd();
        keepJythonFromWriting();
        ScriptEngine engine = ScriptEngine.getInstance(language);
        engine.registerFunctions(path, namespace, pig);
        for (File file : pig.getScriptFiles().values()) {
            reply.value(file.getAbsolutePath());
        }
    }

    /** Jython would leave a class file beside each module that is imported, and has no property against it. */
    private static void keepJythonFromWriting() {
        try {
            Class.forName("org.python.core.Options").getField("dont_write_bytecode").setBoolean(null, true);
        } catch (ReflectiveOperationException absent) {
            // There is no Jython, or one too old to have the option.
        }
    }

    /** The class behind a name, with the arguments for its constructor. */
    FuncSpec spec(String name, String[] options) throws IOException {
        FuncSpec registered = pig.getFuncSpecFromAlias(name);
        if (registered != null) {
            return registered;
        }
        return new FuncSpec(PigContext.resolveClassName(name).getName(), options.length == 0 ? null : options);
    }

    static <T> T make(FuncSpec spec, Class<T> kind) {
        Object made = PigContext.instantiateFuncFromSpec(spec);
        if (!kind.isInstance(made)) {
            throw new Failures.Plain("`" + spec.getClassName() + "` is no " + kind.getSimpleName());
        }
        return kind.cast(made);
    }

    String nextSignature() {
        return "snout_" + handles.size();
    }

    /** Hadoop reads its own files, which is slow, only when a setting is first asked for. */
    Configuration configuration(boolean inTask) {
        Configuration own = new Configuration(false);
        for (String name : properties.stringPropertyNames()) {
            own.set(name, properties.getProperty(name));
        }
        own.set("fs.defaultFS", "file:///");
        own.set("mapreduce.framework.name", "local");
        if (inTask) {
            own.set("mapreduce.task.id", "task_local1_0001_m_000000");
            own.set("mapreduce.task.attempt.id", ATTEMPT);
            own.setInt("mapreduce.task.partition", 0);
        }
        Configuration all = new Configuration();
        all.addResource(own);
        return all;
    }

    /** Pig makes each class once to plan the job and again to run it, and code can ask which is happening. */
    void enterFrontEnd() {
        UDFContext.getUDFContext().addJobConf(null);
    }

    void enterTask() {
        if (task == null) {
            task = configuration(true);
        }
        UDFContext.getUDFContext().addJobConf(task);
    }
}
