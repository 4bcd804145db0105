// goja's own flat, and an error's toString, recurse in Go, where a value that holds itself would end the process.
// Calls of these count towards the limit of nesting.
{
  const { toString } = Error.prototype, { apply } = Reflect;
  Error.prototype.toString = function () {
    return apply(toString, this, []);
  };
  Object.defineProperty(Array.prototype, "flat", {
    value(depth = 1) {
      const all = [];
      const add = (array, left) => array.forEach((value) => (left >= 1 && Array.isArray(value) ? add(value, left - 1) : all.push(value)));
      add(this, depth);
      return all;
    },
  });
}
