// The value of this file freezes all that its arguments lead to, and the built-ins that no global name does.
(...roots) => {
  const seen = new Set();
  const freeze = (value) => {
    if (Object(value) !== value || seen.has(value)) return;
    seen.add(value);
    Object.preventExtensions(value);
    for (const key of Reflect.ownKeys(value)) {
      const property = Object.getOwnPropertyDescriptor(value, key);
      // goja gives up its fast matching once exec or a flag has been redefined.
      if (value !== RegExp.prototype || (key !== "exec" && !property.get)) {
        Object.defineProperty(value, key, "value" in property ? {configurable: false, writable: false} : {configurable: false});
      }
      [property.value, property.get, property.set].forEach(freeze);
    }
    freeze(Object.getPrototypeOf(value));
  };
  // Code that is made from a text is not strict, so the way to make it throws.
  for (const kind of [() => {}, function* () {}, async () => {}]) {
    Object.defineProperty(Object.getPrototypeOf(kind), "constructor", {get() { throw null; }});
  }
  const iterators = [[].values(), new Map().values(), new Set().values(), ""[Symbol.iterator](), "".matchAll(/a/g), [].values().drop(0), Iterator.from({next() {}})];
  [...roots, ...iterators, function* () {}, async () => {}].forEach(freeze);
};
