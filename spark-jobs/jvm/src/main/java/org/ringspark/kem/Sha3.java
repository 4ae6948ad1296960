package org.ringspark.kem;

import org.ringspark.core.Scratch;
import org.ringspark.core.Status;

/** Hashes of FIPS 202 from the native library, since Java 17 has no SHAKE. */
public final class Sha3 {
  private static final int DIGEST_BYTES = 32;

  private Sha3() {}

  public static byte[] sha3_256(byte[] message) {
    try (Scratch scratch = Scratch.openForSecrets()) {
      long out = scratch.allocate(DIGEST_BYTES);
      Status.check(NativeKem.rs_sha3_256(out, scratch.copyOf(message), message.length));
      return Scratch.read(out, DIGEST_BYTES);
    }
  }

  public static byte[] shake256(byte[] message, int length) {
    try (Scratch scratch = Scratch.openForSecrets()) {
      long out = scratch.allocate(length);
      Status.check(NativeKem.rs_shake256(out, length, scratch.copyOf(message), message.length));
      return Scratch.read(out, length);
    }
  }
}
