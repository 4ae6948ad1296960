package org.ringspark.ring;

/** How many ARRAYs surround the polynomials of a value: none, one or two. */
enum Shape {
  POLYNOMIAL("a polynomial (BINARY, or an ARRAY of integers)"),
  VECTOR("an ARRAY of polynomials (each BINARY, or an ARRAY of integers)"),
  MATRIX("an ARRAY of rows, each an ARRAY of polynomials");

  final String description;

  Shape(String description) {
    this.description = description;
  }

  int depth() {
    return ordinal();
  }
}
