package snout;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.apache.hadoop.conf.Configuration;

/** Answers snout's requests, one at a time. The format is described in {@code wire/mod.rs}. */
public final class Host {
    private static final long STACK_BYTES = 64L << 20;

    private final byte[] marker;
    private final BufferedOutputStream out = new BufferedOutputStream(new FileOutputStream(FileDescriptor.out));
    private Session session;
    private Health health;

    private Host(String marker) {
        this.marker = marker.getBytes(StandardCharsets.UTF_8);
    }

    public static void main(String[] arguments) {
        try {
            new Host(arguments[0]).serve();
        } catch (IOException closed) {
            // Threads that the user's code started must not keep the JVM alive once snout has gone.
            Runtime.getRuntime().halt(0);
        } catch (RuntimeException | Error error) {
            error.printStackTrace();
            Runtime.getRuntime().halt(1);
        }
    }

    private void serve() throws IOException {
        DataInputStream in = new DataInputStream(new BufferedInputStream(new FileInputStream(FileDescriptor.in)));
        System.setIn(new ByteArrayInputStream(new byte[0]));
        System.setOut(new PrintStream(out, true, "UTF-8"));
        Configuration.addDefaultResource("snout-site.xml");
        ExecutorService worker = null;
        while (true) {
            byte[] bytes = new byte[in.readInt()];
            in.readFully(bytes);
            Request request = new Request(bytes);
            String verb = request.text();
            // Pig keeps its caches and the UDFContext for each thread, so a new thread is a clean start.
            if (verb.equals("open")) {
                if (worker != null) {
                    worker.shutdown();
                }
                worker = Executors.newSingleThreadExecutor(work -> new Thread(null, work, "main", STACK_BYTES));
            }
            worker.execute(() -> send(answer(verb, request)));
        }
    }

    private Reply answer(String verb, Request request) {
        Reply reply = new Reply();
        try {
            reply.value(true);
            if (verb.equals("open")) {
                health = new Health();
                session = new Session(request);
            } else if (verb.equals("close")) {
                session.close();
                session = null;
                reply.value(health.isGood());
            } else {
                session.answer(verb, request, reply);
            }
            return reply;
        } catch (Throwable thrown) {
            health.note(thrown);
            return Failures.reply(thrown, request.row);
        }
    }

    private void send(Reply reply) {
        try {
            // The lock keeps what other threads print out of the frame.
            synchronized (System.out) {
                out.write(marker);
                out.write(ByteBuffer.allocate(4).putInt(reply.size()).array());
                reply.writeTo(out);
                out.write(marker);
                out.flush();
            }
        } catch (IOException closed) {
            Runtime.getRuntime().halt(0);
        }
    }
}
