package org.ringspark.encrypt;

import java.util.Arrays;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.types.UTF8String;

/** A growing buffer that is reused from row to row. Integers are written big-endian. */
final class Sink {
  private static final int MAX_BYTES = Integer.MAX_VALUE - 4096; // room for a header and a tag

  private byte[] array = new byte[128];
  private int length;

  byte[] array() {
    return array;
  }

  int length() {
    return length;
  }

  byte[] toArray() {
    return Arrays.copyOf(array, length);
  }

  Sink clear() {
    length = 0;
    return this;
  }

  /** Appends the low {@code width} bytes of a value, extending its sign past eight. */
  Sink put(long value, int width) {
    store(grow(width), value, width);
    return this;
  }

  Sink put(byte[] bytes) {
    int start = grow(bytes.length);
    System.arraycopy(bytes, 0, array, start, bytes.length);
    return this;
  }

  Sink put(UTF8String text) {
    int start = grow(text.numBytes());
    text.writeToMemory(array, (long) Platform.BYTE_ARRAY_OFFSET + start);
    return this;
  }

  /** Appends text after its length. */
  Sink putSized(UTF8String text) {
    return put(text.numBytes(), Integer.BYTES).put(text);
  }

  /** Leaves room for the length of what follows, which {@link #endSized} fills in. */
  int beginSized() {
    return grow(Integer.BYTES);
  }

  void endSized(int begun) {
    store(begun, length - begun - Integer.BYTES, Integer.BYTES);
  }

  private void store(int start, long value, int width) {
    long rest = value;
    for (int i = start + width - 1; i >= start; i--) {
      array[i] = (byte) rest;
      rest >>= Byte.SIZE;
    }
  }

  /** Returns where the new bytes start. */
  private int grow(int bytes) {
    if (bytes > MAX_BYTES - length) {
      throw new Refusal("the value is larger than the 2 GiB that a cell holds");
    }
    int start = length;
    length += bytes;
    if (length > array.length) {
      array = Arrays.copyOf(array, (int) Math.min(MAX_BYTES, length + (long) array.length));
    }
    return start;
  }
}
