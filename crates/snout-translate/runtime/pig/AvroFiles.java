package pig;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileConstants;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericFixed;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.Encoder;
import org.apache.avro.io.EncoderFactory;
import org.apache.avro.mapred.AvroKey;
import org.apache.avro.mapreduce.AvroKeyInputFormat;
import org.apache.avro.mapreduce.AvroKeyOutputFormat;
import org.apache.avro.mapreduce.AvroKeyRecordReader;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.util.StringUtils;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.api.java.function.Function;
import org.apache.spark.api.java.function.PairFunction;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructType;
import scala.Tuple2;

/** Between Avro's records and Spark's rows. Janino compiles this, and it knows no lambdas or generic types. */
public final class AvroFiles {
    private static final String READER_SCHEMA = "pig.avro.reader.schema";

    public JavaRDD read(
            JavaSparkContext spark, Configuration settings, List files, String schema, List names, StructType type) {
        StringBuilder listed = new StringBuilder();
        for (Object file : files) {
            listed.append(listed.length() == 0 ? "" : ",").append(StringUtils.escapeString((String) file));
        }
        settings.set("mapreduce.input.fileinputformat.inputdir", listed.toString());
        settings.set(READER_SCHEMA, schema);
        settings.set("avro.serialization.data.model", GenericData.class.getName());
        return spark.newAPIHadoopRDD(settings, LenientInput.class, AvroKey.class, NullWritable.class)
                .keys()
                .map(new ToRow(new ArrayList(names), type));
    }

    public void write(JavaRDD rows, Configuration settings, String folder, String schema) {
        settings.set("avro.schema.output.key", schema);
        settings.set("avro.serialization.data.model", GenericData.class.getName());
        rows.mapToPair(new ToRecord(schema))
                .saveAsNewAPIHadoopFile(folder, AvroKey.class, NullWritable.class, AvroKeyOutputFormat.class, settings);
    }

    public static final class LenientInput extends AvroKeyInputFormat {
        public RecordReader createRecordReader(InputSplit split, TaskAttemptContext task) throws IOException {
            return new AvroKeyRecordReader(uncheckedSchema(task.getConfiguration().get(READER_SCHEMA)));
        }
    }

    /**
     * Pig's Avro 1.7 checks neither defaults nor names, so old files often have `"default": null` for a string.
     * Later releases share no option for that, but none checks the schema in a file's header.
     */
    static Schema uncheckedSchema(String text) throws IOException {
        ByteArrayOutputStream header = new ByteArrayOutputStream();
        Encoder encoder = EncoderFactory.get().directBinaryEncoder(header, null);
        encoder.writeFixed(DataFileConstants.MAGIC);
        encoder.writeMapStart();
        encoder.setItemCount(1L);
        encoder.startItem();
        encoder.writeString(DataFileConstants.SCHEMA);
        encoder.writeString(text);
        encoder.writeMapEnd();
        encoder.writeFixed(new byte[DataFileConstants.SYNC_SIZE]);
        return new DataFileStream(new ByteArrayInputStream(header.toByteArray()), new GenericDatumReader()).getSchema();
    }

    static final class ToRow implements Function, Serializable {
        private final List names;
        private final StructType type;

        ToRow(List names, StructType type) {
            this.names = names;
            this.type = type;
        }

        public Object call(Object key) {
            Object datum = ((AvroKey) key).datum();
            if (!(datum instanceof GenericRecord)) {
                return toSpark(datum, type);
            }
            Object[] cells = new Object[names.size()];
            for (int index = 0; index < cells.length; index++) {
                // Avro fails here, naming the field, if the record lacks it.
                Object value = ((GenericRecord) datum).get((String) names.get(index));
                cells[index] = toSpark(value, type.fields()[index].dataType());
            }
            return RowFactory.create(cells);
        }
    }

    static Object toSpark(Object value, DataType type) {
        if (value == null) {
            return null;
        }
        if (type instanceof StructType) {
            // A value that is no record gets a tuple around it.
            Object[] cells = new Object[((StructType) type).size()];
            for (int index = 0; index < cells.length; index++) {
                Object cell = value instanceof GenericRecord ? ((GenericRecord) value).get(index) : value;
                cells[index] = toSpark(cell, ((StructType) type).fields()[index].dataType());
            }
            return RowFactory.create(cells);
        }
        if (type instanceof ArrayType) {
            DataType row = ((ArrayType) type).elementType();
            List rows = new ArrayList();
            for (Object item : (Collection) value) {
                rows.add(item == null ? RowFactory.create(new Object[((StructType) row).size()]) : toSpark(item, row));
            }
            return scala.collection.JavaConverters.asScalaBuffer(rows);
        }
        if (type instanceof MapType) {
            Map entries = new HashMap();
            for (Object key : ((Map) value).keySet()) {
                entries.put(key.toString(), toSpark(((Map) value).get(key), ((MapType) type).valueType()));
            }
            return scala.collection.JavaConverters.mapAsScalaMap(entries);
        }
        String name = type.typeName();
        if (name.equals("binary")) {
            return bytesOf(value);
        }
        if (name.equals("long") && value instanceof Integer) {
            return Long.valueOf(((Integer) value).longValue());
        }
        return name.equals("string") ? value.toString() : value;
    }

