package snout;

import java.io.File;
import java.io.IOException;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.JobStatus;
import org.apache.hadoop.mapreduce.OutputCommitter;
import org.apache.hadoop.mapreduce.OutputFormat;
import org.apache.hadoop.mapreduce.RecordWriter;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.pig.FuncSpec;
import org.apache.pig.OverwritableStoreFunc;
import org.apache.pig.ResourceSchema;
import org.apache.pig.StoreFuncInterface;
import org.apache.pig.StoreMetadata;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.relationalOperators.POStore;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.relationalOperators.StoreFuncDecorator;
import org.apache.pig.builtin.PigStorage;
import org.apache.pig.impl.io.FileSpec;
import org.apache.pig.impl.plan.OperatorKey;
import org.apache.pig.newplan.logical.relational.LogicalSchema;

/** One STORE through a class of the user's, written as by a single task. */
final class Store implements Session.Handle {
    private final Session session;
    private final FuncSpec spec;
    private final String signature;
    private final String location;
    private final ResourceSchema schema;
    private final StoreFuncInterface planner;
    private Job job;
    private StrayFiles strays;
    private Task task;
    private StoreFuncDecorator storer;
    private OutputCommitter committer;
    private RecordWriter<?, ?> writer;

    Store(Session session, Request request) throws IOException {
        this.session = session;
        session.enterFrontEnd();
        spec = session.spec(request.text(), request.texts());
        signature = session.nextSignature();
        planner = make();
        String written = Session.local(request.text());
        location = planner.relToAbsPathForStoreLocation(written, new Path("file", null, request.text()));
        LogicalSchema columns = Schemas.read(request.value());
        schema = columns == null ? null : new ResourceSchema(columns);
    }

    private StoreFuncInterface make() {
        StoreFuncInterface made = Session.make(spec, StoreFuncInterface.class);
        made.setStoreFuncUDFContextSignature(signature);
        return made;
    }

    @Override
    public void answer(String verb, Request request, Reply reply) throws Exception {
        switch (verb) {
            case "facts": Facts.describe(planner, reply); break;
            case "destination": describeDestination(reply); break;
            case "check": checkOutput(); break;
            case "stage": stage(request); break;
            case "start": start((Boolean) request.value()); break;
            case "write":
                task.enter();
                while (request.hasMore()) {
                    storer.putNext(request.nextRow());
                }
                break;
            case "finish": finish(); break;
            case "abort": abort(); break;
            default: throw new IllegalArgumentException(verb);
        }
    }

    private Job plan() throws IOException {
        if (job == null) {
            if (schema != null) {
                planner.checkSchema(schema);
            }
            job = Job.getInstance(session.configuration());
            planner.setStoreLocation(location, job);
        }
        return job;
    }

    /** Replies with the folder that the storer gives to Hadoop, if any, and whether it replaces what is there. */
    private void describeDestination(Reply reply) throws IOException {
        Path folder = FileOutputFormat.getOutputPath(plan());
        if (folder != null) {
            Session.local(folder.toString());
        }
        reply.value(folder == null ? null : new File(folder.toUri().getPath()).getPath());
        reply.value(overwrites());
    }

    private boolean overwrites() {
        return planner instanceof OverwritableStoreFunc && ((OverwritableStoreFunc) planner).shouldOverwrite();
    }

    /** Sends what the storer writes in its folder to a staging folder, where it stays until the run succeeds. */
    private void stage(Request request) throws Exception {
        File output = new File(request.text());
        File staging = new File(request.text());
        String standIn = request.text();
        File told = standIn == null ? output : new File(standIn);
        Redirections files = Redirections.current;
        File earlier = files.resolve(output);
        strays = new StrayFiles(told, staging);
        files.allowOutput(staging);
        if (standIn != null) {
            files.protect(told.getParentFile());
        }
        // Hadoop's check of the output wants it to be absent. snout has made that check, and knows `--overwrite`.
        files.redirect(output, Redirections.NOWHERE);
        files.redirect(told, Redirections.NOWHERE);
        checkOutput();
        files.redirect(output, staging);
        files.redirect(told, staging);
        if (earlier.isDirectory() && choosesWhatToReplace()) {
            FileSystem disk = FileSystem.getLocal(job.getConfiguration()).getRaw();
            for (File entry : FileUtil.listFiles(earlier)) {
                FileUtil.copy(entry, disk, new Path(new File(staging, entry.getName()).toURI()), false, disk.getConf());
            }
            POStore store = new POStore(new OperatorKey("snout", 0));
            store.setSFile(new FileSpec(location, spec));
            store.setSignature(signature);
            ((OverwritableStoreFunc) planner).cleanupOutput(store, job);
            staging.mkdir();
        }
    }

    /** PigStorage deletes all of the earlier output. Any other class gets a copy of it to clean. */
    private boolean choosesWhatToReplace() throws NoSuchMethodException {
        return overwrites() && planner.getClass().getMethod("cleanupOutput", POStore.class, Job.class)
                .getDeclaringClass() != PigStorage.class;
    }

    private void checkOutput() throws IOException, InterruptedException {
        Job planned = plan();
        planner.getOutputFormat().checkOutputSpecs(planned);
    }

    private void start(boolean reduces) throws IOException, InterruptedException {
        Job own = Job.getInstance(job.getConfiguration());
        task = session.task(own.getConfiguration(), reduces);
        task.enter();
        StoreFuncInterface made = make();
        made.setStoreLocation(location, own);
        storer = new StoreFuncDecorator(made, signature);
        OutputFormat<?, ?> format = made.getOutputFormat();
        committer = format.getOutputCommitter(task.context());
        committer.setupJob(task.context());
        committer.setupTask(task.context());
        writer = format.getRecordWriter(task.context());
        made.prepareToWrite(writer);
    }

    private void finish() throws IOException, InterruptedException {
        task.enter();
        TaskAttemptContext context = task.context();
        writer.close(context);
        if (committer.needsTaskCommit(context)) {
            committer.commitTask(context);
        }
        committer.commitJob(context);
        if (schema != null && storer.getStorer() instanceof StoreMetadata) {
            ((StoreMetadata) storer.getStorer()).storeSchema(schema, location, Job.getInstance(task.settings));
        }
        session.enterFrontEnd();
        planner.cleanupOnSuccess(location, job);
        if (strays != null) {
            strays.collect();
        }
        session.warnings.print();
    }

    private void abort() throws IOException {
        try {
            if (committer != null) {
                task.enter();
                committer.abortTask(task.context());
                committer.abortJob(task.context(), JobStatus.State.FAILED);
            }
        } finally {
            session.enterFrontEnd();
            planner.cleanupOnFailure(location, job);
        }
    }
}
