package snout;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.InputFormat;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.hadoop.mapreduce.lib.input.FileSplit;
import org.apache.pig.CollectableLoadFunc;
import org.apache.pig.FuncSpec;
import org.apache.pig.IndexableLoadFunc;
import org.apache.pig.LoadFunc;
import org.apache.pig.LoadMetadata;
import org.apache.pig.OrderedLoadFunc;
import org.apache.pig.ResourceSchema;
import org.apache.pig.backend.hadoop.executionengine.mapReduceLayer.PigSplit;
import org.apache.pig.data.Tuple;
import org.apache.pig.impl.logicalLayer.schema.Schema;
import org.apache.pig.impl.util.ObjectSerializer;
import org.apache.pig.impl.util.Utils;
import org.apache.pig.newplan.logical.Util;
import org.apache.pig.newplan.logical.relational.LogicalSchema;

/** One LOAD through a class of the user's, which reads its splits one after another. */
final class Load implements Session.Handle {
    private static final int BATCH_BYTES = 1 << 18;
    private static final long LOCAL_BLOCK_BYTES = 32L << 20;

    private final Session session;
    private final FuncSpec spec;
    private final String signature;
    private final String location;
    /** The script's AS clause. */
    private final LogicalSchema declared;
    private final LoadFunc planner;
    private final Deque<PigSplit> unread = new ArrayDeque<>();
    private Job job;
    private PigSplit split;
    private int partsOpened;
    private Task task;
    private LoadFunc loader;
    private InputFormat<?, ?> format;
    private RecordReader<?, ?> reader;

    Load(Session session, Request request) throws IOException {
        this.session = session;
        session.enterFrontEnd();
        spec = session.spec(request.text(), request.texts());
        signature = session.nextSignature();
        planner = make();
        String written = Session.local(request.text());
        location = planner.relativeToAbsolutePath(written, new Path("file", null, request.text()));
        declared = Schemas.read(request.value());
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
            case "start": start(); break;
            case "read": read(request.number(), reply); break;
            default: throw new IllegalArgumentException(verb);
        }
    }

    private LogicalSchema schema() throws IOException {
        if (!(planner instanceof LoadMetadata)) {
            return null;
        }
        Job planning = Job.getInstance(session.configuration());
        if (declared != null) {
            String serialized = ObjectSerializer.serialize(Util.translateSchema(declared));
            planning.getConfiguration().set(Utils.getScriptSchemaKey(signature), serialized);
        }
        ResourceSchema schema = ((LoadMetadata) planner).getSchema(location, planning);
        return schema == null ? null : Util.translateSchema(Schema.getPigSchema(schema));
    }

    private void start() throws IOException, InterruptedException {
        // A loader may leave notes in the UDFContext while it is asked for its schema.
        schema();
        job = Job.getInstance(session.configuration());
        job.getConfiguration().setBoolean("mapreduce.input.fileinputformat.input.dir.recursive", true);
        job.getConfiguration().set("pig.loader.signature", signature);
        planner.setLocation(location, job);
        InputFormat<?, ?> planned = planner.getInputFormat();
        List<InputSplit> found = new ArrayList<>(planned.getSplits(job));
        found.sort((left, right) -> fileOf(left).compareTo(fileOf(right)));
        combine(found);
        job.getConfiguration().setInt("pig.mapsplits.count", unread.size());
    }

    /** The file system lists a folder in no fixed order. */
    private static String fileOf(InputSplit split) {
        return split instanceof FileSplit ? ((FileSplit) split).getPath().toString() : "";
    }

    /** Small files share a task, and so a loader. See the conformance case java-contracts/one-loader-reads-small-files. */
    private void combine(List<InputSplit> found) throws IOException, InterruptedException {
        Configuration settings = job.getConfiguration();
        boolean keepsOrder = planner instanceof IndexableLoadFunc
                || planner instanceof CollectableLoadFunc && planner instanceof OrderedLoadFunc;
        boolean combines = !keepsOrder && settings.getBoolean("pig.splitCombination", true)
                && !settings.getBoolean("pig.noSplitCombination", false);
        long configured = settings.getLong("pig.maxCombinedSplitSize", 0);
        long mostBytes = configured > 0 ? configured : LOCAL_BLOCK_BYTES;
        List<InputSplit> parts = new ArrayList<>();
        long bytes = 0;
        for (InputSplit part : found) {
            if (!parts.isEmpty() && (!combines || bytes + part.getLength() > mostBytes)) {
                addSplit(parts);
                bytes = 0;
            }
            parts.add(part);
            bytes += part.getLength();
        }
        if (!parts.isEmpty()) {
            addSplit(parts);
        }
    }

    private void addSplit(List<InputSplit> parts) {
        unread.add(new PigSplit(parts.toArray(new InputSplit[0]), 0, new ArrayList<>(), unread.size()));
        parts.clear();
    }

    private void read(int most, Reply reply) throws IOException, InterruptedException {
        if (task != null) {
            task.enter();
        }
        for (int rows = 0; rows < most && reply.size() < BATCH_BYTES && (reader != null || openNextPart()); ) {
            Tuple row = loader.getNext();
            if (row == null) {
                reader.close();
                reader = null;
            } else {
                reply.value(row);
                rows++;
            }
        }
    }

    private boolean openNextPart() throws IOException, InterruptedException {
        if (split == null || partsOpened == split.getNumPaths()) {
            if (unread.isEmpty()) {
                return false;
            }
            startTask(unread.remove());
        }
        split.setCurrentIdx(partsOpened++);
        reader = format.createRecordReader(split.getWrappedSplit(), task.context());
        reader.initialize(split.getWrappedSplit(), task.context());
        loader.prepareToRead(reader, split);
        return true;
    }

    private void startTask(PigSplit next) throws IOException {
        Job own = Job.getInstance(job.getConfiguration());
        task = session.task(own.getConfiguration(), false);
        task.enter();
        loader = make();
        loader.setLocation(location, own);
        format = loader.getInputFormat();
        split = next;
        split.setConf(task.settings);
        partsOpened = 0;
    }
}
