package org.ringspark.encrypt;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.StringJoiner;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.util.ArrayBasedMapData;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DayTimeIntervalType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.UserDefinedType;
import org.apache.spark.sql.types.YearMonthIntervalType;
import org.apache.spark.unsafe.types.CalendarInterval;
import org.apache.spark.unsafe.types.UTF8String;

/** The codec of each Spark type. */
final class Codecs {
  static final Codec STRING =
      new Codec(
          "string",
          0,
          (row, i, out) -> out.put(row.getUTF8String(i)),
          body -> UTF8String.fromBytes(Codec.rest(body)));

  private static final int DECIMAL_BYTES = 16;

  private Codecs() {}

  static Codec of(DataType type) {
    if (type instanceof StringType) {
      return STRING;
    } else if (type instanceof DecimalType decimal) {
      return decimal(decimal.precision(), decimal.scale());
    } else if (type instanceof ArrayType array) {
      return array(of(array.elementType()), array.containsNull());
    } else if (type instanceof MapType map) {
      return map(of(map.keyType()), of(map.valueType()), map.valueContainsNull());
    } else if (type instanceof StructType struct) {
      return struct(struct.fields());
    } else if (type instanceof UserDefinedType<?> custom) {
      return of(custom.sqlType());
    } else if (type instanceof YearMonthIntervalType) {
      return int32(type.typeName());
    } else if (type instanceof DayTimeIntervalType) {
      return int64(type.typeName());
    }
    return plain(type);
  }

  static Codec int64(String name) {
    return new Codec(name, 8, (row, i, out) -> out.put(row.getLong(i), 8), ByteBuffer::getLong);
  }

  private static Codec int32(String name) {
    return new Codec(name, 4, (row, i, out) -> out.put(row.getInt(i), 4), ByteBuffer::getInt);
  }

  private static Codec plain(DataType type) {
    return switch (type.typeName()) {
      case "void" -> new Codec("void", 0, (row, i, out) -> {}, body -> null);
      case "boolean" ->
          new Codec(
              "boolean",
              1,
              (row, i, out) -> out.put(row.getBoolean(i) ? 1 : 0, 1),
              body -> body.get() != 0);
      case "byte" ->
          new Codec("tinyint", 1, (row, i, out) -> out.put(row.getByte(i), 1), ByteBuffer::get);
      case "short" ->
          new Codec(
              "smallint", 2, (row, i, out) -> out.put(row.getShort(i), 2), ByteBuffer::getShort);
      case "integer" -> int32("int");
      case "long" -> int64("bigint");
      case "float" ->
          new Codec(
              "float",
              4,
              (row, i, out) -> out.put(Float.floatToRawIntBits(row.getFloat(i)), 4),
              ByteBuffer::getFloat);
      case "double" ->
          new Codec(
              "double",
              8,
              (row, i, out) -> out.put(Double.doubleToRawLongBits(row.getDouble(i)), 8),
              ByteBuffer::getDouble);
      case "binary" ->
          new Codec("binary", 0, (row, i, out) -> out.put(row.getBinary(i)), Codec::rest);
      case "date" -> int32("date");
      case "timestamp" -> int64("timestamp_ltz"); // plain "timestamp" depends on a setting
      case "timestamp_ntz" -> int64("timestamp_ntz");
      case "interval" -> calendarInterval();
      default -> Spark4Codecs.of(type);
    };
  }

  private static Codec calendarInterval() {
    return new Codec(
        "interval",
        16,
        (row, i, out) -> {
          CalendarInterval interval = row.getInterval(i);
          out.put(interval.months, 4).put(interval.days, 4).put(interval.microseconds, 8);
        },
        body -> new CalendarInterval(body.getInt(), body.getInt(), body.getLong()));
  }

  private static Codec decimal(int precision, int scale) {
    return new Codec(
        "decimal(" + precision + "," + scale + ")",
        DECIMAL_BYTES,
        (row, i, out) -> {
          BigDecimal value = row.getDecimal(i, precision, scale).toJavaBigDecimal();
          BigInteger unscaled = value.setScale(scale).unscaledValue();
          out.put(unscaled.shiftRight(Long.SIZE).longValue(), 8).put(unscaled.longValue(), 8);
        },
        body -> {
          byte[] unscaled = new byte[DECIMAL_BYTES];
          body.get(unscaled);
          BigDecimal value = new BigDecimal(new BigInteger(unscaled), scale);
          if (value.precision() > precision) {
            throw Codec.malformed();
          }
          return Decimal.apply(value, precision, scale);
        });
  }

  private static Codec array(Codec element, boolean nullable) {
    return new Codec(
        "array<" + element.name() + ">",
        0,
        (row, i, out) -> {
          ArrayData array = row.getArray(i);
          for (int k = 0; k < array.numElements(); k++) {
            element.writeSized(array, k, out);
          }
        },
        body -> {
          List<Object> elements = new ArrayList<>();
          while (body.hasRemaining()) {
            elements.add(element.readSized(body, nullable));
          }
          return new GenericArrayData(elements.toArray());
        });
  }

  private static Codec map(Codec key, Codec value, boolean nullable) {
    return new Codec(
        "map<" + key.name() + "," + value.name() + ">",
        0,
        (row, i, out) -> {
          MapData map = row.getMap(i);
          for (int k = 0; k < map.numElements(); k++) {
            key.writeSized(map.keyArray(), k, out);
            value.writeSized(map.valueArray(), k, out);
          }
        },
        body -> {
          List<Object> keys = new ArrayList<>();
          List<Object> values = new ArrayList<>();
          while (body.hasRemaining()) {
            keys.add(key.readSized(body, false));
            values.add(value.readSized(body, nullable));
          }
          return new ArrayBasedMapData(
              new GenericArrayData(keys.toArray()), new GenericArrayData(values.toArray()));
        });
  }

  private static Codec struct(StructField[] fields) {
    Codec[] codecs = Arrays.stream(fields).map(field -> of(field.dataType())).toArray(Codec[]::new);
    StringJoiner name = new StringJoiner(",", "struct<", ">");
    for (int k = 0; k < fields.length; k++) {
      name.add("`" + fields[k].name().replace("`", "``") + "`:" + codecs[k].name());
    }
    return new Codec(
        name.toString(),
        0,
        (row, i, out) -> {
          InternalRow struct = row.getStruct(i, codecs.length);
          for (int k = 0; k < codecs.length; k++) {
            codecs[k].writeSized(struct, k, out);
          }
        },
        body -> {
          Object[] values = new Object[codecs.length];
          for (int k = 0; k < codecs.length; k++) {
            values[k] = codecs[k].readSized(body, fields[k].nullable());
          }
          return new GenericInternalRow(values);
        });
  }
}
