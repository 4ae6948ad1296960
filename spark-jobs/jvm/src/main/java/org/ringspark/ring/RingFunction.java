package org.ringspark.ring;

import java.util.Objects;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.unsafe.types.UTF8String;
import org.ringspark.core.Arguments;
import org.ringspark.core.Scratch;
import org.ringspark.core.SqlFunction;
import org.ringspark.core.Status;
import org.ringspark.core.UserError;

/** An {@link Operation} bound to the types of one call. */
public final class RingFunction extends SqlFunction {
  private static final long serialVersionUID = 1L;

  private final Operation operation;
  private final Operand first;
  private final Operand second; // null if there is one operand
  private final Output output;

  private RingFunction(
      String name,
      DataType[] inputs,
      Operation operation,
      Operand first,
      Operand second,
      Output output) {
    super(name, output.type(operation.result), inputs);
    this.operation = operation;
    this.first = first;
    this.second = second;
    this.output = output;
  }

  static RingFunction bind(Operation operation, Arguments arguments) {
    int operands = operation.operands.size();
    arguments.requireCount(operands + 1, operands + (operation == Operation.MULTIPLY ? 2 : 1));
    Operand first = Operand.bind(arguments, 0, operation.operands.get(0));
    Operand second = operands == 1 ? null : Operand.bind(arguments, 1, operation.operands.get(1));
    DataType[] inputs = new DataType[arguments.count()];
    for (int index = 0; index < inputs.length; index++) {
      String role = index == operands ? "the ring" : "the kernel";
      inputs[index] =
          index < operands
              ? arguments.type(index)
              : arguments.require(index, DataTypes.StringType, role);
    }
    Output output = operation.output(first.packed() || (second != null && second.packed()));
    return new RingFunction(arguments.function().name(), inputs, operation, first, second, output);
  }

  // Spark's generated code calls the overload that matches the argument types exactly, and falls
  // back on the slower produceResult where none does.

  public Object invoke(byte[] a, UTF8String ring) {
    return evaluate(a, null, ring, Plans.DEFAULT_KERNEL);
  }

  public Object invoke(ArrayData a, UTF8String ring) {
    return evaluate(a, null, ring, Plans.DEFAULT_KERNEL);
  }

  public Object invoke(InternalRow a, UTF8String ring) {
    return evaluate(a, null, ring, Plans.DEFAULT_KERNEL);
  }

  public Object invoke(byte[] a, byte[] b, UTF8String ring) {
    return evaluate(a, b, ring, Plans.DEFAULT_KERNEL);
  }

  public Object invoke(ArrayData a, ArrayData b, UTF8String ring) {
    return evaluate(a, b, ring, Plans.DEFAULT_KERNEL);
  }

  public Object invoke(InternalRow a, InternalRow b, UTF8String ring) {
    return evaluate(a, b, ring, Plans.DEFAULT_KERNEL);
  }

  public Object invoke(InternalRow a, InternalRow b, UTF8String ring, UTF8String kernel) {
    return evaluate(a, b, ring, kernel);
  }

  @Override
  public Object produceResult(InternalRow row) {
    DataType[] types = inputTypes();
    Object[] values = new Object[types.length];
    for (int index = 0; index < types.length; index++) {
      values[index] = row.isNullAt(index) ? null : row.get(index, types[index]);
    }
    int ring = operation.operands.size();
    Object kernel = values.length > ring + 1 ? values[ring + 1] : Plans.DEFAULT_KERNEL;
    return evaluate(
        values[0],
        second == null ? null : values[1],
        (UTF8String) values[ring],
        (UTF8String) kernel);
  }

  private Object evaluate(
      Object firstArgument, Object secondArgument, UTF8String ring, UTF8String kernel) {
    Plan plan = Plans.get(ring, kernel);
    Object left = first.unwrap(firstArgument);
    Object right = second == null ? null : second.unwrap(secondArgument);
    if (left == null || (second != null && right == null)) {
      return null;
    }
    if (operation == Operation.MULTIPLY && left instanceof byte[] a && right instanceof byte[] b) {
      byte[] product = multiplyPacked(plan, a, b);
      if (product != null) {
        return product;
      }
    }
    output.requireFits(plan, first.place());
    try (Scratch scratch = Scratch.open()) {
      Polynomials a = first.load(scratch, plan, left);
      Polynomials b = second == null ? null : second.load(scratch, plan, right);
      Polynomials result = compute(scratch, a, b);
      return result == null ? null : output.read(result, operation.result);
    }
  }

  /** The main job's short way. Null if anything is wrong: the general way then says what. */
  private byte[] multiplyPacked(Plan plan, byte[] a, byte[] b) {
    if (!first.fits(plan, a) || !second.fits(plan, b)) {
      return null;
    }
    try (Scratch scratch = Scratch.open()) {
      long out = scratch.allocate(a.length);
      int status =
          NativeRings.rs_multiply(plan.handle(), out, scratch.copyOf(a), scratch.copyOf(b), 1);
      return status == Status.OK ? Scratch.read(out, a.length) : null;
    }
  }

  private Polynomials compute(Scratch scratch, Polynomials a, Polynomials b) {
    if (operation.onlyConverts()) {
      if (first.packed()) {
        first.requireInRange(a);
      }
      return a;
    }
    if (!operation.conforms(a, b)) {
      throw UserError.of(
          "%s needs equal lengths, but %s has %d polynomials%s and %s has %d"
              .formatted(
                  name(),
                  first.place(),
                  a.columns(),
                  first.shape() == Shape.MATRIX ? " in a row" : "",
                  second.place(),
                  b.columns()));
    }
    Polynomials result = Polynomials.allocate(scratch, a.plan(), 1, operation.resultCount(a, b));
    int status = operation.run(result, a, b);
    if (status == Status.NOT_INVERTIBLE && operation == Operation.TRY_INVERSE) {
      return null;
    }
    if (status == Status.RANGE) {
      first.requireInRange(a);
      if (second != null) {
        second.requireInRange(b);
      }
    }
    Status.check(status, first.place());
    return result;
  }

  @Override
  public boolean equals(Object other) {
    return super.equals(other)
        && other instanceof RingFunction that
        && first.equals(that.first)
        && Objects.equals(second, that.second);
  }

  @Override
  public int hashCode() {
    return super.hashCode();
  }
}
