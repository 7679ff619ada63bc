package snout;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.InputFormat;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.lib.input.FileSplit;
import org.apache.hadoop.mapreduce.task.TaskAttemptContextImpl;
import org.apache.pig.FuncSpec;
import org.apache.pig.LoadCaster;
import org.apache.pig.LoadFunc;
import org.apache.pig.LoadMetadata;
import org.apache.pig.ResourceSchema;
import org.apache.pig.backend.hadoop.executionengine.mapReduceLayer.PigSplit;
import org.apache.pig.builtin.Utf8StorageConverter;
import org.apache.pig.data.DataByteArray;
import org.apache.pig.data.DataType;
import org.apache.pig.data.Tuple;
import org.apache.pig.impl.logicalLayer.schema.Schema;
import org.apache.pig.impl.util.CastUtils;
import org.apache.pig.newplan.logical.Util;
import org.apache.pig.newplan.logical.relational.LogicalSchema;

/** One LOAD through a class of the user's, which reads its splits one after another. */
final class Load implements Session.Handle {
    private static final int BATCH_BYTES = 1 << 18;

    private final Session session;
    private final FuncSpec spec;
    private final String signature;
    private final String location;
    private final LoadFunc planner;
    private Job job;
    private Iterator<InputSplit> splits;
    private int splitIndex;
    private LoadFunc loader;
    private RecordReader<?, ?> reader;
    /** Set only for a loader with a caster of its own, since snout casts as Pig's default one does. */
    private LoadCaster caster;
    private ResourceSchema declared;

    Load(Session session, Request request) throws IOException {
        this.session = session;
        session.enterFrontEnd();
        spec = session.spec(request.text(), request.texts());
        signature = session.nextSignature();
        planner = make();
        location = planner.relativeToAbsolutePath(request.text(), new Path("file", null, request.text()));
    }

    private LoadFunc make() {
        LoadFunc made = Session.make(spec, LoadFunc.class);
        made.setUDFContextSignature(signature);
        return made;
    }

    @Override
    public void answer(String verb, Request request, Reply reply) throws IOException, InterruptedException {
        switch (verb) {
            case "schema": reply.value(Schemas.write(schema())); break;
            case "start": start(Schemas.read(request.value())); break;
            case "read": read(request.number(), reply); break;
            default: throw new IllegalArgumentException(verb);
        }
    }

    private LogicalSchema schema() throws IOException {
        if (!(planner instanceof LoadMetadata)) {
            return null;
        }
        Job planning = Job.getInstance(session.configuration(false));
        ResourceSchema schema = ((LoadMetadata) planner).getSchema(location, planning);
        return schema == null ? null : Util.translateSchema(Schema.getPigSchema(schema));
    }

    private void start(LogicalSchema schema) throws IOException, InterruptedException {
        // A loader may leave notes in the UDFContext while it is asked for its schema.
        schema();
        LoadCaster own = planner.getLoadCaster();
        if (schema != null && own != null && own.getClass() != Utf8StorageConverter.class) {
            caster = own;
            declared = new ResourceSchema(schema);
        }
        job = Job.getInstance(session.configuration(false));
        job.getConfiguration().setBoolean("mapreduce.input.fileinputformat.input.dir.recursive", true);
        planner.setLocation(location, job);
        InputFormat<?, ?> format = planner.getInputFormat();
        List<InputSplit> found = new ArrayList<>(format.getSplits(job));
        found.sort((left, right) -> fileOf(left).compareTo(fileOf(right)));
        splits = found.iterator();
    }

    /** The file system lists a folder in no fixed order. */
    private static String fileOf(InputSplit split) {
        return split instanceof FileSplit ? ((FileSplit) split).getPath().toString() : "";
    }

    private void read(int most, Reply reply) throws IOException, InterruptedException {
        session.enterTask();
        for (int rows = 0; rows < most && reply.size() < BATCH_BYTES && (reader != null || openNextSplit()); ) {
            Tuple row = loader.getNext();
            if (row == null) {
                reader.close();
                reader = null;
            } else {
                reply.value(caster == null ? row : cast(row));
                rows++;
            }
        }
    }

    private boolean openNextSplit() throws IOException, InterruptedException {
        if (!splits.hasNext()) {
            return false;
        }
        InputSplit split = splits.next();
        Job task = Job.getInstance(job.getConfiguration());
        loader = make();
        loader.setLocation(location, task);
        TaskAttemptContext context =
                new TaskAttemptContextImpl(task.getConfiguration(), TaskAttemptID.forName(Session.ATTEMPT));
        InputFormat<?, ?> format = loader.getInputFormat();
        reader = format.createRecordReader(split, context);
        reader.initialize(split, context);
        PigSplit wrapped = new PigSplit(new InputSplit[] {split}, 0, new ArrayList<>(), splitIndex++);
        wrapped.setConf(context.getConfiguration());
        loader.prepareToRead(reader, wrapped);
        return true;
    }

    private Tuple cast(Tuple row) throws IOException {
        ResourceSchema.ResourceFieldSchema[] fields = declared.getFields();
        for (int index = 0; index < Math.min(fields.length, row.size()); index++) {
            byte type = fields[index].getType();
            if (row.get(index) instanceof DataByteArray && type != DataType.BYTEARRAY) {
                byte[] bytes = ((DataByteArray) row.get(index)).get();
                row.set(index, CastUtils.convertToType(caster, bytes, fields[index], type));
            }
        }
        return row;
    }
}
