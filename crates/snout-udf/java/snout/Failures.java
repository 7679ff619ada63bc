package snout;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.pig.PigException;

/** Puts an exception into words: its first cause, and the frames of the user's own code. */
final class Failures {
    private static final int MOST_CAUSES = 20;
    private static final int MOST_FRAMES = 8;
    private static final Pattern MACHINERY = Pattern.compile(
            "(snout|java|javax|jdk|sun|com\\.sun|org\\.(apache\\.(pig|hadoop)|python|jruby|mozilla|codehaus\\.groovy)"
                    + "|groovy)\\..*");
    private static final Pattern SCRIPT = Pattern.compile("(?!uri:|.*\\bpigudf\\.rb).*\\.(py|rb|js|groovy)");

    /** A failure whose message says it all. */
    static final class Plain extends RuntimeException {
        private static final long serialVersionUID = 1;

        Plain(String message) {
            super(message);
        }
    }

    /** Something that Pig can do and snout cannot. It is an Error so that the user's code does not swallow it. */
    static final class Unavailable extends Error {
        private static final long serialVersionUID = 1;

        Unavailable(String message) {
            super(message);
        }
    }

    private Failures() {}

    static List<Throwable> causes(Throwable thrown) {
        List<Throwable> chain = new ArrayList<>();
        for (Throwable cause = thrown; cause != null && chain.size() < MOST_CAUSES; cause = cause.getCause()) {
            chain.add(cause);
        }
        return chain;
    }

    static Reply reply(Throwable thrown, Integer row) {
        List<Throwable> chain = causes(thrown);
        Integer code = null;
        for (Throwable cause : chain) {
            if (cause instanceof PigException && ((PigException) cause).getErrorCode() != 0) {
                code = ((PigException) cause).getErrorCode();
            }
        }
        Throwable root = chain.get(chain.size() - 1);
        boolean lacksClass = chain.stream().anyMatch(
                cause -> cause instanceof NoClassDefFoundError || cause instanceof UnsupportedClassVersionError);
        boolean isUnavailable = root instanceof Unavailable || lacksClass && row == null;
        return new Reply().value(false).value(words(chain, root)).value(code).value(row).value(isUnavailable);
    }

    private static String words(List<Throwable> chain, Throwable root) {
        List<String> lines = new ArrayList<>();
        // The user's own wrapper often says more than the exception that it wraps.
        for (Throwable cause : chain) {
            StackTraceElement[] frames = cause.getStackTrace();
            if (cause == root || frames.length > 0 && isUsers(frames[0]) && cause.getMessage() != null) {
                lines.add((lines.isEmpty() ? "" : "caused by ") + summary(cause));
            }
        }
        List<String> frames = new ArrayList<>();
        for (int index = chain.size() - 1; index >= 0 && frames.isEmpty(); index--) {
            frames = Stream.of(chain.get(index).getStackTrace())
                    .filter(Failures::isUsers).limit(MOST_FRAMES).map(Failures::frame).collect(Collectors.toList());
        }
        lines.addAll(frames);
        return String.join("\n", lines);
    }

    private static String summary(Throwable cause) {
        String message = cause.getMessage();
        if (cause instanceof VerifyError) {
            // The rest of the message is a dump of the bytecode.
            return "a class does not fit the classes that it uses; rebuild it against the jars that are registered\n  "
                    + cause.toString().replaceFirst("(?s)\\s*Current Frame:.*", "").replaceAll("\\s+", " ");
        }
        boolean isOurs = cause instanceof Plain || cause instanceof Unavailable;
        boolean speaksForItself = isOurs || cause instanceof PigException || isScript(cause);
        return message != null && speaksForItself ? message.trim() : cause.toString().trim();
    }

    private static boolean isScript(Throwable cause) {
        return cause.getClass().getName().matches("org\\.(python|jruby|mozilla)\\..*");
    }

    private static boolean isScript(StackTraceElement frame) {
        String file = frame.getFileName();
        return file != null && frame.getLineNumber() > 0 && SCRIPT.matcher(file).matches();
    }

    private static boolean isUsers(StackTraceElement frame) {
        if (isScript(frame)) {
            return true;
        }
        return frame.getLineNumber() > 0 && !MACHINERY.matcher(frame.getClassName()).matches();
    }

    private static String frame(StackTraceElement frame) {
        // Jython and Rhino put a number in the names of the methods that they compile.
        String name = isScript(frame)
                ? frame.getMethodName().replaceAll("^_c_|(\\$|(?<=^_c_\\w{1,200})_)\\d+$", "")
                : frame.getClassName() + "." + frame.getMethodName();
        return "  at " + name + " (" + frame.getFileName() + ":" + frame.getLineNumber() + ")";
    }
}
