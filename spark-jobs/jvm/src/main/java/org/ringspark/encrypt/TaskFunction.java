package org.ringspark.encrypt;

import org.apache.spark.TaskContext;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.unsafe.types.UTF8String;
import org.ringspark.core.Arguments;
import org.ringspark.core.SqlFunction;

/**
 * A function with secrets and ciphers that belong to one task attempt. They are transient, so they
 * are never shipped, and a retry starts afresh. Each {@code invoke} is synchronized, because over a
 * local table Spark runs the driver's own instance, on any thread.
 */
abstract class TaskFunction<S> extends SqlFunction {
  private static final long serialVersionUID = 1L;

  private transient TaskContext owner;
  private transient UTF8String setting;
  private transient S state;

  TaskFunction(Arguments arguments, DataType resultType, DataType... inputTypes) {
    super(arguments.function().name(), resultType, inputTypes);
  }

  abstract S start(UTF8String setting);

  /** The state for this attempt and this value of a setting, which is normally a constant. */
  final S state(UTF8String wanted) {
    TaskContext task = TaskContext.get();
    if (state == null || task != owner || !setting.equals(wanted)) {
      state = start(wanted);
      setting = wanted.copy();
      owner = task;
    }
    return state;
  }
}
