package snout;

import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;

/** Hadoop's local file system, seen through the session's {@link Redirections}. `snout-site.xml` installs it. */
public final class RedirectedFiles extends LocalFileSystem {
    public RedirectedFiles() {
        super(new Raw());
        // The checksum beside a redirected file belongs to the file that it hides.
        setVerifyChecksum(false);
    }

    private static final class Raw extends RawLocalFileSystem {
        private File asWritten(Path path) {
            return super.pathToFile(path);
        }

        @Override
        public File pathToFile(Path path) {
            return Redirections.current.resolve(asWritten(path));
        }

        @Override
        public FileStatus getFileStatus(Path path) throws IOException {
            File file = pathToFile(path);
            if (file.equals(asWritten(path))) {
                return super.getFileStatus(path);
            }
            if (!file.exists()) {
                throw new FileNotFoundException("File " + path + " does not exist");
            }
            long blockSize = getDefaultBlockSize(path);
            return new FileStatus(
                    file.length(), file.isDirectory(), 1, blockSize, file.lastModified(), makeQualified(path));
        }

        @Override
        public FileStatus[] listStatus(Path folder) throws IOException {
            String[] present = pathToFile(folder).list();
            if (present == null) {
                return super.listStatus(folder);
            }
            Set<String> names = new TreeSet<>(Redirections.current.namesIn(asWritten(folder)));
            Collections.addAll(names, present);
            List<FileStatus> found = new ArrayList<>();
            for (String name : names) {
                Path child = new Path(folder, new Path(null, null, name));
                if (pathToFile(child).exists()) {
                    found.add(getFileStatus(child));
                }
            }
            return found.toArray(new FileStatus[0]);
        }

        @Override
        public boolean mkdirs(Path folder) throws IOException {
            return mkdirs(folder, null);
        }

        @Override
        public boolean mkdirs(Path folder, FsPermission permission) throws IOException {
            // The folders above an output appear only when it is committed.
            if (pathToFile(folder).isDirectory()) {
                return true;
            }
            Redirections.current.requireWritable(asWritten(folder));
            return super.mkdirs(folder, permission);
        }

        @Override
        protected OutputStream createOutputStreamWithMode(Path file, boolean append, FsPermission permission)
                throws IOException {
            Redirections.current.requireWritable(asWritten(file));
            return super.createOutputStreamWithMode(file, append, permission);
        }

        @Override
        public boolean delete(Path path, boolean recursive) throws IOException {
            if (pathToFile(path).exists()) {
                Redirections.current.requireWritable(asWritten(path));
            }
            return super.delete(path, recursive);
        }

        @Override
        public boolean rename(Path from, Path to) throws IOException {
            Redirections.current.requireWritable(asWritten(from));
            Redirections.current.requireWritable(asWritten(to));
            return super.rename(from, to);
        }
    }
}
