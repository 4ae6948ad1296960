package org.ringspark.encrypt;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Function;

/** A cache of bounded size for one thread. It forgets the entry that was used longest ago. */
final class Lru<K, V> {
  private final Map<K, V> entries = new LinkedHashMap<>(16, 0.75f, true);
  private final int capacity;

  Lru(int capacity) {
    this.capacity = capacity;
  }

  V get(K key, Function<K, V> make) {
    V value = entries.get(key);
    return value != null ? value : put(key, make.apply(key));
  }

  V put(K key, V value) {
    entries.put(key, value);
    if (entries.size() > capacity) {
      entries.remove(entries.keySet().iterator().next());
    }
    return value;
  }
}
