package org.ringspark.encrypt;

import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.HexFormat;
import java.util.function.BiFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads PEM keys: RFC 9935 for ML-KEM, and draft-connolly-cfrg-xwing-kem for the hybrid. */
final class KeyFile {
  private static final int INTEGER = 0x02;
  private static final int BIT_STRING = 0x03;
  private static final int OCTET_STRING = 0x04;
  private static final int OID = 0x06;
  private static final int SEQUENCE = 0x30;
  private static final int SEED = 0x80;
  private static final String PUBLIC = "PUBLIC KEY";
  private static final String PRIVATE = "PRIVATE KEY";
  private static final Pattern ARMOUR =
      Pattern.compile("-----BEGIN ([A-Z ]+)-----([^-]*)-----END \\1-----");

  private KeyFile() {}

  static boolean isPem(byte[] bytes) {
    return new String(bytes, StandardCharsets.ISO_8859_1).contains("-----BEGIN ");
  }

  static Recipient publicKey(byte[] file) {
    return read(
        file,
        PUBLIC,
        (suite, rest) -> {
          ByteBuffer bits = next(rest, BIT_STRING);
          if (bits.get() != 0) {
            throw damaged();
          }
          return new Recipient(suite, Codec.rest(bits));
        });
  }

  static Identity privateKey(byte[] file) {
    return read(file, PRIVATE, (suite, rest) -> identity(suite, next(rest, OCTET_STRING)));
  }

  private static Identity identity(Suite suite, ByteBuffer key) {
    if (suite == Suite.HYBRID) {
      return Identity.fromSeed(suite, Codec.rest(key));
    }
    return switch (key.duplicate().get() & 0xff) {
      case SEED -> Identity.fromSeed(suite, Codec.rest(next(key, SEED)));
      case OCTET_STRING -> Identity.fromExpanded(suite, Codec.rest(next(key, OCTET_STRING)));
      default -> {
        ByteBuffer both = next(key, SEQUENCE);
        byte[] seed = Codec.rest(next(both, OCTET_STRING));
        yield Identity.fromBoth(suite, seed, Codec.rest(next(both, OCTET_STRING)));
      }
    };
  }

  /** Hands the suite, and what follows the algorithm identifier, to {@code finish}. */
  private static <T> T read(byte[] file, String kind, BiFunction<Suite, ByteBuffer, T> finish) {
    try {
      ByteBuffer info = next(ByteBuffer.wrap(unarmour(file, kind)), SEQUENCE);
      if (kind.equals(PRIVATE)) {
        next(info, INTEGER);
      }
      String oid = HexFormat.of().formatHex(Codec.rest(next(next(info, SEQUENCE), OID)));
      Suite suite =
          Suite.find(candidate -> candidate.oidHex.equals(oid))
              .orElseThrow(() -> new Refusal("it is not a key of " + Suite.NAMES));
      return finish.apply(suite, info);
    } catch (BufferUnderflowException cutShort) {
      throw damaged();
    }
  }

  private static byte[] unarmour(byte[] file, String kind) {
    // Dropping NULs reads the UTF-16 that a PowerShell redirection writes.
    String text = new String(file, StandardCharsets.ISO_8859_1).replace("\0", "");
    String problem = "it is not a PEM key, or is cut short";
    for (Matcher block = ARMOUR.matcher(text); block.find(); ) {
      if (block.group(1).equals(kind)) {
        return base64(block.group(2));
      }
      problem =
          switch (block.group(1)) {
            case PUBLIC -> "it is a public key, and the private one is needed";
            case PRIVATE -> "it is a private key, and the public one is needed";
            case "ENCRYPTED " + PRIVATE -> "it is locked with a password: export it without one";
            default -> "it is not a key of " + Suite.NAMES;
          };
    }
    throw new Refusal(problem);
  }

  private static byte[] base64(String lines) {
    try {
      return Base64.getDecoder().decode(lines.replaceAll("\\s", ""));
    } catch (IllegalArgumentException e) {
      throw damaged(); // without the cause, whose message quotes the file
    }
  }

  /** Takes the next DER element, which must have that tag, and returns its content. */
  private static ByteBuffer next(ByteBuffer der, int tag) {
    if ((der.get() & 0xff) != tag) {
      throw damaged();
    }
    int first = der.get() & 0xff;
    int length =
        switch (first) {
          case 0x81 -> der.get() & 0xff;
          case 0x82 -> der.getShort() & 0xffff;
          default -> first < 0x80 ? first : Integer.MAX_VALUE;
        };
    if (length > der.remaining()) {
      throw damaged();
    }
    ByteBuffer content = der.slice(der.position(), length);
    der.position(der.position() + length);
    return content;
  }

  private static Refusal damaged() {
    return new Refusal("it is a damaged PEM key");
  }
}
