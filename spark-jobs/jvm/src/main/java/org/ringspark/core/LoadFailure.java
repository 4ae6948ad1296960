package org.ringspark.core;

import com.sun.jna.Native;
import java.io.IOException;
import java.security.CodeSource;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Says why the native library did not load, and what to do about it. */
final class LoadFailure {
  private static final Pattern GLIBC = Pattern.compile("GLIBC_([\\d.]+)' not found");
  private static final Pattern NOEXEC =
      Pattern.compile("(?:^|: )(/[^:\\n]*)/[^/:\\n]*: failed to map segment", Pattern.MULTILINE);
  private static final String USE_PORTABLE_JAR =
      " The jar that `make dist` makes runs on x86-64 and ARM64 Linux with glibc 2.28 or later.";
  private static final String MOVE_FOLDER =
      " Name another folder with -Djna.tmpdir=FOLDER in spark.driver.extraJavaOptions and"
          + " spark.executor.extraJavaOptions.";

  private LoadFailure() {}

  static String noLibraryFor(String platform) {
    return "this ringspark.jar has none for " + platform + "." + USE_PORTABLE_JAR;
  }

  static String explain(Throwable error) {
    String message = String.valueOf(error.getMessage()).strip();
    Matcher glibc = GLIBC.matcher(message);
    if (glibc.find()) {
      return "it needs glibc %s, and this machine's is older.%s"
          .formatted(glibc.group(1), USE_PORTABLE_JAR);
    }
    if (message.contains("libstdc++")) {
      return "this machine's libstdc++ is too old or missing." + USE_PORTABLE_JAR;
    }
    Matcher noexec = NOEXEC.matcher(message);
    if (noexec.find()) {
      return "no code may run from %s, which happens when it is mounted noexec.%s"
          .formatted(noexec.group(1), MOVE_FOLDER);
    }
    if (message.contains("Failed to create temporary file") || error instanceof IOException) {
      return "it could not be written to a temporary file (" + message + ")." + MOVE_FOLDER;
    }
    String jna = sourceOf(Native.class);
    boolean jnaDidItsPart = message.startsWith("Unable to load library");
    if (!jnaDidItsPart && !jna.equals(sourceOf(LoadFailure.class))) {
      return ("the JNA in %s comes before ringspark's on the class path, and failed with %s."
              + " Remove it, or put ringspark.jar first in spark.driver.extraClassPath and"
              + " spark.executor.extraClassPath.")
          .formatted(jna, error);
    }
    return message;
  }

  /** The jar or folder that a class came from. Asking does not initialize the class. */
  static String sourceOf(Class<?> type) {
    CodeSource source = type.getProtectionDomain().getCodeSource();
    return source == null ? "the boot class path" : source.getLocation().getPath();
  }
}
