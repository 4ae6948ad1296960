package org.ringspark.encrypt;

import java.util.Arrays;
import java.util.Optional;
import java.util.function.Predicate;
import org.ringspark.kem.Kem;

/** An HPKE KEM of draft-ietf-hpke-pq. The KDF is always HKDF-SHA256 and the AEAD AES-256-GCM. */
enum Suite {
  ML_KEM_768(0x0041, "ML-KEM-768", "ML-KEM-768", 1184, 1088, "608648016503040402"),
  ML_KEM_1024(0x0042, "ML-KEM-1024", "ML-KEM-1024", 1568, 1568, "608648016503040403"),
  HYBRID(0x647a, "MLKEM768-X25519", "ML-KEM-768", 1216, 1120, "2b0601040183e62d81c87a");

  static final String NAMES = "MLKEM768-X25519, ML-KEM-768 or ML-KEM-1024";

  final int id;
  final String title;
  final int publicKeyBytes;
  final int encapsulatedBytes;
  final String oidHex;
  private final String latticeName;
  private volatile Kem lattice;

  Suite(
      int id,
      String title,
      String latticeName,
      int publicKeyBytes,
      int encapsulatedBytes,
      String oidHex) {
    this.id = id;
    this.title = title;
    this.latticeName = latticeName;
    this.publicKeyBytes = publicKeyBytes;
    this.encapsulatedBytes = encapsulatedBytes;
    this.oidHex = oidHex;
  }

  static Optional<Suite> find(Predicate<Suite> wanted) {
    return Arrays.stream(values()).filter(wanted).findFirst();
  }

  /** The ML-KEM that is all or half of this suite. */
  Kem lattice() {
    if (lattice == null) {
      lattice = Kem.named(latticeName);
    }
    return lattice;
  }
}
