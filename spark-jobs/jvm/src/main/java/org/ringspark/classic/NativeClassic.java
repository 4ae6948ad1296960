package org.ringspark.classic;

import org.ringspark.core.Library;

/** The classic NTRUEncrypt calls of ringspark.h. */
final class NativeClassic {
  static final int BLINDING = 0;
  static final int ENCODE = 1;
  static final int LIFT = 2;
  static final int DECODE = 3;

  static {
    Library.register(NativeClassic.class);
  }

  private NativeClassic() {}

  static native int rs_classic_find(long name, long set);

  static native long rs_classic_public_key_bytes(long set);

  static native long rs_classic_private_key_bytes(long set);

  static native long rs_classic_ciphertext_bytes(long set);

  static native int rs_classic_keygen(long set, long publicKeys, long privateKeys, long count);

  static native int rs_classic_encrypt(
      long set,
      long out,
      long keys,
      long keyBytes,
      long keyCount,
      long messages,
      long lengths,
      long count);

  static native int rs_classic_decrypt(
      long set,
      long out,
      long lengths,
      long keys,
      long keyBytes,
      long keyCount,
      long ciphertexts,
      long ciphertextBytes,
      long count);

  static native int rs_classic_step(
      long set, int step, long out, long outBytes, long in, long inBytes);
}
