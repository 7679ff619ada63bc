package snout;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.pig.data.BagFactory;
import org.apache.pig.data.DataByteArray;
import org.apache.pig.data.Tuple;
import org.apache.pig.data.TupleFactory;
import org.joda.time.DateTime;
import org.joda.time.DateTimeZone;

/** Reads the values of one request, as the objects that Pig uses. */
final class Request {
    /** Which row of a batch was read last, so that a failure can name it. */
    Integer row;

    private final ByteBuffer bytes;

    Request(byte[] bytes) {
        this.bytes = ByteBuffer.wrap(bytes);
    }

    boolean hasMore() {
        return bytes.hasRemaining();
    }

    Tuple nextRow() {
        row = row == null ? 0 : row + 1;
        return (Tuple) value();
    }

    String text() {
        return (String) value();
    }

    String[] texts() {
        return ((Tuple) value()).getAll().toArray(new String[0]);
    }

    int number() {
        return (Integer) value();
    }

    Object value() {
        byte tag = bytes.get();
        switch (tag) {
            case Tag.NULL: return null;
            case Tag.BOOLEAN: return bytes.get() != 0;
            case Tag.INT: return bytes.getInt();
            case Tag.LONG: return bytes.getLong();
            case Tag.FLOAT: return bytes.getFloat();
            case Tag.DOUBLE: return bytes.getDouble();
            case Tag.BIG_INTEGER: return new BigInteger(string());
            case Tag.BIG_DECIMAL: return new BigDecimal(string());
            case Tag.DATE_TIME: return new DateTime(bytes.getLong(), zone(bytes.getInt(), string()));
            case Tag.CHARARRAY: return string();
            case Tag.BYTEARRAY: return new DataByteArray(blob());
            case Tag.TUPLE: return tuple();
            case Tag.BAG: return BagFactory.getInstance().newDefaultBag(tuples());
            case Tag.MAP: return map();
            default: throw new IllegalStateException("no value has the tag " + tag);
        }
    }

    private static DateTimeZone zone(int offsetSeconds, String name) {
        boolean known = !name.isEmpty() && DateTimeZone.getAvailableIDs().contains(name);
        return known ? DateTimeZone.forID(name) : DateTimeZone.forOffsetMillis(offsetSeconds * 1000);
    }

    private byte[] blob() {
        byte[] blob = new byte[bytes.getInt()];
        bytes.get(blob);
        return blob;
    }

    private String string() {
        return new String(blob(), StandardCharsets.UTF_8);
    }

    private Tuple tuple() {
        int size = bytes.getInt();
        List<Object> cells = new ArrayList<>(size);
        while (cells.size() < size) {
            cells.add(value());
        }
        return TupleFactory.getInstance().newTupleNoCopy(cells);
    }

    private List<Tuple> tuples() {
        int size = bytes.getInt();
        List<Tuple> tuples = new ArrayList<>(size);
        while (tuples.size() < size) {
            tuples.add(tuple());
        }
        return tuples;
    }

    private Map<String, Object> map() {
        Map<String, Object> map = new HashMap<>();
        for (int left = bytes.getInt(); left > 0; left--) {
            map.put(string(), value());
        }
        return map;
    }
}
