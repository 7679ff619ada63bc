package snout;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.pig.data.DataType;
import org.apache.pig.data.Tuple;
import org.apache.pig.newplan.logical.relational.LogicalSchema;
import org.apache.pig.newplan.logical.relational.LogicalSchema.LogicalFieldSchema;

/** A schema travels as a tuple of fields, and a field as a tuple of its name, its type's name and its own schema. */
final class Schemas {
    private Schemas() {}

    static LogicalSchema read(Object value) throws IOException {
        if (value == null) {
            return null;
        }
        LogicalSchema schema = new LogicalSchema();
        for (Object cell : ((Tuple) value).getAll()) {
            Tuple field = (Tuple) cell;
            String type = (String) field.get(1);
            byte code = type.equals("NULL") ? DataType.NULL : DataType.findTypeByName(type);
            schema.addField(new LogicalFieldSchema((String) field.get(0), read(field.get(2)), code));
        }
        return schema;
    }

    static Tuple write(LogicalSchema schema) {
        if (schema == null) {
            return null;
        }
        List<Tuple> fields = new ArrayList<>();
        for (LogicalFieldSchema field : schema.getFields()) {
            fields.add(write(field));
        }
        return Reply.tupleOf(fields);
    }

    static Tuple write(LogicalFieldSchema field) {
        String type = DataType.findTypeName(field.type);
        return Reply.tupleOf(Arrays.<Object>asList(field.alias, type, write(field.schema)));
    }
}
