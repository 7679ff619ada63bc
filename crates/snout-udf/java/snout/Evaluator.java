package snout;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.pig.Accumulator;
import org.apache.pig.Algebraic;
import org.apache.pig.EvalFunc;
import org.apache.pig.FuncSpec;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.PigProgressable;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.util.MonitoredUDFExecutor;
import org.apache.pig.builtin.MonitoredUDF;
import org.apache.pig.data.BagFactory;
import org.apache.pig.data.DataBag;
import org.apache.pig.data.Tuple;
import org.apache.pig.data.TupleFactory;
import org.apache.pig.impl.logicalLayer.schema.Schema;

/** Calls a function through the interface that Pig would choose. */
final class Evaluator {
    private static final PigProgressable UNWATCHED = new PigProgressable() {
        @Override
        public void progress() {}

        @Override
        public void progress(String message) {}
    };

    private final String signature;
    private final Schema input;
    private final boolean grouped;
    private final EvalFunc<?> function;
    private final List<EvalFunc<?>> stages = new ArrayList<>();
    private final MonitoredUDFExecutor monitor;
    private String firstWarning;
    private long warnings;

    /** Pig combines or accumulates only where the arguments are the bags of a GROUP. */
    Evaluator(FuncSpec spec, String signature, Schema input, boolean grouped) {
        this.signature = signature;
        this.input = input;
        this.grouped = grouped;
        function = make(spec);
        boolean isMonitored = function.getClass().isAnnotationPresent(MonitoredUDF.class);
        monitor = isMonitored ? new MonitoredUDFExecutor(function) : null;
        if (grouped && function instanceof Algebraic && input != null && input.size() == 1) {
            Algebraic algebraic = (Algebraic) function;
            for (String stage : new String[] {algebraic.getInitial(), algebraic.getIntermed(), algebraic.getFinal()}) {
                stages.add(make(new FuncSpec(new FuncSpec(stage).getClassName(), spec.getCtorArgs())));
            }
        }
    }

    private EvalFunc<?> make(FuncSpec spec) {
        EvalFunc<?> made = Session.make(spec, EvalFunc.class);
        made.setUDFContextSignature(signature);
        if (input != null) {
            made.setInputSchema(input);
        }
        made.setReporter(UNWATCHED);
        made.setPigLogger((source, message, kind) -> {
            firstWarning = warnings++ == 0 ? message : firstWarning;
        });
        return made;
    }

    Object evaluate(Tuple arguments) throws IOException {
        if (!stages.isEmpty() && arguments.get(0) instanceof DataBag && ((DataBag) arguments.get(0)).size() > 0) {
            return combine((DataBag) arguments.get(0));
        }
        if (grouped && stages.isEmpty() && function instanceof Accumulator) {
            Accumulator<?> accumulator = (Accumulator<?>) function;
            accumulator.accumulate(arguments);
            Object value = accumulator.getValue();
            accumulator.cleanup();
            return value;
        }
        return monitor == null ? function.exec(arguments) : monitor.monitorExec(arguments);
    }

    private Object combine(DataBag rows) throws IOException {
        List<Tuple> partial = new ArrayList<>();
        for (Tuple row : rows) {
            partial.add((Tuple) stage(0, Collections.singletonList(row)));
        }
        return stage(2, Collections.singletonList((Tuple) stage(1, partial)));
    }

    private Object stage(int index, List<Tuple> rows) throws IOException {
        DataBag bag = BagFactory.getInstance().newDefaultBag(new ArrayList<>(rows));
        return stages.get(index).exec(TupleFactory.getInstance().newTuple(bag));
    }

    void finish() {
        function.finish();
        if (monitor != null) {
            monitor.terminate();
        }
        if (warnings > 0) {
            String times = warnings == 1 ? "" : " (and " + (warnings - 1) + " more)";
            System.err.println("warning: " + function.getClass().getName() + ": " + firstWarning + times);
        }
    }
}
