package pig;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import java.io.EOFException;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.IntegerType;
import org.apache.spark.sql.types.LongType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * Reads a line as JsonLoader does, which counts tokens and ignores keys.
 *
 * <p>Datetimes, big numbers and the values of maps are returned as text, for `json_loading` to convert.
 */
public final class JsonLine implements UDF1 {
    // Pig's parser has no limit on the length of a value.
    private static final JsonFactory JSON = new JsonFactory().setStreamReadConstraints(StreamReadConstraints.builder()
            .maxStringLength(Integer.MAX_VALUE)
            .maxNumberLength(Integer.MAX_VALUE)
            .build());
    private static final Pattern SURROGATE = Pattern.compile("\\xED[\\xA0-\\xBF][\\x80-\\xBF]");

    private StructField[] fields;

    public void plan(StructType type) {
        fields = type.fields();
    }

    public Object call(Object line) {
        Object[] cells = new Object[fields.length];
        try {
            readRow((byte[]) line, cells);
        } catch (IOException unreadable) {
            byte[] escaped = withEscapedSurrogates((byte[]) line);
            if (escaped.length > ((byte[]) line).length) {
                return call(escaped);
            }
            // Pig keeps the fields before the first that it cannot read, and leaves the others null.
        }
        return RowFactory.create(cells);
    }

    /** In Java's modified UTF-8, each half of an emoji is three bytes. Pig reads those, but Spark 4's parser does not. */
    private static byte[] withEscapedSurrogates(byte[] line) {
        Matcher halves = SURROGATE.matcher(new String(line, StandardCharsets.ISO_8859_1));
        StringBuffer escaped = new StringBuffer();
        while (halves.find()) {
            int unit = 0xD000 | (halves.group().charAt(1) & 0x3F) << 6 | halves.group().charAt(2) & 0x3F;
            halves.appendReplacement(escaped, "\\\\" + "u" + Integer.toHexString(unit));
        }
        return halves.appendTail(escaped).toString().getBytes(StandardCharsets.ISO_8859_1);
    }

    private void readRow(byte[] line, Object[] cells) throws IOException {
        JsonParser tokens = JSON.createParser(line);
        try {
            if (next(tokens) == JsonToken.START_OBJECT) {
                readFields(tokens, fields, cells);
            }
        } finally {
            tokens.close();
        }
    }

    private static JsonToken next(JsonParser tokens) throws IOException {
        JsonToken token = tokens.nextToken();
        if (token == null) {
            throw new EOFException();
        }
        return token;
    }

    /** Takes two tokens for each field, which should be a key and the start of a value. */
    private static void readFields(JsonParser tokens, StructField[] fields, Object[] cells) throws IOException {
        for (int index = 0; index < fields.length; index++) {
            if (next(tokens) != JsonToken.VALUE_NULL) {
                next(tokens);
                cells[index] = value(tokens, fields[index].dataType());
            }
        }
    }

    private static Object value(JsonParser tokens, DataType type) throws IOException {
        JsonToken first = tokens.currentToken();
        if (type instanceof MapType) {
            return first == JsonToken.START_OBJECT ? map(tokens) : null;
        }
        if (type instanceof ArrayType) {
            return first == JsonToken.START_ARRAY ? bag(tokens, (StructType) ((ArrayType) type).elementType()) : null;
        }
        if (isTuple(type)) {
            return first == JsonToken.START_OBJECT ? tuple(tokens, (StructType) type) : null;
        }
        return simpleValue(tokens, type);
    }

    private static Object simpleValue(JsonParser tokens, DataType type) throws IOException {
        if (tokens.currentToken() == JsonToken.VALUE_NULL) {
            return null;
        }
        if (type instanceof IntegerType) {
            return Integer.valueOf(tokens.getIntValue());
        }
        if (type instanceof LongType) {
            return Long.valueOf(tokens.getLongValue());
        }
        if (type instanceof DoubleType) {
            return Double.valueOf(number(tokens));
        }
        if (type instanceof FloatType) {
            return Float.valueOf((float) number(tokens));
        }
        if (type instanceof BooleanType) {
            return Boolean.valueOf(tokens.getBooleanValue());
        }
        if (type instanceof DecimalType) {
            return tokens.getBigIntegerValue().toString();
        }
        if (isPair(type, "unscaled_value", "scale")) {
            return bigdecimal(tokens.getText());
        }
        if (type instanceof MapType || type instanceof ArrayType || isTuple(type)) {
            throw new IOException("a simple value stands where the schema has a nested one");
        }
        return tokens.getText();
    }

    private static double number(JsonParser tokens) throws IOException {
        double number = tokens.getDoubleValue();
        // The whole number -0 has no sign.
        return tokens.currentToken() == JsonToken.VALUE_NUMBER_INT ? number + 0.0 : number;
    }

    private static String bigdecimal(String text) throws IOException {
        try {
            return new BigDecimal(text).toString();
        } catch (NumberFormatException cause) {
            throw new IOException(cause);
        }
    }

    /** An object that has more members than the tuple has fields is null. */
    private static Object tuple(JsonParser tokens, StructType type) throws IOException {
        Object[] cells = new Object[type.size()];
        readFields(tokens, type.fields(), cells);
        return next(tokens) == JsonToken.END_OBJECT ? RowFactory.create(cells) : null;
    }

    /** An item that is not an object fills the first field of its tuple. */
    private static List bag(JsonParser tokens, StructType type) throws IOException {
        List tuples = new ArrayList();
        while (next(tokens) != JsonToken.END_ARRAY) {
            if (tokens.currentToken() == JsonToken.START_OBJECT) {
                Object tuple = tuple(tokens, type);
                if (tuple == null) {
                    return null;
                }
                tuples.add(tuple);
            } else {
                Object[] cells = new Object[type.size()];
                cells[0] = simpleValue(tokens, type.fields()[0].dataType());
                tuples.add(RowFactory.create(cells));
            }
        }
        return tuples;
    }

    /** The map ends at the first closing brace, and takes the keys of an object inside it as its own. */
    private static Map map(JsonParser tokens) throws IOException {
        Map entries = new LinkedHashMap();
        String key = "";
        while (next(tokens) != JsonToken.END_OBJECT) {
            if (tokens.currentToken() == JsonToken.FIELD_NAME) {
                key = tokens.getText();
            } else {
                entries.put(key, tokens.currentToken() == JsonToken.VALUE_NULL ? null : tokens.getText());
            }
        }
        return entries;
    }

    private static boolean isTuple(DataType type) {
        boolean isOneValue = isPair(type, "epoch_millis", "time_zone") || isPair(type, "unscaled_value", "scale");
        return type instanceof StructType && !isOneValue;
    }

    /** Whether the type is a struct of two fields with these names, as those of datetimes and bigdecimals are. */
    private static boolean isPair(DataType type, String first, String second) {
        if (!(type instanceof StructType)) {
            return false;
        }
        StructField[] fields = ((StructType) type).fields();
        return fields.length == 2 && fields[0].name().equals(first) && fields[1].name().equals(second);
    }
}
