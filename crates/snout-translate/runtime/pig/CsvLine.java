package pig;

import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.unsafe.types.UTF8String;

/** Cuts a line into fields as piggybank's CSV loaders do. */
public final class CsvLine implements UDF1 {
    private static final byte QUOTE = '"';
    private static final int UNQUOTED = 0;
    private static final int OPEN = 1;
    /** The quotes have closed, so a delimiter ends the field, and another quote opens them again. */
    private static final int CLOSED = 2;

    private byte delimiter;
    /** CSVExcelStorage reads two quotes as one, and keeps a last field that is empty. CSVLoader does neither. */
    private boolean isExcel;
    /** Whether a quote at the start of a field opens it, even if another quote follows. */
    private boolean opensFirst;
    /** For each of the first fields, whether it gets U+FFFD for the bytes that are not UTF-8. A bytearray keeps them. */
    private boolean[] isDecoded;

    public void plan(int delimiter, boolean isExcel, boolean opensFirst, List isDecoded) {
        this.isDecoded = new boolean[isDecoded.size()];
        for (int index = 0; index < isDecoded.size(); index++) {
            this.isDecoded[index] = ((Boolean) isDecoded.get(index)).booleanValue();
        }
        this.delimiter = (byte) delimiter;
        this.isExcel = isExcel;
        this.opensFirst = opensFirst;
    }

    public Object call(Object argument) {
        byte[] line = (byte[]) argument;
        // The fields are written here, one after another. The current one is from `start` to `end`.
        byte[] unquoted = new byte[line.length];
        int start = 0;
        int end = 0;
        int quotes = UNQUOTED;
        boolean isAscii = true;
        List fields = new ArrayList();
        for (int index = 0; index < line.length; index++) {
            byte character = line[index];
            isAscii &= character >= 0;
            if (character == delimiter && character != QUOTE && quotes != OPEN) {
                fields.add(UTF8String.fromBytes(unquoted, start, end - start));
                start = end;
                quotes = UNQUOTED;
            } else if (character != QUOTE) {
                unquoted[end++] = character;
            } else if (isDoubled(line, index) && !(opensFirst && quotes == UNQUOTED && start == end)) {
                unquoted[end++] = QUOTE;
                index++;
            } else if (quotes == CLOSED) {
                unquoted[end++] = QUOTE;
                quotes = OPEN;
            } else {
                quotes = quotes == OPEN ? CLOSED : OPEN;
            }
        }
        if (isExcel || quotes != UNQUOTED || start < end) {
            fields.add(UTF8String.fromBytes(unquoted, start, end - start));
        }
        if (!isAscii) {
            decode(fields);
        }
        return fields;
    }

    private void decode(List fields) {
        for (int index = 0; index < Math.min(fields.size(), isDecoded.length); index++) {
            if (isDecoded[index]) {
                fields.set(index, fields.get(index).toString());
            }
        }
    }

    private boolean isDoubled(byte[] line, int index) {
        return isExcel && index + 1 < line.length && line[index + 1] == QUOTE;
    }
}
