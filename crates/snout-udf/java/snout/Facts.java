package snout;

import java.io.IOException;
import java.util.List;
import org.apache.pig.Accumulator;
import org.apache.pig.Algebraic;
import org.apache.pig.EvalFunc;
import org.apache.pig.LoadCaster;
import org.apache.pig.LoadFunc;
import org.apache.pig.StoreResources;

/** What an instance tells Pig's planner about itself. `facts.rs` reads the reply. */
@SuppressWarnings("deprecation")
final class Facts {
    private Facts() {}

    static void describe(Object made, Reply reply) throws IOException {
        LoadCaster caster = casterOf(made);
        reply.value(made instanceof Algebraic).value(made instanceof Accumulator);
        reply.value(made instanceof EvalFunc && ((EvalFunc<?>) made).needEndOfAllInputProcessing());
        reply.value(caster == null ? null : caster.getClass().getName());
        if (made instanceof EvalFunc) {
            listFiles(((EvalFunc<?>) made).getCacheFiles(), ((EvalFunc<?>) made).getShipFiles(), reply);
        } else if (made instanceof LoadFunc) {
            listFiles(((LoadFunc) made).getCacheFiles(), ((LoadFunc) made).getShipFiles(), reply);
        } else if (made instanceof StoreResources) {
            listFiles(((StoreResources) made).getCacheFiles(), ((StoreResources) made).getShipFiles(), reply);
        }
    }

    private static LoadCaster casterOf(Object made) throws IOException {
        if (made instanceof LoadFunc) {
            return ((LoadFunc) made).getLoadCaster();
        }
        if (made instanceof org.apache.pig.StreamToPig) {
            return ((org.apache.pig.StreamToPig) made).getLoadCaster();
        }
        if (!(made instanceof EvalFunc)) {
            return null;
        }
        try {
            return (LoadCaster) EvalFunc.class.getMethod("getLoadCaster").invoke(made);
        } catch (NoSuchMethodException absentInPig16) {
            return null;
        } catch (ReflectiveOperationException failure) {
            throw new IOException(failure.getCause());
        }
    }

    private static void listFiles(List<String> cached, List<String> shipped, Reply reply) {
        if (cached != null) {
            cached.forEach(reply::value);
        }
        if (shipped != null) {
            // A jar is shipped for its classes, which are on the class path already.
            shipped.stream().filter(file -> !file.endsWith(".jar")).forEach(reply::value);
        }
    }
}
