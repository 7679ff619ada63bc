package snout;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapreduce.Counter;
import org.apache.hadoop.mapreduce.Counters;
import org.apache.hadoop.mapreduce.MapContext;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.StatusReporter;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.lib.map.WrappedMapper;
import org.apache.hadoop.mapreduce.task.MapContextImpl;
import org.apache.pig.PigConstants;
import org.apache.pig.backend.hadoop.executionengine.mapReduceLayer.MRTaskContext;
import org.apache.pig.backend.hadoop.executionengine.mapReduceLayer.PigMapReduce;
import org.apache.pig.backend.hadoop.executionengine.mapReduceLayer.ProgressableReporter;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.PhysicalOperator;
import org.apache.pig.impl.util.UDFContext;
import org.apache.pig.tools.pigstats.PigStatusReporter;

/** The Hadoop task that the user's code finds in Pig's static fields: its settings, counters and reporter. */
@SuppressWarnings("deprecation")
final class Task {
    private static final String JOB = "local1_0001";

    final Configuration settings;
    private final StatusReporter counters;
    private final Mapper<Object, Object, Object, Object>.Context context;
    private MapContext<Object, Object, Object, Object> complete;

    @SuppressWarnings("unchecked")
    Task(Configuration settings, StatusReporter counters) {
        this.settings = settings;
        this.counters = counters;
        // Hadoop's own context takes a third of a second to make, and few functions use it.
        Object onDemand = Proxy.newProxyInstance(MapContext.class.getClassLoader(), new Class<?>[] {MapContext.class},
                (proxy, method, arguments) -> forward(method, arguments));
        context = new WrappedMapper<>().getMapContext((MapContext<Object, Object, Object, Object>) onDemand);
    }

    /** Adds the settings by which a task knows itself. */
    static void identify(Configuration settings, boolean reduces) {
        String task = JOB + (reduces ? "_r_" : "_m_") + "000000";
        settings.set("mapreduce.job.id", "job_" + JOB);
        settings.set("mapreduce.task.id", "task_" + task);
        settings.set("mapreduce.task.attempt.id", "attempt_" + task + "_0");
        settings.setBoolean("mapreduce.task.ismap", !reduces);
        settings.setInt("mapreduce.task.partition", 0);
        settings.setInt(PigConstants.TASK_INDEX, 0);
    }

    MapContext<Object, Object, Object, Object> context() {
        if (complete == null) {
            TaskAttemptID attempt = TaskAttemptID.forName(settings.get("mapreduce.task.attempt.id"));
            complete = new MapContextImpl<>(settings, attempt, null, null, null, counters, null);
        }
        return complete;
    }

    private Object forward(Method method, Object[] arguments) throws Throwable {
        switch (method.getName()) {
            case "progress": return null;
            case "getInputSplit":
                throw new Failures.Unavailable("it asks for its task's input split, which snout does not have;"
                        + " LOAD with PigStorage's `-tagPath` to get the name of each row's file");
            default:
                try {
                    return method.invoke(context(), arguments);
                } catch (InvocationTargetException thrown) {
                    throw thrown.getCause();
                }
        }
    }

    void enter() {
        UDFContext.getUDFContext().addJobConf(settings);
        PigMapReduce.sJobContext = context;
        PigMapReduce.sJobConf = settings;
        PigMapReduce.sJobConfInternal.set(settings);
        PigStatusReporter.getInstance().setContext(new MRTaskContext(context));
        PhysicalOperator.setReporter(new ProgressableReporter(context));
    }

    static void leave() {
        UDFContext.getUDFContext().addJobConf(null);
        PigMapReduce.sJobContext = null;
        PigMapReduce.sJobConf = null;
        PigMapReduce.sJobConfInternal.remove();
        PigStatusReporter.getInstance().setContext(null);
    }

    /** The counters of one job. */
    static final class JobCounters extends StatusReporter {
        private Counters counters;

        private synchronized Counters all() {
            if (counters == null) {
                counters = new Counters();
            }
            return counters;
        }

        @Override
        public Counter getCounter(Enum<?> name) {
            return all().findCounter(name);
        }

        @Override
        public Counter getCounter(String group, String name) {
            return all().findCounter(group, name);
        }

        @Override
        public void progress() {}

        @Override
        public float getProgress() {
            return 0;
        }

        @Override
        public void setStatus(String status) {}
    }
}
