package org.ringspark.encrypt;

import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.unsafe.types.UTF8String;
import org.ringspark.core.Arguments;

/** Wraps a cell's data key for another recipient. The ciphertext is neither opened nor changed. */
public final class RewrapCell extends CellFunction<RewrapCell.Rewrapper> {
  static final String USAGE =
      "_rewrap_cell(struct(column), place, lenient, key_path, public_key, allow_nulls)";

  private static final long serialVersionUID = 1L;

  RewrapCell(Arguments arguments) {
    super(
        arguments, Cell.SCHEMA, DataTypes.StringType, DataTypes.BinaryType, DataTypes.BooleanType);
    requireCells(arguments);
  }

  @Override
  public boolean isDeterministic() {
    return false;
  }

  @Override
  Rewrapper start(UTF8String keyPath) {
    return new Rewrapper(new KeyRing(keyPath));
  }

  public synchronized InternalRow invoke(
      InternalRow column,
      InternalRow place,
      boolean lenient,
      UTF8String keyPath,
      byte[] publicKey,
      boolean allowNulls) {
    if (column.isNullAt(0) && allowNulls) {
      return success(null);
    }
    Cell old = null;
    try {
      old = Cell.read(cellOf(column));
      return success(state(keyPath).rewrap(old, publicKey).toRow());
    } catch (Refusal refusal) {
      return failure(refusal, place, lenient, old);
    }
  }

  static final class Rewrapper {
    private final KeyRing keys;
    private final Hpke hpke = new Hpke();
    private final LastRecipient recipients = new LastRecipient(Recipient::parse);
    // Cells that shared a wrapped key share the new one, which keeps Parquet's dictionary small.
    private final Lru<Move, byte[]> moved = new Lru<>(16_384);

    private record Move(UTF8String from, Bytes wrapped, Recipient to) {}

    Rewrapper(KeyRing keys) {
      this.keys = keys;
    }

    Cell rewrap(Cell cell, byte[] publicKey) {
      Recipient to = recipients.of(publicKey);
      if (to.id.equals(cell.keyId())) {
        return cell;
      }
      if (!cell.isEnvelope()) {
        throw new Refusal("a per-row cell has no data key to rewrap: decrypt and encrypt it again");
      }
      Identity from = keys.forCell(cell);
      byte[] wrapped =
          moved.get(
              new Move(from.recipient.id, new Bytes(cell.wrappedKey()), to),
              move -> DataKey.unwrap(hpke, from, cell.wrappedKey()).wrap(hpke, to));
      return new Cell(to.suite.id, to.id, cell.type(), cell.bind(), wrapped, cell.ciphertext());
    }
  }
}