    private static byte[] bytesOf(Object value) {
        if (value instanceof GenericFixed) {
            return (byte[]) ((GenericFixed) value).bytes().clone();
        }
        if (!(value instanceof ByteBuffer)) {
            return value.toString().getBytes(java.nio.charset.StandardCharsets.UTF_8);
        }
        ByteBuffer buffer = (ByteBuffer) ((ByteBuffer) value).duplicate();
        byte[] bytes = new byte[buffer.remaining()];
        buffer.get(bytes);
        return bytes;
    }

    static final class ToRecord implements PairFunction, Serializable {
        private final String text;
        private transient Schema schema;

        ToRecord(String text) {
            this.text = text;
        }

        public Tuple2 call(Object row) throws IOException {
            if (schema == null) {
                schema = new Schema.Parser().parse(text);
            }
            return new Tuple2(new AvroKey(toAvro(row, schema)), NullWritable.get());
        }
    }

    static Object toAvro(Object value, Schema schema) throws IOException {
        String kind = schema.getType().getName();
        if (value == null) {
            return null;
        }
        if (kind.equals("union")) {
            return toAvro(value, branchFor(value, schema));
        }
        if (value instanceof Row && ((Row) value).size() == 1 && !isRecordOf((Row) value, schema)) {
            return toAvro(((Row) value).get(0), schema);
        }
        if (kind.equals("record") && value instanceof Row) {
            GenericData.Record record = new GenericData.Record(schema);
            for (int index = 0; index < schema.getFields().size(); index++) {
                Schema field = ((Schema.Field) schema.getFields().get(index)).schema();
                record.put(index, toAvro(((Row) value).get(index), field));
            }
            return record;
        }
        if (kind.equals("map") && value instanceof scala.collection.Map) {
            Map entries = new HashMap();
            for (scala.collection.Iterator all = ((scala.collection.Iterable) value).iterator(); all.hasNext(); ) {
                Tuple2 entry = (Tuple2) all.next();
                entries.put(entry._1(), toAvro(entry._2(), schema.getValueType()));
            }
            return entries;
        }
        if (kind.equals("array") && value instanceof scala.collection.Seq) {
            List items = new ArrayList();
            for (scala.collection.Iterator all = ((scala.collection.Iterable) value).iterator(); all.hasNext(); ) {
                items.add(toAvro(all.next(), schema.getElementType()));
            }
            return items;
        }
        return simple(value, schema);
    }

    /** A tuple of one field may stand for that field. */
    private static boolean isRecordOf(Row row, Schema schema) {
        if (schema.getType() != Schema.Type.RECORD) {
            return false;
        }
        return schema.getFields().size() == 1 || !(row.get(0) instanceof Row);
    }

    private static Schema branchFor(Object value, Schema union) throws IOException {
        List branches = new ArrayList();
        for (Object branch : union.getTypes()) {
            if (((Schema) branch).getType() != Schema.Type.NULL) {
                branches.add(branch);
            }
        }
        if (branches.size() == 1) {
            return (Schema) branches.get(0);
        }
        Object plain = value instanceof byte[] ? (Object) ByteBuffer.wrap((byte[]) value) : value;
        return (Schema) union.getTypes().get(GenericData.get().resolveUnion(union, plain));
    }

    private static Object simple(Object value, Schema schema) throws IOException {
        String kind = schema.getType().getName();
        Object converted = value;
        if (kind.equals("enum")) {
            converted = new GenericData.EnumSymbol(schema, value.toString());
        } else if (value instanceof byte[]) {
            byte[] bytes = (byte[]) value;
            converted = kind.equals("fixed") ? (Object) new GenericData.Fixed(schema, bytes) : ByteBuffer.wrap(bytes);
        } else if (kind.equals("long") && value instanceof Integer) {
            converted = Long.valueOf(((Integer) value).longValue());
        } else if (kind.equals("int") && value instanceof Long) {
            converted = Integer.valueOf(Math.toIntExact(((Long) value).longValue()));
        } else if (kind.equals("float") && value instanceof Number) {
            converted = Float.valueOf(((Number) value).floatValue());
        } else if (kind.equals("double") && value instanceof Number) {
            converted = Double.valueOf(((Number) value).doubleValue());
        } else if (kind.equals("boolean") && (value.equals(Integer.valueOf(0)) || value.equals(Integer.valueOf(1)))) {
            converted = Boolean.valueOf(value.equals(Integer.valueOf(1)));
        }
        if (!GenericData.get().validate(schema, converted)) {
            throw new IOException("the value `" + value + "` does not fit the Avro type " + schema);
        }
        return converted;
    }
}
