package snout;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.StandardCopyOption;
import java.util.HashMap;
import java.util.Map;

/** Files that a storer writes at its location without Hadoop, and so not in the staging folder. */
final class StrayFiles {
    private static final String OTHER_OUTPUTS = ".snout-staging-";

    private final File location;
    private final File staging;
    /** When each file and folder that was there before the STORE had last changed. */
    private final Map<File, Long> earlier = new HashMap<>();

    StrayFiles(File location, File staging) {
        this.location = location;
        this.staging = staging;
        if (location.exists()) {
            remember(location);
        }
    }

    private void remember(File path) {
        earlier.put(path, path.lastModified());
        for (File child : children(path)) {
            remember(child);
        }
    }

    void collect() throws IOException {
        // A new marker shows that another job has written here, which the commit reports.
        if (location.isDirectory() && !isNew(new File(location, "_SUCCESS"))) {
            move(location, staging);
        }
    }

    private boolean isNew(File file) {
        return file.isFile() && file.lastModified() != earlier.getOrDefault(file, -1L);
    }

    private void move(File folder, File to) throws IOException {
        for (File child : children(folder)) {
            File moved = new File(to, child.getName());
            if (isNew(child)) {
                Files.createDirectories(to.toPath());
                Files.move(child.toPath(), moved.toPath(), StandardCopyOption.REPLACE_EXISTING);
            } else if (child.isDirectory()) {
                move(child, moved);
            }
        }
        if (!earlier.containsKey(folder)) {
            folder.delete();
        }
    }

    private static File[] children(File folder) {
        File[] found = folder.listFiles(
                child -> !child.getName().startsWith(OTHER_OUTPUTS) && !Files.isSymbolicLink(child.toPath()));
        return found == null ? new File[0] : found;
    }
}
