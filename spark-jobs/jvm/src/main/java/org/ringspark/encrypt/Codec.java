package org.ringspark.encrypt;

import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;

/**
 * How the values of one Spark type become plaintext, as docs/encryption-format.md specifies.
 *
 * @param name the type as cells record it, which is the same on every Spark version
 * @param width the size of every value's body, or 0 if it varies
 */
record Codec(String name, int width, Writer writer, Reader reader) {
  private static final int NULL = 0;
  private static final int PRESENT = 1;

  /** Appends the body of a value that is not null. */
  interface Writer {
    void write(SpecializedGetters row, int index, Sink out);
  }

  /** Reads a body that fills the buffer, and gives Spark's internal form of the value. */
  interface Reader {
    Object read(ByteBuffer body);
  }

  /** A null is padded to its type's width, so that its length does not give it away. */
  void write(SpecializedGetters row, int index, Sink out) {
    if (row.isNullAt(index)) {
      out.put(NULL, 1 + width);
    } else {
      writer.write(row, index, out.put(PRESENT, 1));
    }
  }

  void writeSized(SpecializedGetters row, int index, Sink out) {
    int begun = out.beginSized();
    write(row, index, out);
    out.endSized(begun);
  }

  /** Anyone with the public key can write a cell, so an authentic plaintext is still checked. */
  Object read(ByteBuffer value) {
    try {
      int marker = value.get();
      if (marker == NULL && value.remaining() == width) {
        return null;
      }
      Object result = marker == PRESENT ? reader.read(value) : null;
      if (result == null || value.hasRemaining()) {
        throw malformed();
      }
      return result;
    } catch (BufferUnderflowException tooShort) {
      throw malformed();
    }
  }

  Object readSized(ByteBuffer from, boolean nullable) {
    Object value = read(sized(from));
    if (value == null && !nullable) {
      throw new Refusal(
          "the value holds a null where the column's type allows none, as after a union of"
              + " tables whose types differ in that: put the table that allows nulls first");
    }
    return value;
  }

  /** Takes the next length and that many bytes. */
  static ByteBuffer sized(ByteBuffer from) {
    int length = from.getInt();
    if (length < 0 || length > from.remaining()) {
      throw malformed();
    }
    ByteBuffer part = from.slice(from.position(), length);
    from.position(from.position() + length);
    return part;
  }

  static byte[] rest(ByteBuffer from) {
    byte[] bytes = new byte[from.remaining()];
    from.get(bytes);
    return bytes;
  }

  static Refusal malformed() {
    return new Refusal("the cell is authentic, but its writer did not encode a value of its type");
  }
}
