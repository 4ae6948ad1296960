package org.ringspark.ring;

import java.lang.ref.Cleaner;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import org.apache.spark.unsafe.types.UTF8String;
import org.ringspark.core.UserError;

/**
 * The plans that one thread used last. No other thread sees them, so an old one can be closed at
 * once, without locks and without waiting for the garbage collector. The tables behind equal plans
 * are shared by the library.
 */
final class Plans {
  static final UTF8String DEFAULT_KERNEL = UTF8String.fromString("auto");

  private static final int KEPT = 4;
  private static final Cleaner AFTER_THREAD_ENDS = Cleaner.create();
  private static final ThreadLocal<Plans> OF_THREAD = ThreadLocal.withInitial(Plans::new);

  private record Entry(UTF8String ring, UTF8String kernel, Plan plan) {
    boolean matches(UTF8String otherRing, UTF8String otherKernel) {
      return ring.equals(otherRing) && kernel.equals(otherKernel);
    }
  }

  private final Deque<Entry> newestFirst = new ConcurrentLinkedDeque<>();
  private Entry newest;

  private Plans() {
    Deque<Entry> entries = newestFirst;
    AFTER_THREAD_ENDS.register(this, () -> entries.forEach(entry -> entry.plan().close()));
  }

  /** The plan stays open until this thread has asked for {@link #KEPT} others. */
  static Plan get(UTF8String ring, UTF8String kernel) {
    if (ring == null || kernel == null) {
      throw UserError.of(ring == null ? "the ring is null" : "the kernel is null");
    }
    Plans plans = OF_THREAD.get();
    if (plans.newest == null || !plans.newest.matches(ring, kernel)) {
      plans.bringForward(ring, kernel);
    }
    return plans.newest.plan();
  }

  private void bringForward(UTF8String ring, UTF8String kernel) {
    newest =
        newestFirst.stream()
            .filter(entry -> entry.matches(ring, kernel))
            .findFirst()
            .orElseGet(() -> open(ring, kernel));
    newestFirst.removeIf(entry -> entry == newest);
    newestFirst.addFirst(newest);
    if (newestFirst.size() > KEPT) {
      newestFirst.removeLast().plan().close();
    }
  }

  /** The keys are copies, since Spark reuses the memory behind a row's strings. */
  private static Entry open(UTF8String ring, UTF8String kernel) {
    return new Entry(ring.copy(), kernel.copy(), Plan.open(ring.toString(), kernel.toString()));
  }
}
