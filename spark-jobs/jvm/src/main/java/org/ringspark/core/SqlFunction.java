package org.ringspark.core;

import java.util.Arrays;
import org.apache.spark.sql.connector.catalog.functions.ScalarFunction;
import org.apache.spark.sql.types.DataType;

/**
 * A function whose argument types are known.
 *
 * <p>A subclass is public and declares a public {@code invoke}, static or not, which Spark's
 * generated code calls directly. Its parameters match the input types: {@code byte[]}, {@code
 * UTF8String}, {@code ArrayData}, {@code InternalRow} or a primitive. Nulls reach it. A function
 * that draws randomness overrides {@link #isDeterministic}, or a filter may run it twice.
 */
public abstract class SqlFunction implements ScalarFunction<Object> {
  private static final long serialVersionUID = 1L;

  private final String name;
  private final DataType resultType;
  private final DataType[] inputTypes;

  protected SqlFunction(String name, DataType resultType, DataType... inputTypes) {
    this.name = name;
    this.resultType = resultType;
    this.inputTypes = inputTypes.clone();
  }

  @Override
  public final String name() {
    return name;
  }

  @Override
  public final String canonicalName() {
    return "ringspark." + name;
  }

  @Override
  public final DataType resultType() {
    return resultType;
  }

  @Override
  public final DataType[] inputTypes() {
    return inputTypes.clone();
  }

  /** Two calls with the same name and types are one expression to Spark, as GROUP BY needs. */
  @Override
  public boolean equals(Object other) {
    return other instanceof SqlFunction that
        && getClass() == that.getClass()
        && name.equals(that.name)
        && resultType.equals(that.resultType)
        && Arrays.equals(inputTypes, that.inputTypes);
  }

  @Override
  public int hashCode() {
    return name.hashCode();
  }

  /** What query plans show. */
  @Override
  public String toString() {
    return canonicalName();
  }
}
