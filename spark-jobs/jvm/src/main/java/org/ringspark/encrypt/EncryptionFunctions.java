package org.ringspark.encrypt;

import static org.apache.spark.sql.types.DataTypes.BinaryType;
import static org.apache.spark.sql.types.DataTypes.StringType;

import java.util.List;
import java.util.function.Supplier;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.unsafe.types.UTF8String;
import org.ringspark.core.Arguments;
import org.ringspark.core.Definition;
import org.ringspark.core.UserError;

/** Bare HPKE messages, and the functions behind Python's encrypt, decrypt and rewrap. */
public final class EncryptionFunctions {
  public static final List<Definition> ALL =
      List.of(
          new Definition("seal(message, public_key, scheme[, info])", Seal::new),
          new Definition("unseal(sealed, key_path[, info])", Unseal::new),
          new Definition(EncryptCell.USAGE, EncryptCell::new),
          new Definition(DecryptCell.USAGE, DecryptCell::new),
          new Definition(RewrapCell.USAGE, RewrapCell::new));

  private static final byte[] NO_INFO = {};

  private EncryptionFunctions() {}

  /** The types of a call whose last, optional argument is HPKE's info. */
  private static DataType[] withInfo(Arguments arguments, List<String> roles, DataType... types) {
    arguments.requireCount(types.length, types.length + 1);
    DataType[] inputs = new DataType[arguments.count()];
    for (int i = 0; i < inputs.length; i++) {
      inputs[i] =
          i < types.length
              ? arguments.require(i, types[i], roles.get(i))
              : arguments.require(i, BinaryType, "info");
    }
    return inputs;
  }

  private static byte[] unlessNull(
      String function, byte[] message, UTF8String setting, byte[] info, Supplier<byte[]> body) {
    if (message == null) {
      return null;
    }
    try {
      if (setting == null || info == null) {
        throw new Refusal("only the message may be null");
      }
      return body.get();
    } catch (Refusal refusal) {
      throw UserError.of(function + ": " + refusal.getMessage());
    }
  }

  /** One message a row. A null message gives null, and a null key is an error. */
  public static final class Seal extends TaskFunction<Seal.State> {
    private static final long serialVersionUID = 1L;
    private static final List<String> ROLES = List.of("message", "public_key", "scheme");

    record State(Hpke hpke, Sink plaintext, LastRecipient recipients) {}

    Seal(Arguments arguments) {
      super(arguments, BinaryType, withInfo(arguments, ROLES, BinaryType, BinaryType, StringType));
    }

    @Override
    public boolean isDeterministic() {
      return false;
    }

    @Override
    State start(UTF8String scheme) {
      Suite suite =
          Suite.find(candidate -> candidate.title.equalsIgnoreCase(scheme.toString()))
              .orElseThrow(() -> new Refusal("the scheme must be " + Suite.NAMES));
      return new State(new Hpke(), new Sink(), new LastRecipient(raw -> new Recipient(suite, raw)));
    }

    public byte[] invoke(byte[] message, byte[] publicKey, UTF8String scheme) {
      return invoke(message, publicKey, scheme, NO_INFO);
    }

    public synchronized byte[] invoke(byte[] message, byte[] key, UTF8String scheme, byte[] info) {
      return unlessNull("seal", message, scheme, info, () -> seal(message, key, scheme, info));
    }

    private byte[] seal(byte[] message, byte[] key, UTF8String scheme, byte[] info) {
      State state = state(scheme);
      return state.hpke.seal(state.recipients.of(key), info, state.plaintext.clear().put(message));
    }
  }

  /** Opens with the key in a file that the executor can read. */
  public static final class Unseal extends TaskFunction<Unseal.State> {
    private static final long serialVersionUID = 1L;
    private static final List<String> ROLES = List.of("sealed", "key_path");

    record State(Hpke hpke, Identity identity) {}

    Unseal(Arguments arguments) {
      super(arguments, BinaryType, withInfo(arguments, ROLES, BinaryType, StringType));
    }

    @Override
    State start(UTF8String keyPath) {
      return new State(new Hpke(), new KeyRing(keyPath).single());
    }

    public byte[] invoke(byte[] sealed, UTF8String keyPath) {
      return invoke(sealed, keyPath, NO_INFO);
    }

    public synchronized byte[] invoke(byte[] sealed, UTF8String keyPath, byte[] info) {
      return unlessNull("unseal", sealed, keyPath, info, () -> open(sealed, keyPath, info));
    }

    private byte[] open(byte[] sealed, UTF8String keyPath, byte[] info) {
      State state = state(keyPath);
      byte[] message = state.hpke.open(state.identity, info, sealed);
      if (message == null) {
        throw new Refusal(
            ("the message starting %s does not open: it is damaged, its info differs, or %s (id %s)"
                    + " is the wrong key")
                .formatted(Bytes.hexPrefix(sealed, 12), keyPath, state.identity.recipient.id));
      }
      return message;
    }
  }
}
