package org.ringspark.encrypt;

import java.util.Arrays;
import java.util.function.Function;

/** Parses a public key again only when it differs from the last row's. */
final class LastRecipient {
  private final Function<byte[], Recipient> parser;
  private byte[] key;
  private Recipient recipient;

  LastRecipient(Function<byte[], Recipient> parser) {
    this.parser = parser;
  }

  Recipient of(byte[] wanted) {
    if (wanted == null) {
      throw new Refusal("the public key is null");
    }
    if (!Arrays.equals(key, wanted)) {
      recipient = parser.apply(wanted);
      key = wanted;
    }
    return recipient;
  }
}
