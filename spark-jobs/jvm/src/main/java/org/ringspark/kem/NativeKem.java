package org.ringspark.kem;

import org.ringspark.core.Library;
import org.ringspark.core.Scratch;

/** The KEM and hash calls of ringspark.h. Addresses point into a {@link Scratch}. */
final class NativeKem {
  static {
    Library.register(NativeKem.class);
  }

  private NativeKem() {}

  static native int rs_kem_find(long name, long backend, long kem);

  static native long rs_kem_public_key_bytes(long kem);

  static native long rs_kem_private_key_bytes(long kem);

  static native long rs_kem_seed_bytes(long kem);

  static native long rs_kem_ciphertext_bytes(long kem);

  static native long rs_kem_shared_secret_bytes(long kem);

  static native long rs_kem_encapsulate_coin_bytes(long kem);

  static native int rs_kem_keygen(
      long kem, long publicKeys, long privateKeys, long coins, long count);

  static native int rs_kem_encapsulate(
      long kem,
      long ciphertexts,
      long sharedSecrets,
      long publicKeys,
      long keyBytes,
      long keyCount,
      long coins,
      long count);

  static native int rs_kem_decapsulate(
      long kem,
      long sharedSecrets,
      long privateKeys,
      long keyBytes,
      long keyCount,
      long ciphertexts,
      long ciphertextBytes,
      long count);

  static native int rs_sha3_256(long out, long message, long messageBytes);

  static native int rs_shake256(long out, long outBytes, long message, long messageBytes);
}
