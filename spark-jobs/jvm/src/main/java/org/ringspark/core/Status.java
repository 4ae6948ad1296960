package org.ringspark.core;

/** The status codes of ringspark.h that callers tell apart, and their translation to errors. */
public final class Status {
  public static final int OK = 0;
  public static final int RANGE = 4;
  public static final int NOT_INVERTIBLE = 7;
  public static final int KEY = 10;
  public static final int DECRYPTION = 11;

  private Status() {}

  /** Throws the library's own explanation unless the call succeeded. */
  public static void check(int status) {
    if (status != OK) {
      throw UserError.of(NativeCore.rs_last_error());
    }
  }

  /** The same, starting with the place at fault, such as {@code column "a"}. */
  public static void check(int status, String place) {
    if (status != OK) {
      throw UserError.of(place + ": " + NativeCore.rs_last_error());
    }
  }
}
