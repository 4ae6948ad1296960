package org.ringspark.ring;

import java.io.Serializable;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.unsafe.types.UTF8String;
import org.ringspark.core.UserError;

/** What a packed column's metadata says about it. The Python package writes it, in _tags.py. */
record RingTag(String ring, long format) implements Serializable {
  private static final String RING_KEY = "ringspark.ring";
  private static final String FORMAT_KEY = "ringspark.format";
  private static final long FORMAT = 1;

  /** The tag, or null if there is none. */
  static RingTag of(Metadata metadata) {
    if (!metadata.contains(RING_KEY)) {
      return null;
    }
    long format = metadata.contains(FORMAT_KEY) ? metadata.getLong(FORMAT_KEY) : FORMAT;
    return new RingTag(metadata.getString(RING_KEY), format);
  }

  boolean names(Plan plan) {
    return format == FORMAT && ring.equals(plan.formula());
  }

  void require(Plan plan, String place) {
    if (format != FORMAT) {
      throw UserError.of(
          "%s is packed in format %d, but this ringspark reads format %d. Upgrade ringspark."
              .formatted(place, format, FORMAT));
    }
    if (!ring.equals(plan.formula()) && !formula().equals(plan.formula())) {
      throw UserError.of(
          "%s was packed for the ring %s, not %s. Pass that ring."
              .formatted(place, ring, plan.name()));
    }
  }

  private String formula() {
    return Plans.get(UTF8String.fromString(ring), Plans.DEFAULT_KERNEL).formula();
  }
}
