package org.ringspark.kem;

import static org.apache.spark.sql.types.DataTypes.BinaryType;
import static org.apache.spark.sql.types.DataTypes.StringType;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.ringspark.core.Arguments;
import org.ringspark.core.Definition;
import org.ringspark.core.SqlFunction;
import org.ringspark.core.UserError;

/** Key encapsulation in SQL. A null key or ciphertext gives null. */
public final class KemFunctions {
  public static final List<Definition> ALL =
      List.of(
          new Definition("kem_keygen(scheme)", Keygen::new),
          new Definition("kem_encapsulate(public_key, scheme)", Encapsulate::new),
          new Definition("kem_decapsulate(private_key, ciphertext, scheme)", Decapsulate::new));

  // Names may come from a column, in any number of spellings.
  private static final int MOST_SPELLINGS = 256;
  private static final Map<UTF8String, Kem> SCHEMES = new ConcurrentHashMap<>();

  private KemFunctions() {}

  private static Kem scheme(UTF8String name) {
    if (name == null) {
      throw UserError.of("the scheme is NULL; pass a name such as 'ML-KEM-768'");
    }
    Kem kem = SCHEMES.get(name);
    if (kem == null) {
      kem = Kem.named(name.toString());
      if (SCHEMES.size() < MOST_SPELLINGS) {
        SCHEMES.put(name.copy(), kem); // Spark reuses the row that the name points into
      }
    }
    return kem;
  }

  /** Requires BINARY arguments with these roles, then the scheme. */
  private static void require(Arguments arguments, String... roles) {
    arguments.requireCount(roles.length + 1, roles.length + 1);
    for (int i = 0; i < roles.length; i++) {
      arguments.require(i, BinaryType, roles[i]);
    }
    arguments.require(roles.length, StringType, "scheme");
  }

  private static StructType pairType(String first, String second) {
    return new StructType().add(first, BinaryType, false).add(second, BinaryType, false);
  }

  private static InternalRow pair(byte[] first, byte[] second) {
    return new GenericInternalRow(new Object[] {first, second});
  }

  /** A fresh pair of keys for each row. */
  public static final class Keygen extends SqlFunction {
    private static final long serialVersionUID = 1L;

    Keygen(Arguments arguments) {
      super("kem_keygen", pairType("public_key", "private_key"), StringType);
      require(arguments);
    }

    @Override
    public boolean isDeterministic() {
      return false;
    }

    public static InternalRow invoke(UTF8String scheme) {
      Kem.KeyPair keys = scheme(scheme).keygen();
      return pair(keys.publicKey(), keys.privateKey());
    }
  }

  /** A fresh secret and its ciphertext for each row. */
  public static final class Encapsulate extends SqlFunction {
    private static final long serialVersionUID = 1L;

    Encapsulate(Arguments arguments) {
      super("kem_encapsulate", pairType("ciphertext", "shared_secret"), BinaryType, StringType);
      require(arguments, "public_key");
    }

    @Override
    public boolean isDeterministic() {
      return false;
    }

    public static InternalRow invoke(byte[] publicKey, UTF8String scheme) {
      Kem kem = scheme(scheme);
      if (publicKey == null) {
        return null;
      }
      Kem.Encapsulation sent = kem.encapsulate(publicKey);
      return pair(sent.ciphertext(), sent.sharedSecret());
    }
  }

  /** The secret that a ciphertext carries. */
  public static final class Decapsulate extends SqlFunction {
    private static final long serialVersionUID = 1L;

    Decapsulate(Arguments arguments) {
      super("kem_decapsulate", BinaryType, BinaryType, BinaryType, StringType);
      require(arguments, "private_key", "ciphertext");
    }

    public static byte[] invoke(byte[] privateKey, byte[] ciphertext, UTF8String scheme) {
      Kem kem = scheme(scheme);
      return privateKey == null || ciphertext == null
          ? null
          : kem.decapsulate(privateKey, ciphertext);
    }
  }
}
