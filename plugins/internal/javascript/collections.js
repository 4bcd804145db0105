// Java's collections, on JavaScript's own. The value of this file holds the globals that it gives.
(() => {
  const define = (type, methods) => {
    for (const name of Object.keys(methods)) {
      Object.defineProperty(type.prototype, name, {value: methods[name], writable: true, configurable: true});
    }
  };
  // A number in a constructor is Java's initial capacity.
  const content = (from) => (typeof from === "number" ? [] : from ?? []);
  const checked = (index, limit) => {
    if (Number.isInteger(index) && index >= 0 && index < limit) return index;
    throw new RangeError(`the index ${index} is out of bounds`);
  };
  const collection = {
    isEmpty() { return this.size() === 0; },
    addAll(values) { return [...values].reduce((changed, value) => this.add(value) || changed, false); },
    containsAll(values) { return [...values].every((value) => this.contains(value)); },
    removeAll(values) { const other = new Set(values); return this.removeIf((value) => other.has(value)); },
    retainAll(values) { const other = new Set(values); return this.removeIf((value) => !other.has(value)); },
    toArray() { return [...this]; },
    toString() { return `[${[...this].join(", ")}]`; },
    iterator() {
      const values = [...this];
      let next = 0;
      return {hasNext: () => next < values.length, next: () => values[checked(next++, values.length)]};
    },
  };

  class ArrayList extends Array {
    static get [Symbol.species]() { return Array; }
    constructor(from) { super(); for (const value of content(from)) this.push(value); }
    size() { return this.length; }
    get(index) { return this[checked(index, this.length)]; }
    set(index, value) { const old = this.get(index); this[index] = value; return old; }
    add(first, second) {
      if (arguments.length < 2) this.push(first);
      else this.splice(checked(first, this.length + 1), 0, second);
      return true;
    }
    remove(what) {
      if (typeof what === "number") return this.splice(checked(what, this.length), 1)[0];
      const index = this.indexOf(what);
      return index >= 0 && this.splice(index, 1).length > 0;
    }
    removeIf(test) {
      const before = this.length, kept = this.filter((value) => !test(value));
      this.clear();
      this.addAll(kept);
      return this.length < before;
    }
    contains(value) { return this.includes(value); }
    subList(from, to) { return new ArrayList(this.slice(checked(from, to + 1), checked(to, this.length + 1))); }
    clear() { this.length = 0; }
  }
  define(ArrayList, collection);

  class HashSet {
    #values;
    constructor(from) { this.#values = new Set(content(from)); }
    size() { return this.#values.size; }
    add(value) { return this.size() < this.#values.add(value).size; }
    remove(value) { return this.#values.delete(value); }
    removeIf(test) { return [...this].filter((value) => test(value) && this.remove(value)).length > 0; }
    contains(value) { return this.#values.has(value); }
    clear() { this.#values.clear(); }
    forEach(action) { for (const value of this) action(value); }
    [Symbol.iterator]() { return this.#values.values(); }
    toJSON() { return [...this]; }
  }
  define(HashSet, collection);

  class HashMap {
    #entries = new Map();
    constructor(from) { this.putAll(content(from)); }
    size() { return this.#entries.size; }
    isEmpty() { return this.size() === 0; }
    get(key) { return this.getOrDefault(key, null); }
    getOrDefault(key, otherwise) { return this.containsKey(key) ? this.#entries.get(key) : otherwise; }
    put(key, value) { const old = this.get(key); this.#entries.set(key, value); return old; }
    putAll(from) { for (const [key, value] of from[Symbol.iterator] ? from : Object.entries(from)) this.put(key, value); }
    putIfAbsent(key, value) { return this.get(key) ?? this.put(key, value); }
    computeIfAbsent(key, make) { if (this.get(key) === null) this.put(key, make(key)); return this.get(key); }
    remove(key) { const old = this.get(key); this.#entries.delete(key); return old; }
    containsKey(key) { return this.#entries.has(key); }
    containsValue(value) { return this.values().contains(value); }
    clear() { this.#entries.clear(); }
    keySet() { return new HashSet(this.#entries.keys()); }
    values() { return new ArrayList(this.#entries.values()); }
    entrySet() { return new HashSet([...this].map(([key, value]) => ({key, value, getKey: () => key, getValue: () => value}))); }
    forEach(action) { for (const [key, value] of this) action(key, value); }
    [Symbol.iterator]() { return this.#entries.entries(); }
    toString() { return `{${[...this].map(([key, value]) => `${key}=${value}`).join(", ")}}`; }
    toJSON() { return {...Object.fromEntries(this), ...this}; } // map.name = value is a put on the JVM
  }

  const util = {ArrayList, HashMap, HashSet};
  const type = (name) => {
    const found = Object.keys(util).find((known) => name === `java.util.${known}`);
    if (!found) throw new TypeError(`there is no class ${name}, only java.util's ${Object.keys(util).join(", ")}`);
    return util[found];
  };
  return {...util, java: {util}, Java: {type}};
})();
