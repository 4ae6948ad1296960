package org.ringspark.classic;

import static org.apache.spark.sql.types.DataTypes.BinaryType;
import static org.apache.spark.sql.types.DataTypes.StringType;

import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.ringspark.core.Arguments;
import org.ringspark.core.Definition;
import org.ringspark.core.SqlFunction;

/** Classic NTRUEncrypt, for study only. A null key, message or polynomial gives null. */
public final class ClassicFunctions {
  public static final List<Definition> ALL =
      List.of(
          new Definition("classic_ntru_keygen(set)", Keygen::new),
          new Definition("classic_ntru_encrypt(public_key, message, set)", Encrypt::new),
          decryption("classic_ntru_decrypt", false),
          decryption("try_classic_ntru_decrypt", true),
          step("classic_ntru_blinding", "seed", NativeClassic.BLINDING),
          step("classic_ntru_encode", "message", NativeClassic.ENCODE),
          step("classic_ntru_lift", "a", NativeClassic.LIFT),
          step("classic_ntru_decode", "m", NativeClassic.DECODE));

  private ClassicFunctions() {}

  private static Definition decryption(String name, boolean nullOnFailure) {
    return new Definition(
        name + "(private_key, ciphertext, set)",
        arguments -> new Decrypt(arguments, nullOnFailure));
  }

  private static Definition step(String name, String input, int step) {
    return new Definition(
        name + "(" + input + ", set)", arguments -> new Step(arguments, input, step));
  }

  /** BINARY arguments with these roles, then the set's name. */
  private static DataType[] binaryThenSet(Arguments arguments, String... roles) {
    DataType[] types = new DataType[roles.length + 1];
    arguments.requireCount(types.length, types.length);
    for (int i = 0; i < roles.length; i++) {
      types[i] = arguments.require(i, BinaryType, roles[i]);
    }
    types[roles.length] = arguments.require(roles.length, StringType, "set");
    return types;
  }

  public static final class Keygen extends SqlFunction {
    private static final long serialVersionUID = 1L;

    Keygen(Arguments arguments) {
      super(
          arguments.function().name(),
          new StructType().add("public_key", BinaryType).add("private_key", BinaryType),
          binaryThenSet(arguments));
    }

    @Override
    public boolean isDeterministic() {
      return false;
    }

    public static InternalRow invoke(UTF8String set) {
      return ClassicSet.named(set).keygen();
    }
  }

  public static final class Encrypt extends SqlFunction {
    private static final long serialVersionUID = 1L;

    Encrypt(Arguments arguments) {
      super(
          arguments.function().name(),
          BinaryType,
          binaryThenSet(arguments, "public_key", "message"));
    }

    @Override
    public boolean isDeterministic() {
      return false;
    }

    public static byte[] invoke(byte[] key, byte[] message, UTF8String set) {
      return key == null || message == null ? null : ClassicSet.named(set).encrypt(key, message);
    }
  }

  public static final class Decrypt extends SqlFunction {
    private static final long serialVersionUID = 1L;

    private final boolean nullOnFailure;

    Decrypt(Arguments arguments, boolean nullOnFailure) {
      super(
          arguments.function().name(),
          BinaryType,
          binaryThenSet(arguments, "private_key", "ciphertext"));
      this.nullOnFailure = nullOnFailure;
    }

    public byte[] invoke(byte[] key, byte[] ciphertext, UTF8String set) {
      return key == null || ciphertext == null
          ? null
          : ClassicSet.named(set).decrypt(key, ciphertext, nullOnFailure);
    }
  }

  /** One of the steps between the products. */
  public static final class Step extends SqlFunction {
    private static final long serialVersionUID = 1L;

    private final int step;

    Step(Arguments arguments, String input, int step) {
      super(arguments.function().name(), BinaryType, binaryThenSet(arguments, input));
      this.step = step;
    }

    public byte[] invoke(byte[] input, UTF8String set) {
      return input == null ? null : ClassicSet.named(set).step(step, input);
    }
  }
}
