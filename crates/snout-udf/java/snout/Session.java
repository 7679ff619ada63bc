package snout;

import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.TimeZone;
import java.util.regex.Pattern;
import java.util.zip.ZipFile;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapreduce.util.ConfigUtil;
import org.apache.pig.ExecType;
import org.apache.pig.FuncSpec;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.PhysicalOperator;
import org.apache.pig.impl.PigContext;
import org.apache.pig.impl.util.UDFContext;
import org.apache.pig.scripting.ScriptEngine;
import org.joda.time.DateTimeZone;

/** What one script has registered, and the functions, loaders and storers that it has made. */
final class Session {
    private static final Pattern HADOOP_FILE_SYSTEMS = Pattern.compile(
            "(?i).*\\b(s?webhdfs|hdfs|viewfs|har|hs?ftp|s?ftp|https?|s3[an]?|"
                    + "gs|wasbs?|abfss?|adl|maprfs|oss|swift):/.*");

    /** Something that snout has made, and names by a number from then on. */
    interface Handle {
        void answer(String verb, Request request, Reply reply) throws Exception;
    }

    final Warnings warnings = new Warnings();
    final Variables variables = new Variables();
    private final Task.JobCounters counters = new Task.JobCounters();
    private final List<Handle> handles = new ArrayList<>();
    private final Properties properties = new Properties();
    private final URLClassLoader classes;
    private final PigContext pig;
    private Task task;

    Session(Request request) throws IOException {
        String[] pairs = request.texts();
        for (int index = 0; index < pairs.length; index += 2) {
            properties.setProperty(pairs[index], pairs[index + 1]);
        }
        String now = String.valueOf(System.currentTimeMillis());
        properties.putIfAbsent("pig.script.submitted.timestamp", now);
        properties.putIfAbsent("pig.job.submitted.timestamp", now);
        String zone = properties.getProperty("pig.datetime.default.tz");
        DateTimeZone.setDefault(
                zone == null ? DateTimeZone.forTimeZone(TimeZone.getDefault()) : DateTimeZone.forID(zone));
        List<URL> jars = new ArrayList<>();
        for (String path : request.texts()) {
            jars.add(readable(new File(path)).toURI().toURL());
        }
        Redirections.current = redirections(request);
        classes = new URLClassLoader(jars.toArray(new URL[0]), Session.class.getClassLoader());
        PigContext.setClassLoader(classes);
        Thread.currentThread().setContextClassLoader(PigContext.getClassLoader());
        pig = new PigContext(ExecType.LOCAL, properties);
        UDFContext.getUDFContext().setClientSystemProps(properties);
        PhysicalOperator.setPigLogger(warnings);
    }

    /** The working folder of a test or preview comes first, and then each path of its overlay with its place. */
    private static Redirections redirections(Request request) throws IOException {
        Redirections files = new Redirections();
        String readOnly = request.text();
        if (readOnly != null) {
            files.protect(new File(readOnly));
        }
        while (request.hasMore()) {
            File path = new File(request.text());
            String physical = request.text();
            files.redirect(path, physical == null ? Redirections.NOWHERE : new File(physical));
        }
        return files;
    }

    /** Refuses a location that Hadoop would look for on the network. Any other may mean something to its class. */
    static String local(String location) {
        if (HADOOP_FILE_SYSTEMS.matcher(location).matches()) {
            throw new Failures.Unavailable("`" + location + "` is not on this machine; map it to a local path under"
                    + " `[mappings]` in snout.toml");
        }
        return location;
    }

    String property(String name, String otherwise) {
        return properties.getProperty(name, otherwise);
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
        Task.leave();
        PhysicalOperator.setPigLogger(null);
        handles.clear();
        classes.close();
    }

    void answer(String verb, Request request, Reply reply) throws Exception {
        switch (verb) {
            case "register": register(request, reply); break;
            case "function": keep(new Call(this, request), reply); break;
            case "loader": keep(new Load(this, request), reply); break;
            case "storer": keep(new Store(this, request), reply); break;
            case "codec": keep(new StreamCodec(this, request), reply); break;
            case "cast": keep(new Cast(this, request), reply); break;
            case "comparator": keep(new Sort(this, request), reply); break;
            case "class": describe(request, reply); break;
            case "constants": listConstants(request.text(), reply); break;
            default: handles.get(request.number()).answer(verb, request, reply);
        }
    }

    private void describe(Request request, Reply reply) throws IOException {
        enterFrontEnd();
        Facts.describe(make(spec(request.text(), request.texts()), Object.class), reply);
    }

    private void listConstants(String name, Reply reply) throws IOException {
        Class<?> type = pig.getFuncSpecFromAlias(name) == null ? PigContext.resolveClassName(name) : null;
        if (type == null) {
            reply.value(true);
            return;
        }
        ClassReach reach = new ClassReach(type);
        reply.value(reach.opensFiles);
        reach.constants.forEach(reply::value);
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
            reply.value(file.getCanonicalPath());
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

    Configuration configuration() {
        return withDefaults(settings());
    }

    private Configuration settings() {
        // This makes the old names of Hadoop's settings work.
        ConfigUtil.loadResources();
        Configuration own = new Configuration(false);
        for (String name : properties.stringPropertyNames()) {
            own.set(name, properties.getProperty(name));
        }
        own.set("fs.defaultFS", "file:///");
        own.set("mapreduce.framework.name", "local");
        return own;
    }

    /** Hadoop reads its own files, which is slow, only when a setting is first asked for. */
    private static Configuration withDefaults(Configuration own) {
        Configuration all = new Configuration();
        all.addResource(own);
        return all;
    }

    /** Pig makes each class once to plan the job and again to run it, and code can ask which is happening. */
    void enterFrontEnd() {
        Task.leave();
    }

    /** Enters the task that all functions share. */
    void enterTask() {
        if (task == null) {
            Configuration own = settings();
            Task.identify(own, false);
            task = new Task(withDefaults(own), counters);
        }
        task.enter();
    }

    /** A task for a loader or storer, which has settings of its own. */
    Task task(Configuration settings, boolean reduces) {
        Task.identify(settings, reduces);
        return new Task(settings, counters);
    }
}
