package org.ringspark.encrypt;

import java.lang.reflect.Method;
import java.util.Locale;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.unsafe.types.VariantVal;

/**
 * The codecs of types that Spark 3.5 lacks. Those that 4.0 lacks too are reached by reflection,
 * since the jar is compiled against 4.0.
 */
final class Spark4Codecs {
  private static final String VALUES = "org.apache.spark.unsafe.types.";

  private Spark4Codecs() {}

  static Codec of(DataType type) {
    String name = type.typeName().toLowerCase(Locale.ROOT);
    try {
      return switch (type.getClass().getSimpleName().replace("$", "")) {
        case "VariantType" -> variant();
        case "TimeType" -> Codecs.int64(name);
        case "GeometryType" -> spatial(type, name, "GeometryVal");
        case "GeographyType" -> spatial(type, name, "GeographyVal");
        default -> throw unsupported(type);
      };
    } catch (ReflectiveOperationException changed) {
      throw unsupported(type);
    }
  }

  private static Codec variant() {
    return new Codec(
        "variant",
        0,
        (row, i, out) -> {
          VariantVal variant = row.getVariant(i);
          out.put(variant.getMetadata().length, 4).put(variant.getMetadata());
          out.put(variant.getValue());
        },
        body -> {
          byte[] metadata = Codec.rest(Codec.sized(body));
          return new VariantVal(Codec.rest(body), metadata);
        });
  }

  private static Codec spatial(DataType type, String name, String olderClass)
      throws ReflectiveOperationException {
    Class<?> holder;
    try {
      holder = Class.forName(VALUES + olderClass);
    } catch (ClassNotFoundException replaced) {
      holder = Class.forName(VALUES + "BinaryView");
    }
    Method getBytes = holder.getMethod("getBytes");
    Method fromBytes = holder.getMethod("fromBytes", byte[].class);
    return new Codec(
        name,
        0,
        (row, i, out) -> out.put((byte[]) invoke(getBytes, row.get(i, type))),
        body -> invoke(fromBytes, null, (Object) Codec.rest(body)));
  }

  private static Object invoke(Method method, Object target, Object... arguments) {
    try {
      return method.invoke(target, arguments);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }

  private static Refusal unsupported(DataType type) {
    return new Refusal("values of type " + type.sql() + " cannot be encrypted: cast them first");
  }
}
