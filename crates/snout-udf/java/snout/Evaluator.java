package snout;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.pig.Accumulator;
import org.apache.pig.Algebraic;
import org.apache.pig.EvalFunc;
import org.apache.pig.FuncSpec;
import org.apache.pig.TerminatingAccumulator;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.PhysicalOperator;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.util.MonitoredUDFExecutor;
import org.apache.pig.builtin.MonitoredUDF;
import org.apache.pig.data.DataBag;
import org.apache.pig.data.Tuple;
import org.apache.pig.impl.logicalLayer.schema.Schema;

/** Calls a function through the interface that Pig would choose. */
final class Evaluator {
    private static final String BATCH_SIZE = "pig.accumulative.batchsize";

    private final Session session;
    private final String signature;
    private final Schema input;
    /** For each argument, the input of the GROUP whose bag it is, or else null. */
    private final List<Object> groupInputs;
    private final Instance function;
    private final boolean accumulates;
    /** Initial, Intermed and Final, where Pig uses its combiner. */
    private final List<Instance> stages = new ArrayList<>();
    private boolean hasTerminated;

    Evaluator(Session session, FuncSpec spec, String signature, Schema input, String way, List<Object> groupInputs) {
        this.session = session;
        this.signature = signature;
        this.input = input;
        this.groupInputs = groupInputs;
        function = new Instance(spec);
        accumulates = way.equals("accumulator");
        if (way.equals("algebraic")) {
            Algebraic algebraic = (Algebraic) function.made;
            for (String stage : new String[] {algebraic.getInitial(), algebraic.getIntermed(), algebraic.getFinal()}) {
                stages.add(new Instance(new FuncSpec(new FuncSpec(stage).getClassName(), spec.getCtorArgs())));
            }
        }
    }

    Object evaluate(Tuple arguments) throws IOException {
        if (accumulates) {
            return accumulate(arguments);
        }
        return stages.isEmpty() ? function.exec(arguments) : combine(arguments);
    }

    private Object combine(Tuple arguments) throws IOException {
        List<Tuple> partial = new ArrayList<>();
        for (Batches rows = new Batches(arguments, 1); rows.hasNext(); ) {
            partial.add((Tuple) stages.get(0).exec(rows.next()));
        }
        Tuple combined = (Tuple) stages.get(1).exec(inBag(partial));
        return stages.get(2).exec(inBag(new ArrayList<>(Collections.singletonList(combined))));
    }

    private static Tuple inBag(List<Tuple> rows) {
        return Reply.tupleOf(Collections.singletonList(Reply.bagOf(rows)));
    }

    private Object accumulate(Tuple arguments) throws IOException {
        Accumulator<?> accumulator = (Accumulator<?>) function.made;
        if (hasTerminated) {
            session.warnings.warn(accumulator, "it was given no rows of a group, because Pig stops feeding a"
                    + " TerminatingAccumulator for good once it has finished with an earlier group;"
                    + " `SET opt.accumulator false;` avoids this", null);
        }
        accumulator.cleanup();
        Batches batches = new Batches(arguments, batchSize());
        while (batches.hasNext() && !hasTerminated) {
            // POUserFunc never resets this. See the conformance case java-contracts/terminated-accumulator-gets-no-later-group.
            hasTerminated = accumulator instanceof TerminatingAccumulator
                    && ((TerminatingAccumulator<?>) accumulator).isFinished();
            if (!hasTerminated) {
                accumulator.accumulate(batches.next());
            }
        }
        Object value = accumulator.getValue();
        accumulator.cleanup();
        return value;
    }

    private int batchSize() {
        String written = session.property(BATCH_SIZE, "20000");
        if (!written.matches("0*[1-9]\\d{0,8}")) {
            throw new Failures.Plain(BATCH_SIZE + " is `" + written + "`, which is not a positive number of rows");
        }
        return Integer.parseInt(written);
    }

    void endInput() {
        function.made.setEndOfAllInput(true);
    }

    void finish() {
        if (stages.isEmpty()) {
            function.made.finish();
        } else {
            // Pig finishes the functions of its map and reduce tasks, but not those of its combiner.
            stages.get(0).made.finish();
            stages.get(2).made.finish();
        }
        function.stopMonitor();
        stages.forEach(Instance::stopMonitor);
    }

    /** One object of the function's class, or of a stage's. */
    private final class Instance {
        final EvalFunc<?> made;
        private final MonitoredUDFExecutor monitor;

        Instance(FuncSpec spec) {
            made = Session.make(spec, EvalFunc.class);
            made.setUDFContextSignature(signature);
            if (input != null) {
                made.setInputSchema(input);
            }
            made.setReporter(PhysicalOperator.getReporter());
            made.setPigLogger(session.warnings);
            boolean isMonitored = made.getClass().isAnnotationPresent(MonitoredUDF.class);
            monitor = isMonitored ? new MonitoredUDFExecutor(made) : null;
        }

        Object exec(Tuple arguments) throws IOException {
            return monitor == null ? made.exec(arguments) : monitor.monitorExec(arguments);
        }

        void stopMonitor() {
            if (monitor != null) {
                monitor.terminate();
            }
        }
    }

    /** The arguments for each batch of a group's rows. A batch is shared among the inputs of a COGROUP. */
    private final class Batches {
        private final Tuple arguments;
        private final int size;
        /** For each input, the rows that are left of each argument that is its bag, by the argument's index. */
        private final Map<Integer, Map<Integer, Iterator<Tuple>>> left = new TreeMap<>();
        private boolean hasMore = true;

        Batches(Tuple arguments, int size) throws IOException {
            this.arguments = arguments;
            this.size = size;
            for (int index = 0; index < groupInputs.size(); index++) {
                if (groupInputs.get(index) != null && arguments.get(index) instanceof DataBag) {
                    Iterator<Tuple> rows = ((DataBag) arguments.get(index)).iterator();
                    left.computeIfAbsent((Integer) groupInputs.get(index), key -> new TreeMap<>()).put(index, rows);
                }
            }
        }

        boolean hasNext() {
            return hasMore;
        }

        Tuple next() throws IOException {
            Tuple batch = Reply.tupleOf(arguments.getAll());
            int room = size;
            hasMore = false;
            for (Map<Integer, Iterator<Tuple>> bags : left.values()) {
                int taken = 0;
                for (Map.Entry<Integer, Iterator<Tuple>> bag : bags.entrySet()) {
                    List<Tuple> rows = new ArrayList<>();
                    while (rows.size() < room && bag.getValue().hasNext()) {
                        rows.add(bag.getValue().next());
                    }
                    taken = Math.max(taken, rows.size());
                    hasMore |= bag.getValue().hasNext();
                    batch.set(bag.getKey(), Reply.bagOf(rows));
                }
                room -= taken;
            }
            return batch;
        }
    }
}
