package org.ringspark.core;

import com.sun.jna.Function;
import com.sun.jna.JNIEnv;
import java.util.Map;

/** Takes JNA out of the calls that Spark makes for every row. native/abi/java.cpp lists them. */
public final class RowCalls {
  private RowCalls() {}

  /** Call it after {@link Library#register}. A method that the class lacks is a LinkageError. */
  public static void bind(Class<?> natives) {
    // An older JNA that comes first has no JNIEnv, and would pass ours as an ordinary object.
    if (!LoadFailure.sourceOf(JNIEnv.class).equals(LoadFailure.sourceOf(Function.class))) {
      return;
    }
    Library.load()
        .getFunction("rs_private_bind_row_calls")
        .invoke(
            int.class,
            new Object[] {JNIEnv.CURRENT, natives},
            Map.of(com.sun.jna.Library.OPTION_ALLOW_OBJECTS, true));
  }
}
