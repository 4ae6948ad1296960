package org.ringspark.encrypt;

import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.InvalidKeyException;
import java.security.KeyFactory;
import java.security.spec.NamedParameterSpec;
import java.security.spec.XECPrivateKeySpec;
import java.security.spec.XECPublicKeySpec;
import javax.crypto.KeyAgreement;

/** The JDK's X25519, on the raw strings of RFC 7748. */
final class X25519 {
  static final int BYTES = 32;

  private static final BigInteger BASE_POINT = BigInteger.valueOf(9);

  private X25519() {}

  static byte[] publicKey(byte[] privateKey) {
    return multiply(privateKey, BASE_POINT);
  }

  static byte[] sharedSecret(byte[] privateKey, byte[] publicKey) {
    byte[] bigEndian = new byte[BYTES];
    for (int i = 0; i < BYTES; i++) {
      bigEndian[i] = publicKey[BYTES - 1 - i];
    }
    return multiply(privateKey, new BigInteger(1, bigEndian).clearBit(255));
  }

  private static byte[] multiply(byte[] scalar, BigInteger point) {
    try {
      NamedParameterSpec curve = NamedParameterSpec.X25519;
      KeyFactory keys = KeyFactory.getInstance("X25519");
      KeyAgreement agreement = KeyAgreement.getInstance("X25519");
      agreement.init(keys.generatePrivate(new XECPrivateKeySpec(curve, scalar)));
      agreement.doPhase(keys.generatePublic(new XECPublicKeySpec(curve, point)), true);
      return agreement.generateSecret();
    } catch (InvalidKeyException smallOrder) {
      throw new Refusal("the X25519 half is damaged: it is a point of small order");
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("this JDK lacks X25519", e);
    }
  }
}
