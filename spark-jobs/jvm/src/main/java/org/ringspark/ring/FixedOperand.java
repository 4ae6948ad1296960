package org.ringspark.ring;

import org.ringspark.core.Scratch;
import org.ringspark.core.Status;

/** The rs_fixed of one thread's plan. It is as large as a transform, so it opens on first use. */
final class FixedOperand {
  private volatile long handle; // another thread closes it once its own has ended

  long handle(Plan plan) {
    if (handle == 0) {
      try (Scratch scratch = Scratch.open()) {
        long out = scratch.allocate(Long.BYTES);
        Status.check(NativeRings.rs_fixed_open(scratch.copyOf(plan.name()), out));
        handle = Scratch.readLong(out);
      }
    }
    return handle;
  }

  void close() {
    NativeRings.rs_fixed_close(handle);
  }
}
