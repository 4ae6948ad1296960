package org.ringspark.core;

/** The calls of ringspark.h that concern the library as a whole. */
final class NativeCore {
  static {
    Library.register(NativeCore.class);
  }

  private NativeCore() {}

  static native String rs_last_error();

  static native int rs_backend(long name, long reason);
}
