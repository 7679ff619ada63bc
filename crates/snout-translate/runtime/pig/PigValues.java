package pig;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.apache.pig.data.BagFactory;
import org.apache.pig.data.DataBag;
import org.apache.pig.data.DataByteArray;
import org.apache.pig.data.DataType;
import org.apache.pig.data.Tuple;
import org.apache.pig.data.TupleFactory;
import org.apache.pig.impl.logicalLayer.schema.Schema;
import org.apache.pig.impl.util.StorageUtil;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructType;
import org.joda.time.DateTime;
import org.joda.time.DateTimeZone;
import scala.Tuple2;

/** Between Spark's values and Pig's. Janino compiles this, and it knows no lambdas or generic types. */
final class PigValues {
    private static final int MOST_DIGITS = 38;

    private PigValues() {}

    /** Reads fields, each of which is a list of its name, its type's number and its own fields. */
    static Schema schemaOf(List fields) throws IOException {
        Schema schema = new Schema();
        for (Object listed : fields) {
            List field = (List) listed;
            Schema.FieldSchema made = new Schema.FieldSchema((String) field.get(0), ((Integer) field.get(1)).byteValue());
            made.schema = ((List) field.get(2)).isEmpty() ? null : schemaOf((List) field.get(2));
            schema.add(made);
        }
        return schema;
    }

    /** The arguments of a call. A field of unknown type stands for any number of bytearrays. */
    static Tuple tupleOf(Object row, Schema schema) throws IOException {
        Tuple tuple = TupleFactory.getInstance().newTuple();
        if (!(row instanceof Row)) {
            appendBytearrays(row, tuple);
            return tuple;
        }
        for (int index = 0; index < schema.size(); index++) {
            Object cell = ((Row) row).get(index);
            if (schema.getField(index).type == DataType.UNKNOWN) {
                appendBytearrays(cell, tuple);
            } else {
                tuple.append(toPig(cell, schema.getField(index)));
            }
        }
        return tuple;
    }

    private static void appendBytearrays(Object cells, Tuple tuple) throws IOException {
        for (scala.collection.Iterator all = ((scala.collection.Iterable) cells).iterator(); all.hasNext(); ) {
            tuple.append(toPig(all.next(), null));
        }
    }

    private static Object toPig(Object value, Schema.FieldSchema field) throws IOException {
        if (value == null || value instanceof byte[]) {
            return value == null ? null : new DataByteArray((byte[]) value);
        }
        Schema.FieldSchema inner = field.schema == null ? null : field.schema.getField(0);
        switch (field.type) {
            case DataType.TUPLE:
                return tupleOf(value, field.schema);
            case DataType.BAG:
                List rows = new ArrayList();
                for (scala.collection.Iterator all = ((scala.collection.Iterable) value).iterator(); all.hasNext(); ) {
                    rows.add(tupleOf(all.next(), inner == null ? null : inner.schema));
                }
                return BagFactory.getInstance().newDefaultBag(rows);
            case DataType.MAP:
                Map entries = new HashMap();
                for (scala.collection.Iterator all = ((scala.collection.Iterable) value).iterator(); all.hasNext(); ) {
                    Tuple2 entry = (Tuple2) all.next();
                    entries.put(entry._1(), toPig(entry._2(), inner));
                }
                return entries;
            case DataType.DATETIME:
                return new DateTime(((Row) value).getLong(0), DateTimeZone.forID(((Row) value).getString(1)));
            case DataType.BIGINTEGER:
                return ((BigDecimal) value).toBigInteger();
            case DataType.BIGDECIMAL:
                return new BigDecimal(((Row) value).getDecimal(0).toBigInteger(), ((Row) value).getInt(1));
            default:
                return value;
        }
    }

    /** A result as a value of its declared type. Whatever is declared as text becomes its text. */
    static Object toSpark(Object value, org.apache.spark.sql.types.DataType type) throws IOException {
        String name = type.typeName();
        if (value == null || name.equals("string") && value instanceof String) {
            return value;
        }
        if (name.equals("string") || name.equals("binary")) {
            ByteArrayOutputStream text = new ByteArrayOutputStream();
            StorageUtil.putField(text, value);
            return name.equals("string") ? (Object) text.toString("UTF-8") : text.toByteArray();
        }
        if (type instanceof ArrayType && (value instanceof DataBag || value instanceof Tuple)) {
            List items = new ArrayList();
            Iterator all = value instanceof Tuple ? ((Tuple) value).getAll().iterator() : ((DataBag) value).iterator();
            while (all.hasNext()) {
                items.add(toSpark(all.next(), ((ArrayType) type).elementType()));
            }
            return items;
        }
        if (type instanceof MapType && value instanceof Map) {
            Map entries = new HashMap();
            for (Object key : ((Map) value).keySet()) {
                entries.put(String.valueOf(key), toSpark(((Map) value).get(key), ((MapType) type).valueType()));
            }
            return entries;
        }
        if (type instanceof StructType) {
            return rowOf(value, (StructType) type);
        }
        if (value instanceof BigInteger && name.startsWith("decimal")) {
            return decimalOf((BigInteger) value);
        }
        if (!name.equalsIgnoreCase(value.getClass().getSimpleName())) {
            throw misfit(value, type);
        }
        return value;
    }

    private static Row rowOf(Object value, StructType type) throws IOException {
        String first = type.fields()[0].name();
        if (value instanceof DateTime && first.equals("epoch_millis")) {
            DateTime time = (DateTime) value;
            return RowFactory.create(new Object[] {Long.valueOf(time.getMillis()), time.getZone().getID()});
        }
        if (value instanceof BigDecimal && first.equals("unscaled_value")) {
            BigDecimal unscaled = decimalOf(((BigDecimal) value).unscaledValue());
            Integer scale = Integer.valueOf(((BigDecimal) value).scale());
            return unscaled == null ? null : RowFactory.create(new Object[] {unscaled, scale});
        }
        if (!(value instanceof Tuple) || ((Tuple) value).size() > type.size()) {
            throw misfit(value, type);
        }
        Object[] cells = new Object[type.size()];
        for (int index = 0; index < ((Tuple) value).size(); index++) {
            cells[index] = toSpark(((Tuple) value).get(index), type.fields()[index].dataType());
        }
        return RowFactory.create(cells);
    }

    private static BigDecimal decimalOf(BigInteger number) {
        BigDecimal decimal = new BigDecimal(number);
        return decimal.precision() > MOST_DIGITS ? null : decimal;
    }

    private static IOException misfit(Object value, org.apache.spark.sql.types.DataType type) {
        return new IOException("it returned the " + DataType.findTypeName(value) + " `" + value + "` where it declares "
                + type.simpleString() + "; correct its outputSchema, and translate the script again");
    }
}
