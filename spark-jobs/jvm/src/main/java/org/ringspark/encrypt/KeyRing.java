package org.ringspark.encrypt;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.spark.unsafe.types.UTF8String;
import org.ringspark.core.UserError;

/**
 * The private keys at a path on this machine: one file, or a folder of them. Each task reads them
 * anew, so a key that is unmounted stops working and none stays behind in a cache.
 */
final class KeyRing {
  private static final int MAX_FILE_BYTES = 1 << 16;
  private static final Pattern KEY_ID = Pattern.compile("[0-9a-f]{16}");
  // Learning a file's id costs a key generation, so ids, which are public, outlive tasks.
  private static final Lru<List<Object>, String> IDS = new Lru<>(100_000);

  private final Path path;
  private final Identity single;
  private final Lru<UTF8String, Identity> loaded = new Lru<>(4096);
  private Map<String, Path> index;
  private String skipped = "";

  KeyRing(UTF8String location) {
    if (location == null || KeyFile.isPem(location.getBytes())) {
      throw UserError.of("pass the path of the private key's file, never the key itself");
    }
    try {
      path = Path.of(location.toString());
      single = Files.isDirectory(path) ? null : read(path);
    } catch (Refusal | InvalidPathException e) {
      throw unusable(location, e.getMessage());
    }
  }

  /** The key for messages that name none. */
  Identity single() {
    if (single == null) {
      throw unusable(path, "a bare HPKE message has no key id, so name one file, not a folder");
    }
    return single;
  }

  Identity forCell(Cell cell) {
    Identity identity =
        single != null && single.recipient.id.equals(cell.keyId())
            ? single
            : loaded.get(cell.keyId().copy(), id -> find(id.toString()));
    if (identity.suite.id != cell.suite()) {
      throw new Refusal("the cell is damaged: its suite is not that of its key");
    }
    return identity;
  }

  private Identity find(String id) {
    if (!KEY_ID.matcher(id).matches()) {
      throw new Refusal("the cell is damaged: its key id is not 16 hexadecimal digits");
    }
    String wrong = "wrong key: the cell needs key id " + id + ", but " + path;
    if (single != null) {
      throw new Refusal(wrong + " has id " + single.recipient.id);
    }
    Path file = path.resolve(id + ".key"); // a key under this name is found without a scan
    if (!id.equals(idOf(file))) {
      file = index().get(id);
    }
    if (file == null) {
      throw new Refusal(wrong + " has no such key among its " + index.size() + skipped);
    }
    try {
      return read(file);
    } catch (Refusal changed) {
      throw unusable(file, changed.getMessage());
    }
  }

  private Map<String, Path> index() {
    if (index == null) {
      index = new HashMap<>();
      try (DirectoryStream<Path> files = Files.newDirectoryStream(path)) {
        files.forEach(file -> index.put(idOf(file), file));
      } catch (IOException e) {
        throw unusable(path, describe(e));
      }
      index.remove("");
    }
    return index;
  }

  /** Returns "" for what is no private key, since folders also hold public keys and notes. */
  private String idOf(Path file) {
    try {
      BasicFileAttributes found = Files.readAttributes(file, BasicFileAttributes.class);
      var stamp = Arrays.asList(file, found.fileKey(), found.lastModifiedTime(), found.size());
      synchronized (IDS) {
        return IDS.get(stamp, unknown -> read(file).recipient.id.toString());
      }
    } catch (Refusal unreadable) {
      if (file.toString().endsWith(".key")) {
        skipped = " (" + file.getFileName() + " was skipped: " + unreadable.getMessage() + ")";
      }
      return "";
    } catch (IOException absent) {
      return "";
    }
  }

  private static Identity read(Path file) {
    if (Files.exists(file) && !Files.isRegularFile(file)) {
      throw new Refusal("it is not a regular file");
    }
    try (InputStream in = Files.newInputStream(file)) {
      return KeyFile.privateKey(in.readNBytes(MAX_FILE_BYTES));
    } catch (IOException e) {
      throw new Refusal(describe(e));
    }
  }

  private static String describe(IOException e) {
    if (e instanceof NoSuchFileException) {
      return "there is no such file here. Mount it at this path on every executor";
    } else if (e instanceof AccessDeniedException) {
      return "the user " + System.getProperty("user.name") + " may not read it";
    }
    return e.toString();
  }

  /** This fails the job even where bad rows are set aside: the fault is in no row. */
  private static IllegalArgumentException unusable(Object path, String why) {
    return UserError.of("private key " + path + ": " + why);
  }
}
