package org.ringspark.ring;

import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.ringspark.core.Definition;

/** The catalog entries for ring arithmetic. */
public final class RingFunctions {
  public static final List<Definition> ALL =
      Stream.concat(
              Arrays.stream(Operation.values()).map(RingFunctions::define),
              Stream.of(new Definition(PartialProduct.USAGE, PartialProduct::bind)))
          .toList();

  private RingFunctions() {}

  private static Definition define(Operation operation) {
    return new Definition(operation.usage, arguments -> RingFunction.bind(operation, arguments));
  }
}
