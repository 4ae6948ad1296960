package org.ringspark.encrypt;

import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.unsafe.types.UTF8String;
import org.ringspark.core.Arguments;

/** Encrypts one value, in either mode. */
public final class EncryptCell extends CellFunction<EncryptCell.Writer> {
  static final String USAGE =
      "_encrypt_cell(struct(column), place, lenient, label, bound, public_key, cells_per_key)";

  private static final long serialVersionUID = 1L;

  EncryptCell(Arguments arguments) {
    super(
        arguments,
        Cell.SCHEMA,
        DataTypes.StringType,
        struct(arguments, 4),
        DataTypes.BinaryType,
        DataTypes.LongType);
    requireContext(arguments, wrapped(arguments, 0), struct(arguments, 4));
  }

  @Override
  public boolean isDeterministic() {
    return false;
  }

  @Override
  Writer start(UTF8String label) {
    return new Writer(new Context(input(0).fields()[0].dataType(), input(4)));
  }

  /** {@code cellsPerKey} is the most cells under one data key, or 0 for per-row mode. */
  public synchronized InternalRow invoke(
      InternalRow column,
      InternalRow place,
      boolean lenient,
      UTF8String label,
      InternalRow bound,
      byte[] publicKey,
      long cellsPerKey) {
    try {
      return success(state(label).encrypt(column, label, bound, publicKey, cellsPerKey).toRow());
    } catch (Refusal refusal) {
      return failure(refusal, place, lenient, null);
    }
  }

  /**
   * One column in one task attempt. Columns share no data key, so that rewrapping one of them for
   * another reader does not open the others.
   */
  static final class Writer {
    private final Context context;
    private final Hpke hpke = new Hpke();
    private final Sink plaintext = new Sink();
    private final LastRecipient recipients = new LastRecipient(Recipient::parse);
    private final Lru<Recipient, Envelope> envelopes = new Lru<>(4096);

    private record Envelope(DataKey key, byte[] wrapped) {}

    Writer(Context context) {
      this.context = context;
    }

    Cell encrypt(
        InternalRow column, UTF8String label, InternalRow bound, byte[] key, long cellsPerKey) {
      Recipient recipient = recipients.of(key);
      context.codec.write(column, 0, plaintext.clear());
      Sink associated = context.encode(cellsPerKey > 0, label, bound);
      if (cellsPerKey <= 0) {
        return cell(recipient, null, hpke.seal(recipient, associated.toArray(), plaintext));
      }
      Envelope envelope = envelopes.get(recipient, this::newEnvelope);
      if (envelope.key.isSpent(cellsPerKey)) {
        envelope = envelopes.put(recipient, newEnvelope(recipient));
      }
      return cell(recipient, envelope.wrapped, envelope.key.seal(associated, plaintext));
    }

    private Envelope newEnvelope(Recipient recipient) {
      DataKey key = DataKey.generate();
      return new Envelope(key, key.wrap(hpke, recipient));
    }

    private Cell cell(Recipient to, byte[] wrappedKey, byte[] ciphertext) {
      return new Cell(to.suite.id, to.id, context.type, context.bind, wrappedKey, ciphertext);
    }
  }
}
