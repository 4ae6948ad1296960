package org.ringspark.ring;

import static org.ringspark.ring.NativeRings.rs_add;
import static org.ringspark.ring.NativeRings.rs_dot;
import static org.ringspark.ring.NativeRings.rs_fixed_multiply;
import static org.ringspark.ring.NativeRings.rs_intt;
import static org.ringspark.ring.NativeRings.rs_inverse;
import static org.ringspark.ring.NativeRings.rs_matvec;
import static org.ringspark.ring.NativeRings.rs_multiply;
import static org.ringspark.ring.NativeRings.rs_multiply_fixed;
import static org.ringspark.ring.NativeRings.rs_ntt;
import static org.ringspark.ring.NativeRings.rs_subtract;
import static org.ringspark.ring.NativeRings.rs_sum;
import static org.ringspark.ring.Shape.MATRIX;
import static org.ringspark.ring.Shape.POLYNOMIAL;
import static org.ringspark.ring.Shape.VECTOR;

import java.util.List;

/** Each ring function: its SQL form, the shapes of its result and operands, and its native call. */
enum Operation {
  MULTIPLY("multiply(a, b, ring[, kernel])", POLYNOMIAL, POLYNOMIAL, POLYNOMIAL),
  MULTIPLY_FIXED("multiply_fixed(fixed, b, ring)", POLYNOMIAL, POLYNOMIAL, POLYNOMIAL),
  MULTIPLY_EACH("multiply_each(fixed, vector, ring)", VECTOR, POLYNOMIAL, VECTOR),
  ADD("add(a, b, ring)", POLYNOMIAL, POLYNOMIAL, POLYNOMIAL),
  SUBTRACT("subtract(a, b, ring)", POLYNOMIAL, POLYNOMIAL, POLYNOMIAL),
  ADD_ALL("add_all(vector, ring)", POLYNOMIAL, VECTOR),
  DOT("dot(a, b, ring)", POLYNOMIAL, VECTOR, VECTOR),
  MATVEC("matvec(matrix, vector, ring)", VECTOR, MATRIX, VECTOR),
  INVERSE("inverse(a, ring)", POLYNOMIAL, POLYNOMIAL),
  TRY_INVERSE("try_inverse(a, ring)", POLYNOMIAL, POLYNOMIAL),
  NTT("ntt(a, ring)", POLYNOMIAL, POLYNOMIAL),
  INTT("intt(a, ring)", POLYNOMIAL, POLYNOMIAL),
  PACK("pack(a, ring)", POLYNOMIAL, POLYNOMIAL),
  UNPACK("unpack(a, ring)", POLYNOMIAL, POLYNOMIAL),
  CENTERED("centered(a, ring)", POLYNOMIAL, POLYNOMIAL);

  final String usage;
  final Shape result;
  final List<Shape> operands;

  Operation(String usage, Shape result, Shape... operands) {
    this.usage = usage;
    this.result = result;
    this.operands = List.of(operands);
  }

  /** Whether the result is the operand itself, in another encoding. */
  boolean onlyConverts() {
    return this == PACK || this == UNPACK || this == CENTERED;
  }

  Output output(boolean anyOperandPacked) {
    return switch (this) {
      case PACK -> Output.PACKED;
      case UNPACK -> Output.LIST;
      case CENTERED -> Output.CENTERED;
      default -> anyOperandPacked ? Output.PACKED : Output.LIST;
    };
  }

  /** Whether the operands' lengths agree, where they must. */
  boolean conforms(Polynomials a, Polynomials b) {
    return (this != DOT && this != MATVEC) || a.rows() == 0 || a.columns() == b.columns();
  }

  int resultCount(Polynomials a, Polynomials b) {
    return this == MULTIPLY_EACH ? b.count() : a.rows();
  }

  /** Returns the status. {@code b} is null if there is one operand. */
  int run(Polynomials result, Polynomials a, Polynomials b) {
    long plan = result.plan().handle();
    long out = result.address();
    return switch (this) {
      case MULTIPLY -> rs_multiply(plan, out, a.address(), b.address(), 1);
      case MULTIPLY_FIXED ->
          rs_fixed_multiply(result.plan().fixedHandle(), out, a.address(), b.address());
      case MULTIPLY_EACH -> rs_multiply_fixed(plan, out, a.address(), b.address(), b.count());
      case ADD -> rs_add(plan, out, a.address(), b.address(), 1);
      case SUBTRACT -> rs_subtract(plan, out, a.address(), b.address(), 1);
      case ADD_ALL -> rs_sum(plan, out, a.address(), a.count());
      case DOT -> rs_dot(plan, out, a.address(), b.address(), a.count(), 1);
      case MATVEC -> rs_matvec(plan, out, a.address(), b.address(), a.rows(), b.count(), 1);
      case INVERSE, TRY_INVERSE -> rs_inverse(plan, out, a.address(), 1);
      case NTT -> rs_ntt(plan, out, a.address(), 1);
      case INTT -> rs_intt(plan, out, a.address(), 1);
      case PACK, UNPACK, CENTERED -> throw new IllegalStateException(this + " computes nothing");
    };
  }
}
