package org.ringspark.core;

import com.sun.jna.Memory;
import com.sun.jna.Native;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.unsafe.Platform;

/**
 * Off-heap memory for the arguments of native calls, which take {@code long} addresses.
 *
 * <pre>{@code
 * try (Scratch scratch = Scratch.open()) {
 *   long out = scratch.allocate(size);
 *   Status.check(rs_something(out, scratch.copyOf(input)));
 *   return Scratch.read(out, size);
 * }
 * }</pre>
 *
 * <p>Each thread keeps one small arena, so an ordinary row allocates nothing. What does not fit
 * comes from malloc and is freed on close, so a huge row leaves nothing behind. Scratches may nest;
 * only the innermost may allocate. Open one before any native call: that is where a library that
 * cannot load is reported.
 */
public final class Scratch implements AutoCloseable {
  private static final int ARENA_BYTES = 1 << 20;
  private static final int ALIGNMENT = 64;
  private static final ThreadLocal<Arena> ARENAS = ThreadLocal.withInitial(Arena::create);

  private final Arena arena = ARENAS.get();
  private final long start = arena.next;
  private final boolean secret;
  private List<Block> overflow;

  private Scratch(boolean secret) {
    this.secret = secret;
  }

  public static Scratch open() {
    return new Scratch(false);
  }

  /** A scratch that is zeroed when it closes. */
  public static Scratch openForSecrets() {
    return new Scratch(true);
  }

  /** The address of that many uninitialized bytes, valid until this scratch closes. */
  public long allocate(long bytes) {
    if (bytes <= arena.end - arena.next) {
      long address = arena.next;
      arena.next = align(address + bytes);
      return address;
    }
    long address = Native.malloc(bytes);
    if (address == 0) {
      throw UserError.of("out of native memory: one row needs " + bytes + " bytes more");
    }
    if (overflow == null) {
      overflow = new ArrayList<>();
    }
    overflow.add(new Block(address, bytes));
    return address;
  }

  public long copyOf(byte[] bytes) {
    long address = allocate(bytes.length);
    write(address, bytes);
    return address;
  }

  /** A C string. Text holding a NUL is refused, since C would see only the part before it. */
  public long copyOf(String text) {
    if (text.indexOf('\0') >= 0) {
      throw UserError.of("a name may not hold a NUL character");
    }
    return copyOf((text + '\0').getBytes(StandardCharsets.UTF_8));
  }

  public static void write(long address, byte[] bytes) {
    Platform.copyMemory(bytes, Platform.BYTE_ARRAY_OFFSET, null, address, bytes.length);
  }

  public static byte[] read(long address, int length) {
    byte[] bytes = new byte[length];
    Platform.copyMemory(null, address, bytes, Platform.BYTE_ARRAY_OFFSET, length);
    return bytes;
  }

  /** Reads a pointer or a uint64_t that C wrote. */
  public static long readLong(long address) {
    return Platform.getLong(null, address);
  }

  @Override
  public void close() {
    release(start, arena.next - start);
    arena.next = start;
    if (overflow != null) {
      for (Block block : overflow) {
        release(block.address(), block.bytes());
        Native.free(block.address());
      }
      overflow = null;
    }
  }

  private void release(long address, long bytes) {
    if (secret) {
      Platform.setMemory(address, (byte) 0, bytes);
    }
  }

  private static long align(long address) {
    return (address + ALIGNMENT - 1) & -ALIGNMENT;
  }

  private record Block(long address, long bytes) {}

  /** JNA frees the memory some time after its thread has ended. */
  private static final class Arena {
    private final Memory memory = new Memory(ARENA_BYTES + ALIGNMENT);
    private long next = align(Memory.nativeValue(memory));
    private final long end = next + ARENA_BYTES;

    static Arena create() {
      Library.load();
      return new Arena();
    }
  }
}
