- name: an empty chain
  settings:
    spec: []
  refused: ['spec: needs a list of operations']
- name: a bare spec
  settings:
    spec: {"a": "b"}
  refused: ['spec: operation: it is absent']
- name: all mistakes at once
  settings:
    spec: [{"operation": "shfit"}, {"operation": "remove"}, {"operation": "my.Class"}, 5]
  refused: ['[0].operation: there is no operation "shfit"; did you mean shift?', '[1].spec: it is absent', 'there are: cardinality,', '[3].operation']
- name: a context that is no object
  settings:
    spec: {"operation": "sort"}
    context: [1]
  refused: ['context: is an array']
- name: wrong keys in a shift
  settings:
    spec: {"operation": "shift", "spec": {"a": {}, "$x": "y", "b[0]": "y", "&*": "y", "@": {"a": "b"}, "c|c": "y", "d*|d*": "y", "@(1,@id)": "y", "@(1": "y"}}
  refused: ['spec.a: {} shifts nothing', 'spec["$x"]: $x is none of', 'spec["b[0]"]: an array', 'both & and *', 'spec["@"]: @ takes a path', '"c" is there twice', 'spec["d*|d*"]: an earlier key', 'has an @ inside', 'must end with the )']
- name: wrong paths in a shift
  settings:
    spec: {"operation": "shift", "spec": {"a": 1, "b": ["ok", "x.*"], "c": "x[", "d": "x[y]", "e": "x[0]y", "f": "&(1", "g": "@(1,a[])", "h": "$"}}
  refused: ['spec.a: it is a number', 'spec.b[1]: a name in "x.*"', 'spec.c: "x[" lacks', 'spec.d: [y] is none of', 'spec.e: "x[0]y" needs a dot', 'spec.f: &(1 lacks', 'spec.g: "a[]" cannot be read', 'spec.h: a name']
- name: references that lead nowhere
  settings:
    spec: {"operation": "shift", "spec": {"a": {"b": "&4"}, "c-*|d": "&(0,1)", "e": "[#x]", "f": "@(9,a)", "g": "&(0,x)", "h": "@(-1,a)"}}
  refused: ['spec.a.b: &4 goes above the root, which is 2 up', 'wants star 1 of a key that has 0', 'spec.e: #x needs a number', 'spec.f: @(9,a) goes above', 'spec.g: &(0,x) needs a number', 'spec.h: @(-1,a) needs a number']
- name: a name in an array of defaults
  settings:
    spec: {"operation": "default", "spec": {"a[]": {"b": 1}}}
  refused: ['spec["a[]"].b: the keys of an array are indexes']
- name: a value in a remove
  settings:
    spec: {"operation": "remove", "spec": {"a": {"b": true}}}
  refused: ['spec.a.b: it must be ""']
- name: a word in a cardinality
  settings:
    spec: {"operation": "cardinality", "spec": {"a": "SOME", "b": {"@": {}}}}
  refused: ['spec.a: SOME is neither', 'spec.b["@"]']
- name: wrong keys in a modify
  settings:
    spec: {"operation": "modify-overwrite", "spec": {"a": {"[0]": 1, "b": 1}, "@timestamp": 1, "c[0]": 1, "d": 1, "~d": 1}}
  refused: ['spec.a.b: names and indexes', 'spec["@timestamp"]: a key here', 'spec["c[0]"]: a key here', '"d" is there twice']
- name: wrong values in a modify
  settings:
    spec: {"operation": "modify-overwrite", "spec": {"a": ["=notnull", 0], "b": "=trim(@0", "c": "=concat('x)", "d": "=trim(=toUpper(@0))", "e": "^x", "f": "=split('(', @0)"}}
  refused: ['spec.a[0]: there is no function "notnull"; did you mean notNull?', 'spec.b: the brackets', 'spec.c: the brackets', 'spec.d: =toUpper(@0) cannot be an argument', 'spec.e: ^x reads the context, but there is none', 'spec.f: the separator']
- name: a reference that YAML would read as null
  settings:
    spec:
      operation: shift
      spec:
        a: &1
  refused: ['spec: a text that starts with & needs quotes']
- name: an @ that is no lookup
  settings:
    spec: {"operation": "shift", "spec": {"a@b": "x", "c": "x.@.y"}}
  refused: ['spec["a@b"]: an @ can only start a key', 'spec.c: a lone @']
