package snout;

/** The byte before each value. */
final class Tag {
    static final byte NULL = 'N';
    static final byte BOOLEAN = 'Z';
    static final byte INT = 'I';
    static final byte LONG = 'L';
    static final byte FLOAT = 'F';
    static final byte DOUBLE = 'D';
    static final byte BIG_INTEGER = 'G';
    static final byte BIG_DECIMAL = 'E';
    static final byte DATE_TIME = 'T';
    static final byte CHARARRAY = 'C';
    static final byte BYTEARRAY = 'A';
    static final byte TUPLE = '(';
    static final byte BAG = '{';
    static final byte MAP = '[';

    private Tag() {}
}
