package snout;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.PhysicalOperator;
import org.apache.pig.data.DataBag;
import org.apache.pig.data.Tuple;

/** Sorts bags with the user's ComparisonFunc. Each tuple of a bag is a key, followed by its row. */
@SuppressWarnings("deprecation")
final class Sort implements Session.Handle {
    private final Session session;
    private final org.apache.pig.ComparisonFunc comparator;
    /** The column that is the only key, or else null. */
    private final Integer keyColumn;

    Sort(Session session, Request request) throws IOException {
        this.session = session;
        session.enterTask();
        comparator = Session.make(session.spec(request.text(), request.texts()), org.apache.pig.ComparisonFunc.class);
        keyColumn = (Integer) request.value();
        comparator.setReporter(PhysicalOperator.getReporter());
    }

    @Override
    public void answer(String verb, Request request, Reply reply) throws IOException {
        session.enterTask();
        while (request.hasMore()) {
            List<Tuple> keyed = new ArrayList<>();
            ((DataBag) request.nextRow().get(0)).forEach(keyed::add);
            keyed.sort((left, right) -> comparator.compare(keyOf(left), keyOf(right)));
            if (keyColumn != null) {
                shareKeys(keyed);
            }
            List<Tuple> rows = new ArrayList<>();
            for (Tuple entry : keyed) {
                rows.add(Reply.tupleOf(entry.getAll().subList(1, entry.size())));
            }
            reply.value(Reply.bagOf(rows));
        }
        session.warnings.print();
    }

    /** Pig keeps one key for rows that tie. See the conformance case java-contracts/comparator-by-one-column. */
    private void shareKeys(List<Tuple> sorted) throws IOException {
        Tuple shared = null;
        for (Tuple entry : sorted) {
            if (shared == null || comparator.compare(shared, keyOf(entry)) != 0) {
                shared = keyOf(entry);
            } else if (!shared.equals(keyOf(entry))) {
                session.warnings.warn(comparator, "Pig changes the key " + keyOf(entry) + " to " + shared
                        + " because they compare as equal; ORDER BY * or break the tie to keep both", null);
                entry.set(1 + keyColumn, shared.get(0));
            }
        }
    }

    private static Tuple keyOf(Tuple entry) {
        return (Tuple) entry.getAll().get(0);
    }
}
