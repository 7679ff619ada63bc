package snout;

import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** Where files really are: in the overlay of a test or preview, or in the staging folder of a STORE. */
final class Redirections {
    /** Hadoop keeps one file system for the life of the JVM, so each session puts its table here. */
    static volatile Redirections current = new Redirections();

    /** Where a deleted path leads. Nothing can be inside a file. */
    static final File NOWHERE = new File(System.getProperty("java.home"), "release/deleted");

    private final Map<File, File> physical = new ConcurrentHashMap<>();
    private final List<File> outputs = new CopyOnWriteArrayList<>();
    /** It is empty unless this is a test or preview. */
    private final List<File> readOnly = new CopyOnWriteArrayList<>();

    /** Makes a path, and all that is below it, stand for another. */
    void redirect(File path, File to) {
        physical.keySet().removeIf(other -> isWithin(other, path));
        physical.put(path, to);
    }

    void allowOutput(File staging) throws IOException {
        outputs.add(staging.getCanonicalFile());
    }

    /** From now on, only outputs and temporary files outside this folder may be written. */
    void protect(File folder) throws IOException {
        readOnly.add(folder.getCanonicalFile());
    }

    File resolve(File path) {
        File found = lookUp(path);
        if (found == null && !physical.isEmpty()) {
            found = lookUp(withoutLinks(path));
        }
        return found == null ? path : found;
    }

    private File lookUp(File path) {
        for (File folder = path; folder != null; folder = folder.getParentFile()) {
            File to = physical.get(folder);
            if (to != null) {
                return new File(to + path.getPath().substring(folder.getPath().length()));
            }
        }
        return null;
    }

    private static File withoutLinks(File path) {
        try {
            return path.getCanonicalFile();
        } catch (IOException invalid) {
            // Whatever uses the path reports it.
            return path;
        }
    }

    List<String> namesIn(File folder) {
        List<String> names = new ArrayList<>();
        File real = withoutLinks(folder);
        for (File path : physical.keySet()) {
            if (folder.equals(path.getParentFile()) || real.equals(path.getParentFile())) {
                names.add(path.getName());
            }
        }
        return names;
    }

    void requireWritable(File path) throws IOException {
        if (readOnly.isEmpty()) {
            return;
        }
        File real = resolve(path).getCanonicalFile();
        boolean isTemporary = isWithin(real, new File(System.getProperty("java.io.tmpdir")).getCanonicalFile());
        if (!isWithinAny(real, outputs) && (!isTemporary || isWithinAny(real, readOnly))) {
            throw new Failures.Unavailable("it changes `" + path + "`, but a test or preview can keep only the"
                    + " output of a STORE; use `snout run`");
        }
    }

    private static boolean isWithinAny(File path, List<File> folders) {
        return folders.stream().anyMatch(folder -> isWithin(path, folder));
    }

    private static boolean isWithin(File path, File folder) {
        return path.toPath().startsWith(folder.toPath());
    }
}
