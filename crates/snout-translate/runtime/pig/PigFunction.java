package pig;

import java.io.File;
import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.fs.Path;
import org.apache.pig.EvalFunc;
import org.apache.pig.FuncSpec;
import org.apache.pig.backend.hadoop.executionengine.mapReduceLayer.PigHadoopLogger;
import org.apache.pig.backend.hadoop.executionengine.mapReduceLayer.PigMapReduce;
import org.apache.pig.backend.hadoop.executionengine.mapReduceLayer.ProgressableReporter;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.PhysicalOperator;
import org.apache.pig.data.DataType;
import org.apache.pig.impl.PigContext;
import org.apache.pig.impl.logicalLayer.schema.Schema;
import org.apache.pig.impl.util.UDFContext;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.util.SerializableConfiguration;
import org.apache.spark.util.TaskCompletionListener;
import org.joda.time.DateTimeZone;

/** Calls an EvalFunc as a Spark function of one struct. Each task has its own copy, as in Pig. */
public final class PigFunction implements UDF1, TaskCompletionListener {
    private static final List SAFE_TO_SHARE = Arrays.asList(new String[] {
        "String", "Pattern", "TupleFactory", "BagFactory", "Log", "Logger", "Charset", "DateTimeFormatter", "Schema"
    });
    /** The cached files that this JVM has fetched. */
    private static final Set FETCHED = new HashSet();

    private FuncSpec spec;
    private Schema arguments;
    private Schema inputSchema;
    private org.apache.spark.sql.types.DataType result;
    private String signature;
    private String zone;
    private SerializableConfiguration settings;
    private transient EvalFunc function;
    private transient Object lock;

    /** Does in the driver what Pig does before it starts a job. Returns the files that the function wants shipped. */
    public List plan(String name, List options, List fields, org.apache.spark.sql.types.DataType result,
            Configuration job, String zone) throws IOException {
        this.result = result;
        this.zone = zone;
        signature = java.util.UUID.randomUUID().toString();
        arguments = PigValues.schemaOf(fields);
        inputSchema = fields.isEmpty() ? null : arguments;
        for (int index = 0; index < arguments.size(); index++) {
            inputSchema = arguments.getField(index).type == DataType.UNKNOWN ? null : inputSchema;
        }
        String[] words = options.isEmpty() ? null : (String[]) options.toArray(new String[0]);
        spec = new FuncSpec(name, words);
        UDFContext.getUDFContext().addJobConf(null);
        UDFContext.getUDFContext().setClientSystemProps(propertiesOf(job));
        spec = new FuncSpec(overload(make()), words);
        EvalFunc planned = make();
        if (planned.needEndOfAllInputProcessing()) {
            throw new IOException(name + " asks for a call after the last row, which Spark cannot give it");
        }
        planned.outputSchema(inputSchema);
        planned.setInputSchema(inputSchema);
        UDFContext.getUDFContext().serialize(job);
        settings = new SerializableConfiguration(job);
        return planned.getShipFiles() == null ? new ArrayList() : planned.getShipFiles();
    }

    public Object call(Object row) throws IOException {
        try {
            if (function == null) {
                start();
            }
            synchronized (lock) {
                return PigValues.toSpark(function.exec(PigValues.tupleOf(row, arguments)), result);
            }
        } catch (IOException failure) {
            throw new IOException(spec.getClassName() + " failed: " + failure.getMessage(), failure);
        }
    }

    public void onTaskCompletion(TaskContext task) {
        synchronized (lock) {
            function.finish();
        }
    }

    private void start() throws IOException {
        Configuration job = new Configuration(settings.value());
        TaskContext task = TaskContext.get();
        job.setInt("mapreduce.task.partition", task == null ? 0 : task.partitionId());
        job.set("mapreduce.task.index", job.get("mapreduce.task.partition"));
        DateTimeZone.setDefault(DateTimeZone.forID(zone));
        UDFContext.getUDFContext().addJobConf(job);
        UDFContext.getUDFContext().deserialize();
        PigMapReduce.sJobConfInternal.set(job);
        PhysicalOperator.setReporter(new ProgressableReporter());
        function = make();
        lock = sharesState(function.getClass()) ? (Object) function.getClass() : function;
        function.setInputSchema(inputSchema);
        function.setReporter(PhysicalOperator.getReporter());
        function.setPigLogger(PigHadoopLogger.getInstance());
        for (Object file : function.getCacheFiles() == null ? new ArrayList() : function.getCacheFiles()) {
            fetch((String) file, job);
        }
        if (task != null) {
            task.addTaskCompletionListener((TaskCompletionListener) this);
        }
    }

