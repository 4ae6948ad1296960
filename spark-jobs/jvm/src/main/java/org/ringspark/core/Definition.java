package org.ringspark.core;

import java.util.function.Function;
import org.apache.spark.sql.connector.catalog.functions.BoundFunction;
import org.apache.spark.sql.connector.catalog.functions.UnboundFunction;
import org.apache.spark.sql.types.StructType;

/**
 * An entry of the catalog.
 *
 * @param usage the call as a user writes it, such as {@code multiply(a, b, ring[, kernel])}
 * @param binder checks the types of a call's arguments and picks the code to run
 */
public record Definition(String usage, Function<Arguments, BoundFunction> binder)
    implements UnboundFunction {

  @Override
  public String name() {
    return usage.substring(0, usage.indexOf('('));
  }

  @Override
  public String description() {
    return usage;
  }

  @Override
  public BoundFunction bind(StructType types) {
    return binder.apply(new Arguments(this, types));
  }
}
