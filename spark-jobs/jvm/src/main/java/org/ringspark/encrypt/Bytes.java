package org.ringspark.encrypt;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HexFormat;

/** A byte array as a map key, equal by content. */
record Bytes(byte[] array) {
  private static final int HASHED_BYTES = 32;

  static byte[] concat(byte[]... parts) {
    Sink sink = new Sink();
    for (byte[] part : parts) {
      sink.put(part);
    }
    return sink.toArray();
  }

  static byte[] utf8(String text) {
    return text.getBytes(StandardCharsets.UTF_8);
  }

  /** In upper case, as SQL's {@code hex} gives it. */
  static String hexPrefix(byte[] bytes, int limit) {
    return HexFormat.of().withUpperCase().formatHex(bytes, 0, Math.min(bytes.length, limit));
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Bytes that && Arrays.equals(array, that.array);
  }

  /** Keys are over a kilobyte of random-looking bytes, so a few from the middle spread them. */
  @Override
  public int hashCode() {
    int hash = 0;
    int start = array.length / 2;
    for (int i = start; i < Math.min(array.length, start + HASHED_BYTES); i++) {
      hash = 31 * hash + array[i];
    }
    return hash;
  }
}
