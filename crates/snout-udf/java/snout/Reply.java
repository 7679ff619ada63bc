package snout;

import java.io.IOException;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import org.apache.pig.data.BagFactory;
import org.apache.pig.data.DataBag;
import org.apache.pig.data.DataByteArray;
import org.apache.pig.data.Tuple;
import org.apache.pig.data.TupleFactory;
import org.joda.time.DateTime;

/** Collects the values of one reply. */
final class Reply {
    private ByteBuffer bytes = ByteBuffer.allocate(1 << 12);

    static Tuple tupleOf(List<?> cells) {
        return TupleFactory.getInstance().newTuple(cells);
    }

    static DataBag bagOf(List<Tuple> rows) {
        return BagFactory.getInstance().newDefaultBag(rows);
    }

    int size() {
        return bytes.position();
    }

    void writeTo(OutputStream out) throws IOException {
        out.write(bytes.array(), 0, size());
    }

    Reply value(Object value) {
        if (value == null) {
            tag(Tag.NULL);
        } else if (value instanceof CharSequence) {
            tag(Tag.CHARARRAY);
            string(value);
        } else if (value instanceof Boolean) {
            tag(Tag.BOOLEAN).put((byte) ((Boolean) value ? 1 : 0));
        } else if (value instanceof Integer) {
            tag(Tag.INT).putInt((Integer) value);
        } else if (value instanceof Long) {
            tag(Tag.LONG).putLong((Long) value);
        } else if (value instanceof Double) {
            tag(Tag.DOUBLE).putDouble((Double) value);
        } else if (value instanceof Float) {
            tag(Tag.FLOAT).putFloat((Float) value);
        } else if (value instanceof BigInteger || value instanceof BigDecimal) {
            tag(value instanceof BigInteger ? Tag.BIG_INTEGER : Tag.BIG_DECIMAL);
            string(value);
        } else {
            object(value);
        }
        return this;
    }

    private void object(Object value) {
        if (value instanceof DataByteArray) {
            byte[] blob = ((DataByteArray) value).get();
            tag(Tag.BYTEARRAY);
            blob(blob == null ? new byte[0] : blob);
        } else if (value instanceof Tuple) {
            tag(Tag.TUPLE);
            cells((Tuple) value);
        } else if (value instanceof DataBag) {
            int countAt = tag(Tag.BAG).putInt(0).position() - 4;
            int count = 0;
            for (Tuple tuple : (DataBag) value) {
                cells(tuple);
                count++;
            }
            bytes.putInt(countAt, count);
        } else if (value instanceof Map) {
            tag(Tag.MAP).putInt(((Map<?, ?>) value).size());
            for (Map.Entry<?, ?> entry : ((Map<?, ?>) value).entrySet()) {
                string(entry.getKey());
                value(entry.getValue());
            }
        } else if (value instanceof DateTime) {
            DateTime time = (DateTime) value;
            tag(Tag.DATE_TIME).putLong(time.getMillis()).putInt(time.getZone().getOffset(time) / 1000);
            string(time.getZone().getID());
        } else {
            throw new Failures.Plain("it gave a " + value.getClass().getName() + ", which is not one of Pig's types");
        }
    }

    private void cells(Tuple tuple) {
        if (tuple == null) {
            room(4).putInt(0);
            return;
        }
        List<Object> cells = tuple.getAll();
        room(4).putInt(cells.size());
        for (Object cell : cells) {
            value(cell);
        }
    }

    private void string(Object text) {
        blob(String.valueOf(text).getBytes(StandardCharsets.UTF_8));
    }

    private void blob(byte[] blob) {
        room(4 + blob.length).putInt(blob.length).put(blob);
    }

    /** Leaves room for the part of any value that has a fixed size. */
    private ByteBuffer tag(byte tag) {
        return room(16).put(tag);
    }

    private ByteBuffer room(int needed) {
        if (bytes.remaining() < needed) {
            int capacity = Math.max(Math.addExact(size(), needed), bytes.capacity() * 2);
            bytes = ByteBuffer.allocate(capacity).put(bytes.array(), 0, size());
        }
        return bytes;
    }
}
