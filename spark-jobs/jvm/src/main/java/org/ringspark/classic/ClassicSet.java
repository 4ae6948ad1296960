package org.ringspark.classic;

import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.types.UTF8String;
import org.ringspark.core.Scratch;
import org.ringspark.core.Status;
import org.ringspark.core.UserError;

/** A parameter set of classic NTRUEncrypt, and its operations on one row. */
record ClassicSet(
    UTF8String name, long address, int publicKeyBytes, int privateKeyBytes, int ciphertextBytes) {

  private static final ThreadLocal<ClassicSet> LATEST = new ThreadLocal<>();

  static ClassicSet named(UTF8String name) {
    if (name == null) {
      throw UserError.of("the classic NTRU set is null");
    }
    ClassicSet set = LATEST.get();
    if (set == null || !set.name.equals(name)) {
      set = find(name.copy()); // Spark reuses the memory behind a row's strings
      LATEST.set(set);
    }
    return set;
  }

  private static ClassicSet find(UTF8String name) {
    try (Scratch scratch = Scratch.open()) {
      long found = scratch.allocate(Long.BYTES);
      Status.check(NativeClassic.rs_classic_find(scratch.copyOf(name.toString()), found));
      long address = Scratch.readLong(found);
      return new ClassicSet(
          name,
          address,
          (int) NativeClassic.rs_classic_public_key_bytes(address),
          (int) NativeClassic.rs_classic_private_key_bytes(address),
          (int) NativeClassic.rs_classic_ciphertext_bytes(address));
    }
  }

  InternalRow keygen() {
    try (Scratch scratch = Scratch.openForSecrets()) {
      long publicKey = scratch.allocate(publicKeyBytes);
      long privateKey = scratch.allocate(privateKeyBytes);
      Status.check(NativeClassic.rs_classic_keygen(address, publicKey, privateKey, 1));
      return new GenericInternalRow(
          new Object[] {
            Scratch.read(publicKey, publicKeyBytes), Scratch.read(privateKey, privateKeyBytes)
          });
    }
  }

  byte[] encrypt(byte[] key, byte[] message) {
    try (Scratch scratch = Scratch.openForSecrets()) {
      long out = scratch.allocate(ciphertextBytes);
      long length = scratch.allocate(Long.BYTES);
      Platform.putLong(null, length, message.length);
      Status.check(
          NativeClassic.rs_classic_encrypt(
              address,
              out,
              scratch.copyOf(key),
              key.length,
              1,
              scratch.copyOf(message),
              length,
              1));
      return Scratch.read(out, ciphertextBytes);
    }
  }

  byte[] decrypt(byte[] key, byte[] ciphertext, boolean nullOnFailure) {
    try (Scratch scratch = Scratch.openForSecrets()) {
      long out = scratch.allocate(ciphertextBytes);
      long length = scratch.allocate(Long.BYTES);
      int status =
          NativeClassic.rs_classic_decrypt(
              address,
              out,
              length,
              scratch.copyOf(key),
              key.length,
              1,
              scratch.copyOf(ciphertext),
              ciphertext.length,
              1);
      return result(status, out, length, nullOnFailure);
    }
  }

  /** Null where decoding finds no message. */
  byte[] step(int step, byte[] input) {
    try (Scratch scratch = Scratch.openForSecrets()) {
      long out = scratch.allocate(ciphertextBytes);
      long length = scratch.allocate(Long.BYTES);
      int status =
          NativeClassic.rs_classic_step(
              address, step, out, length, scratch.copyOf(input), input.length);
      return result(status, out, length, true);
    }
  }

  private static byte[] result(int status, long out, long length, boolean nullOnFailure) {
    if (status == Status.DECRYPTION && nullOnFailure) {
      return null;
    }
    Status.check(status);
    return Scratch.read(out, (int) Scratch.readLong(length));
  }
}