    private EvalFunc make() {
        PigContext.setClassLoader(PigFunction.class.getClassLoader());
        EvalFunc made = (EvalFunc) PigContext.instantiateFuncFromSpec(spec);
        made.setUDFContextSignature(signature);
        return made;
    }

    /** The class that `getArgToFuncMapping` names for the arguments, which have been cast to fit it. */
    private String overload(EvalFunc declared) throws IOException {
        List overloads = declared.getArgToFuncMapping();
        String chosen = null;
        for (Object listed : overloads == null || inputSchema == null ? new ArrayList() : overloads) {
            FuncSpec overload = (FuncSpec) listed;
            if (Schema.equals(overload.getInputArgsSchema(), inputSchema, false, true)) {
                return overload.getClassName();
            }
            boolean repeats = declared.getSchemaType() == EvalFunc.SchemaType.VARARG;
            if (chosen == null && fits(overload.getInputArgsSchema(), inputSchema, repeats)) {
                chosen = overload.getClassName();
            }
        }
        return chosen == null ? spec.getClassName() : chosen;
    }

    private static boolean fits(Schema wanted, Schema given, boolean repeats) throws IOException {
        if (repeats ? given.size() < wanted.size() - 1 : given.size() != wanted.size()) {
            return false;
        }
        for (int index = 0; index < given.size(); index++) {
            Schema.FieldSchema parameter = wanted.getField(Math.min(index, wanted.size() - 1));
            Schema.FieldSchema argument = given.getField(index);
            if (parameter.type != argument.type) {
                return false;
            }
            Schema own = columnsOf(parameter);
            Schema other = columnsOf(argument);
            if (own != null && own.size() > 0 && other != null && !fits(own, other, false)) {
                return false;
            }
        }
        return true;
    }

    /** A bag's schema may be written with or without its tuple. */
    private static Schema columnsOf(Schema.FieldSchema field) throws IOException {
        boolean hasTuple = field.type == DataType.BAG && field.schema != null && field.schema.size() == 1
                && field.schema.getField(0).type == DataType.TUPLE;
        return hasTuple ? field.schema.getField(0).schema : field.schema;
    }

    /** Pig gives each task its own JVM, so a static SimpleDateFormat is safe there. Spark's tasks share one. */
    private static boolean sharesState(Class type) {
        if (type == null || type == EvalFunc.class) {
            return false;
        }
        for (Field field : type.getDeclaredFields()) {
            boolean isConstant = Modifier.isFinal(field.getModifiers()) && field.getType().isPrimitive();
            if (Modifier.isStatic(field.getModifiers())
                    && !isConstant && !SAFE_TO_SHARE.contains(field.getType().getSimpleName())) {
                return true;
            }
        }
        return sharesState(type.getSuperclass());
    }

    /** Copies the file `path#name` into the working folder, until the JVM ends. */
    private static synchronized void fetch(String written, Configuration job) throws IOException {
        int mark = written.lastIndexOf('#');
        Path source = new Path(mark < 0 ? written : written.substring(0, mark));
        File target = new File(new File(mark < 0 ? source.getName() : written.substring(mark + 1)).getName());
        Path full = source.getFileSystem(job).makeQualified(source);
        if (FETCHED.contains(written) || full.equals(new Path(target.getAbsoluteFile().toURI()))) {
            return;
        }
        if (target.exists()) {
            throw new IOException("cannot provide " + written + ", because the working folder has another " + target);
        }
        FileUtil.copy(source.getFileSystem(job), source, target, false, job);
        FETCHED.add(written);
        deleteOnExit(target);
    }

    private static void deleteOnExit(File file) {
        file.deleteOnExit();
        for (File child : file.isDirectory() ? file.listFiles() : new File[0]) {
            deleteOnExit(child);
        }
    }

    private static Properties propertiesOf(Configuration job) {
        Properties properties = new Properties();
        for (java.util.Iterator all = job.iterator(); all.hasNext(); ) {
            Map.Entry entry = (Map.Entry) all.next();
            properties.put(entry.getKey(), entry.getValue());
        }
        return properties;
    }
}
