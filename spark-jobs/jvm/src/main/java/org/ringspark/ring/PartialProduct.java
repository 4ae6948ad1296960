package org.ringspark.ring;

import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.unsafe.types.UTF8String;
import org.ringspark.core.Arguments;
import org.ringspark.core.Scratch;
import org.ringspark.core.SqlFunction;
import org.ringspark.core.Status;
import org.ringspark.core.UserError;

/** One part of a split product: (x^aStart * a) * (x^bStart * b), for packed blocks a and b. */
public final class PartialProduct extends SqlFunction {
  static final String USAGE = "partial_product(a_block, a_start, b_block, b_start, ring, kernel)";

  private static final long serialVersionUID = 1L;

  private PartialProduct(Arguments arguments) {
    super(
        arguments.function().name(),
        DataTypes.BinaryType,
        arguments.require(0, DataTypes.BinaryType, "a_block"),
        arguments.require(1, DataTypes.LongType, "a_start"),
        arguments.require(2, DataTypes.BinaryType, "b_block"),
        arguments.require(3, DataTypes.LongType, "b_start"),
        arguments.require(4, DataTypes.StringType, "the ring"),
        arguments.require(5, DataTypes.StringType, "the kernel"));
  }

  static PartialProduct bind(Arguments arguments) {
    arguments.requireCount(6, 6);
    return new PartialProduct(arguments);
  }

  public static byte[] invoke(
      byte[] a, long aStart, byte[] b, long bStart, UTF8String ring, UTF8String kernel) {
    Plan plan = Plans.get(ring, kernel);
    if (a == null || b == null) {
      return null;
    }
    int aLength = length(plan, "a_block", a, aStart);
    int bLength = length(plan, "b_block", b, bStart);
    try (Scratch scratch = Scratch.open()) {
      long out = scratch.allocate(plan.packedBytes());
      Status.check(
          NativeRings.rs_multiply_block(
              plan.handle(),
              out,
              scratch.copyOf(a),
              aStart,
              aLength,
              scratch.copyOf(b),
              bStart,
              bLength));
      return Scratch.read(out, plan.packedBytes());
    }
  }

  private static int length(Plan plan, String place, byte[] block, long start) {
    int length = block.length / plan.width();
    if (block.length % plan.width() != 0 || start < 0 || start > plan.n() - length) {
      throw UserError.of(
          "%s: %d bytes from coefficient %d are no block of %s (%d coefficients of %d bytes)"
              .formatted(place, block.length, start, plan.name(), plan.n(), plan.width()));
    }
    return length;
  }
}
