package org.ringspark.encrypt;

import java.security.GeneralSecurityException;
import javax.crypto.AEADBadTagException;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** The JDK's AES-256-GCM, for one thread. Kept between calls, it also keeps its key schedule. */
final class Gcm {
  static final int KEY_BYTES = 32;
  static final int NONCE_BYTES = 12;
  static final int TAG_BYTES = 16;

  private final Cipher cipher;

  Gcm() {
    try {
      cipher = Cipher.getInstance("AES/GCM/NoPadding");
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("this JDK lacks AES-GCM", e);
    }
  }

  static SecretKeySpec key(byte[] bytes) {
    return new SecretKeySpec(bytes, "AES");
  }

  /** Returns {@code prefix} zero bytes for the caller to fill, then the ciphertext and its tag. */
  byte[] seal(SecretKeySpec key, byte[] nonce, Sink associated, Sink plaintext, int prefix) {
    byte[] sealed = new byte[prefix + plaintext.length() + TAG_BYTES];
    try {
      start(Cipher.ENCRYPT_MODE, key, nonce, associated);
      cipher.doFinal(plaintext.array(), 0, plaintext.length(), sealed, prefix);
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
    return sealed;
  }

  /** Opens what follows {@code prefix} bytes, a tag at least. Returns null if it is forged. */
  byte[] open(SecretKeySpec key, byte[] nonce, Sink associated, byte[] sealed, int prefix) {
    try {
      start(Cipher.DECRYPT_MODE, key, nonce, associated);
      return cipher.doFinal(sealed, prefix, sealed.length - prefix);
    } catch (AEADBadTagException forged) {
      return null;
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  private void start(int mode, SecretKeySpec key, byte[] nonce, Sink associated)
      throws GeneralSecurityException {
    cipher.init(mode, key, new GCMParameterSpec(TAG_BYTES * Byte.SIZE, nonce));
    cipher.updateAAD(associated.array(), 0, associated.length());
  }
}
