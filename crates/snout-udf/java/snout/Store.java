package snout;

import java.io.IOException;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.OutputCommitter;
import org.apache.hadoop.mapreduce.OutputFormat;
import org.apache.hadoop.mapreduce.RecordWriter;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.task.TaskAttemptContextImpl;
import org.apache.pig.FuncSpec;
import org.apache.pig.ResourceSchema;
import org.apache.pig.StoreFuncInterface;
import org.apache.pig.StoreMetadata;
import org.apache.pig.newplan.logical.relational.LogicalSchema;

/** One STORE through a class of the user's, written as by a single task. */
final class Store implements Session.Handle {
    private final Session session;
    private final FuncSpec spec;
    private final String signature;
    private final String location;
    private final ResourceSchema schema;
    private final Job job;
    private final StoreFuncInterface storer;
    private final TaskAttemptContext context;
    private final OutputCommitter committer;
    private final RecordWriter<?, ?> writer;

    Store(Session session, Request request) throws IOException, InterruptedException {
        this.session = session;
        session.enterFrontEnd();
        spec = session.spec(request.text(), request.texts());
        signature = session.nextSignature();
        location = new Path("file", null, request.text()).toString();
        LogicalSchema columns = Schemas.read(request.value());
        schema = columns == null ? null : new ResourceSchema(columns);
        boolean reduces = (Boolean) request.value();

        StoreFuncInterface planner = make();
        if (schema != null) {
            planner.checkSchema(schema);
        }
        job = Job.getInstance(session.configuration(false));
        planner.setStoreLocation(location, job);

        session.enterTask();
        storer = make();
        storer.setStoreLocation(location, job);
        String attempt = reduces ? Session.ATTEMPT.replace("_m_", "_r_") : Session.ATTEMPT;
        context = new TaskAttemptContextImpl(job.getConfiguration(), TaskAttemptID.forName(attempt));
        OutputFormat<?, ?> format = storer.getOutputFormat();
        committer = format.getOutputCommitter(context);
        committer.setupJob(context);
        committer.setupTask(context);
        writer = format.getRecordWriter(context);
        storer.prepareToWrite(writer);
    }

    private StoreFuncInterface make() {
        StoreFuncInterface made = Session.make(spec, StoreFuncInterface.class);
        made.setStoreFuncUDFContextSignature(signature);
        return made;
    }

    @Override
    public void answer(String verb, Request request, Reply reply) throws IOException, InterruptedException {
        session.enterTask();
        if (verb.equals("finish")) {
            finish();
        }
        while (request.hasMore()) {
            storer.putNext(request.nextRow());
        }
    }

    private void finish() throws IOException, InterruptedException {
        writer.close(context);
        if (committer.needsTaskCommit(context)) {
            committer.commitTask(context);
        }
        committer.commitJob(context);
        if (schema != null && storer instanceof StoreMetadata) {
            ((StoreMetadata) storer).storeSchema(schema, location, job);
        }
        storer.cleanupOnSuccess(location, job);
    }
}
