// goja's own flat recurses in Go, where an array that holds itself would end the process.
Object.defineProperty(Array.prototype, "flat", {
  value(depth = 1) {
    const all = [];
    const add = (array, left) => array.forEach((value) => (left >= 1 && Array.isArray(value) ? add(value, left - 1) : all.push(value)));
    add(this, depth);
    return all;
  },
});
