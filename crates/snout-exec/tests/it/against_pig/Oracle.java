import java.io.*;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.*;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.log4j.*;
import org.apache.log4j.spi.LoggingEvent;
import org.apache.pig.ExecType;
import org.apache.pig.PigServer;
import org.apache.pig.backend.executionengine.ExecJob;
import org.apache.pig.data.*;
import org.apache.pig.impl.util.UDFContext;

/**
 * Runs `script.pig` of the working folder on a real Pig, once for each line of its input.
 *
 * A line has three parts with tabs between them, each a list of words: the aliases to describe, those to compute, and
 * Pig's properties as KEY=VALUE. The reply is lines of `schema`, `row` or `failure`, and then `end`.
 */
public class Oracle {
    static final List<String> reply = Collections.synchronizedList(new ArrayList<>());
    static volatile Throwable logged;

    public static void main(String[] arguments) throws Exception {
        PrintStream out = new PrintStream(new FileOutputStream(FileDescriptor.out), true, "UTF-8");
        System.setOut(System.err);
        pollOften(Paths.get(arguments[0]));
        trimDefaults(Paths.get(arguments[0]));
        watchLog();
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String line; (line = requests.readLine()) != null; ) {
            String[] parts = line.split("\t", -1);
            reply.clear();
            logged = null;
            try {
                compute(words(parts[1]), words(parts[2]));
            } catch (Throwable thrown) {
                reply.add("failure\t" + rootCause(logged == null ? thrown : logged));
            }
            try {
                describe(words(parts[0]));
            } catch (Throwable thrown) {
                // The script has no DESCRIBE, so a crash here is not its own. The schemas so far are compared.
            }
            reply.add("end");
            out.println(String.join("\n", reply));
        }
        Runtime.getRuntime().halt(0);
    }

    static List<String> words(String list) {
        return list.isEmpty() ? Collections.emptyList() : Arrays.asList(list.split(" "));
    }

    static PigServer start(List<String> settings, CharSequence moreStatements) throws IOException {
        UDFContext.getUDFContext().reset();
        Properties properties = org.apache.pig.impl.util.PropertiesUtil.loadDefaultProperties();
        for (String key : words("hadoop.tmp.dir pig.temp.dir mapreduce.jobtracker.staging.root.dir")) {
            properties.put(key, System.getProperty("java.io.tmpdir") + "/" + key);
        }
        properties.put("fs.file.impl", QuickFiles.class.getName());
        properties.put("mapreduce.task.io.sort.mb", "1");
        properties.put("pig.jobcontrol.sleep", "4");
        properties.put("pig.stats.notaskreport", "true");
        properties.put("pig.script.info.enabled", "false");
        for (String setting : settings) properties.put(setting.split("=")[0], setting.split("=")[1]);
        PigServer pig = new PigServer(ExecType.LOCAL, properties);
        pig.setBatchOn();
        byte[] more = moreStatements.toString().getBytes(StandardCharsets.UTF_8);
        try (InputStream script = new FileInputStream("script.pig")) {
            pig.registerScript(new SequenceInputStream(script, new ByteArrayInputStream(more)));
        }
        return pig;
    }

    /** Pig's DESCRIBE of a FOREACH shows the types from before an AS, so each alias is seen through a FILTER. */
    static void describe(List<String> aliases) throws IOException {
        if (aliases.isEmpty()) return;
        StringBuilder readers = new StringBuilder();
        for (String alias : aliases) readers.append("seen_" + alias + " = FILTER " + alias + " BY true;\n");
        PigServer pig = start(Collections.emptyList(), readers);
        for (String alias : aliases) {
            Object schema = pig.dumpSchema("seen_" + alias);
            reply.add("schema\t" + (schema == null ? "Schema for " + alias + " unknown." : alias + ": " + schema));
        }
    }

    static void compute(List<String> aliases, List<String> settings) throws IOException {
        StringBuilder stores = new StringBuilder();
        for (String alias : aliases) stores.append(String.format("STORE %1$s INTO 'out/%1$s' USING Rows('%1$s');\n", alias));
        for (ExecJob job : start(settings, stores).executeBatch()) {
            if (job.getStatus() == ExecJob.JOB_STATUS.FAILED) throw new IOException("a job failed");
        }
        if (logged != null) throw new IOException("a task failed");
    }

    /** A value with its type showing, and with bags and maps sorted. `typed` in rows.rs writes the same. */
    static String typed(Object value) {
        if (value == null) return "null";
        List<String> parts = new ArrayList<>();
        if (value instanceof Tuple) {
            for (Object cell : ((Tuple) value).getAll()) parts.add(typed(cell));
            return "(" + String.join(",", parts) + ")";
        }
        if (value instanceof DataBag) {
            for (Tuple row : (DataBag) value) parts.add(typed(row));
        } else if (value instanceof Map) {
            ((Map<?, ?>) value).forEach((key, inner) -> parts.add(key + "#" + typed(inner)));
        } else {
            return DataType.findTypeName(value) + "'" + value + "'";
        }
        parts.sort(Comparator.comparing(part -> new DataByteArray(part)));
        return (value instanceof Map ? "[" : "{") + String.join(",", parts) + (value instanceof Map ? "]" : "}");
    }

    static String rootCause(Throwable thrown) {
        while (thrown.getCause() != null) thrown = thrown.getCause();
        StackTraceElement[] frames = thrown.getStackTrace();
        Set<String> files = new LinkedHashSet<>();
        for (StackTraceElement frame : frames) {
            if (frame.getClassName().contains(".pig.") && files.size() < 8) files.add(frame.getFileName() + ":" + frame.getLineNumber());
        }
        return (thrown + " in " + files).replaceAll("\\s+", " ");
    }

    /** Hadoop only logs why a task failed. */
    static void watchLog() {
        Logger.getRootLogger().removeAllAppenders();
        Logger.getRootLogger().setLevel(Level.OFF);
        Logger tasks = Logger.getLogger("org.apache.hadoop.mapred.LocalJobRunner");
        tasks.setLevel(Level.WARN);
        tasks.addAppender(new AppenderSkeleton() {
            @Override protected void append(LoggingEvent event) {
                if (logged == null && event.getThrowableInformation() != null) logged = event.getThrowableInformation().getThrowable();
            }
            @Override public boolean requiresLayout() { return false; }
            @Override public void close() {}
        });
    }

    /** Pig waits a fixed 500 ms between looks at its jobs, which becomes 10. The constant is a tag of 5 and a long. */
    static void pollOften(java.nio.file.Path classes) throws IOException {
        String name = "org/apache/pig/backend/hadoop/executionengine/mapReduceLayer/MapReduceLauncher.class";
        shadow(classes, name, code -> code.replace("\5\0\0\0\0\0\0\1\u00f4", "\5\0\0\0\0\0\0\0\n"));
    }

    /** Each job parses Hadoop's defaults many times, and few of them are about local jobs. */
    static void trimDefaults(java.nio.file.Path classes) throws IOException {
        Pattern wanted = Pattern.compile("<name>(io\\.|file\\.|fs\\.(default|Abs.*file)|mapreduce\\.(?!jobhistory|shuffle|client))[^<]*</name>\\s*<value>[^<]+</value>");
        for (String part : words("core mapred yarn hdfs")) {
            if (ClassLoader.getSystemResource(part + "-default.xml") == null) continue;
            shadow(classes, part + "-default.xml", text -> {
                StringBuilder kept = new StringBuilder("<configuration>");
                for (Matcher found = wanted.matcher(text); found.find(); ) kept.append("<property>" + found.group() + "</property>");
                return kept + "</configuration>";
            });
        }
    }

    /** Puts an edited copy of a resource in the folder that comes first on the class path. */
    static void shadow(java.nio.file.Path classes, String name, UnaryOperator<String> edit) throws IOException {
        String bytes = org.apache.commons.io.IOUtils.toString(ClassLoader.getSystemResourceAsStream(name), "ISO-8859-1");
        Files.createDirectories(classes.resolve(name).getParent());
        Files.write(classes.resolve(name), edit.apply(bytes).getBytes(StandardCharsets.ISO_8859_1));
    }

    /** Without its native library, Hadoop starts a process to read or set each file's permissions. */
    public static class QuickFiles extends LocalFileSystem {
        public QuickFiles() {
            super(new RawLocalFileSystem() {
                @Override public void setPermission(Path path, FsPermission permission) {}
                @Override public FileStatus getFileStatus(Path path) throws IOException {
                    FileStatus own = super.getFileStatus(path);
                    String user = System.getProperty("user.name");
                    return new FileStatus(own.getLen(), own.isDirectory(), 1, own.getBlockSize(), own.getModificationTime(), 0,
                        new FsPermission((short) 0700), user, user, own.getPath());
                }
            });
        }
    }
}
