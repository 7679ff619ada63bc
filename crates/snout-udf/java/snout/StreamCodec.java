package snout;

import java.io.IOException;
import org.apache.pig.FuncSpec;
import org.apache.pig.PigStreamingBase;
import org.apache.pig.data.DataByteArray;
import org.apache.pig.data.Tuple;
import org.apache.pig.data.WritableByteArray;

/** A class of the user's that writes rows for a streamed command, or reads the command's lines. */
@SuppressWarnings("deprecation")
final class StreamCodec implements Session.Handle {
    private final Object codec;

    StreamCodec(Session session, Request request) throws IOException {
        session.enterTask();
        FuncSpec spec = session.spec(request.text(), request.texts());
        Class<?> kind = (Boolean) request.value() ? org.apache.pig.PigToStream.class : org.apache.pig.StreamToPig.class;
        codec = Session.make(spec, kind);
    }

    @Override
    public void answer(String verb, Request request, Reply reply) throws IOException {
        while (request.hasMore()) {
            Tuple row = request.nextRow();
            reply.value(verb.equals("serialize") ? serialize(row) : deserialize(((DataByteArray) row.get(0)).get()));
        }
    }

    private DataByteArray serialize(Tuple row) throws IOException {
        if (codec instanceof PigStreamingBase) {
            WritableByteArray bytes = ((PigStreamingBase) codec).serializeToBytes(row);
            return new DataByteArray(bytes.getData(), 0, bytes.getLength());
        }
        return new DataByteArray(((org.apache.pig.PigToStream) codec).serialize(row));
    }

    private Tuple deserialize(byte[] line) throws IOException {
        if (codec instanceof PigStreamingBase) {
            return ((PigStreamingBase) codec).deserialize(line, 0, line.length);
        }
        return ((org.apache.pig.StreamToPig) codec).deserialize(line);
    }
}
