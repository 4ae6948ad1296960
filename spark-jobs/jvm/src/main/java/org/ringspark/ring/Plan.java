package org.ringspark.ring;

import java.math.BigInteger;
import org.ringspark.core.Scratch;
import org.ringspark.core.Status;

/** An open rs_plan and its facts. {@code width} is the bytes of one packed coefficient. */
record Plan(
    long handle, String name, String formula, int n, BigInteger q, int width, FixedOperand fixed) {

  static Plan open(String ring, String kernel) {
    try (Scratch scratch = Scratch.open()) {
      long out = scratch.allocate(Long.BYTES);
      Status.check(NativeRings.rs_plan_open(scratch.copyOf(ring), scratch.copyOf(kernel), 0, out));
      long handle = Scratch.readLong(out);
      return new Plan(
          handle,
          NativeRings.rs_plan_name(handle),
          NativeRings.rs_plan_formula(handle),
          (int) NativeRings.rs_plan_degree(handle),
          new BigInteger(NativeRings.rs_plan_modulus(handle)),
          (int) NativeRings.rs_plan_coefficient_bytes(handle),
          new FixedOperand());
    }
  }

  long fixedHandle() {
    return fixed.handle(this);
  }

  void close() {
    fixed.close();
    NativeRings.rs_plan_close(handle);
  }

  int packedBytes() {
    return n * width;
  }
}
