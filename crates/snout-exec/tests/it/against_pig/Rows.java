import org.apache.pig.builtin.PigStorage;
import org.apache.pig.data.Tuple;

/** A storer that adds each row to the oracle's reply. */
public class Rows extends PigStorage {
    private final String alias;

    public Rows(String alias) {
        this.alias = alias;
    }

    @Override public void putNext(Tuple row) {
        Oracle.reply.add("row\t" + alias + "\t" + Oracle.typed(row));
    }
}
