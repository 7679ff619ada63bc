package snout;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** What a class's code can lead to, through the classes of the same maker that it mentions. */
final class ClassReach {
    private static final Pattern OPENS_FILES =
            Pattern.compile("java\\.io\\.(File|FileInputStream|FileReader|RandomAccessFile)|java\\.nio\\.file\\.Paths?");

    /** It is empty for Pig's own classes, which keep nothing for one another. */
    final Set<String> classes = new HashSet<>();
    /** The string constants that could be paths. */
    final List<String> constants = new ArrayList<>();
    /** Whether files are opened other than through Hadoop. */
    boolean opensFiles;

    ClassReach(Class<?> first) throws IOException {
        String maker = maker(first.getName());
        Deque<String> waiting = new ArrayDeque<>();
        if (!maker.equals("org.apache.pig")) {
            waiting.add(first.getName());
        }
        while (!waiting.isEmpty()) {
            String name = waiting.pop();
            opensFiles |= OPENS_FILES.matcher(name).matches();
            if (!maker(name).equals(maker) || !classes.add(name)) {
                continue;
            }
            try (InputStream file = first.getClassLoader().getResourceAsStream(name.replace('.', '/') + ".class")) {
                if (file != null) {
                    waiting.addAll(readConstantPool(new DataInputStream(new BufferedInputStream(file))));
                }
            }
        }
    }

    /**
     * Who wrote a class: {@code com.acme} for {@code com.acme.pig.Total}. Libraries are other makers, whose caches do
     * not carry results. All packages that do not begin with a domain count as the user's.
     */
    static String maker(String className) {
        String[] names = className.split("\\.");
        if (names[0].matches("javax?|sun|jdk|scala|groovy|clojure")) {
            return names[0];
        }
        if (className.startsWith("org.apache.") && names.length > 3) {
            return "org.apache." + names[2];
        }
        return names.length > 2 && names[0].length() <= 3 ? names[0] + "." + names[1] : "";
    }

    /** Returns the classes that are mentioned. The format is in section 4.4 of the Java Virtual Machine Specification. */
    private List<String> readConstantPool(DataInputStream file) throws IOException {
        // These are the magic number and the version.
        file.readLong();
        String[] texts = new String[file.readUnsignedShort()];
        List<Integer> nameIndices = new ArrayList<>();
        List<Integer> stringIndices = new ArrayList<>();
        for (int index = 1; index < texts.length; index++) {
            switch (file.readUnsignedByte()) {
                case 1: texts[index] = file.readUTF(); break;
                case 7: nameIndices.add(file.readUnsignedShort()); break;
                // A long or a double takes two entries.
                case 5: case 6: file.readLong(); index++; break;
                case 8: stringIndices.add(file.readUnsignedShort()); break;
                case 16: case 19: case 20: file.readShort(); break;
                case 15: file.readFully(new byte[3]); break;
                default: file.readInt();
            }
        }
        for (int index : stringIndices) {
            if (texts[index].contains(File.separator)) {
                constants.add(texts[index]);
            }
        }
        List<String> names = new ArrayList<>();
        for (int index : nameIndices) {
            names.add(texts[index].replace('/', '.'));
        }
        return names;
    }
}
