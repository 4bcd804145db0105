- name: the sample of supOS
  settings:
    script: &sample |
      var arr = [];
      for (var i=0; i<dataList.length; i++) {
          dataList[i].id = dataList[i].id + 10;
          arr[i] = dataList[i];
          }
          arr;
  in: '{"name":"pump","id":1}'
  out: '{"name":"pump","id":11}'
- name: an array's elements are the rows
  settings: {script: *sample}
  in: '[{"id":1},{"id":2}]'
  out: ['{"id":11}', '{"id":12}']
- name: arithmetic on a missing field is a failure, not null
  settings: {script: *sample}
  in: '{"ID":1}'
  out: '{"ID":1,"tags":["_javascriptfailure"]}'
  tags: &failed [_javascriptfailure, _failure]
  reason: the result has NaN in "id"
- name: arithmetic never rounds a big integer
  settings: {script: *sample}
  in: '{"id":9007199254740993}'
  out: '{"id":9007199254740993,"tags":["_javascriptfailure"]}'
  tags: *failed
  reason: "line 3: TypeError: Cannot mix BigInt"
- name: a big integer is a BigInt
  settings: {script: "({next: dataList[0].id + 10n, text: `${dataList[0].id}`, safe: dataList[0].safe - 1})"}
  in: '{"id":9007199254740993,"safe":9007199254740991}'
  out: '{"next":9007199254741003,"text":"9007199254740993","safe":9007199254740990}'
- name: untouched digits and the order of keys are kept
  settings: {script: "dataList[0].n = 2; dataList[0][7] = 0; delete dataList[0].gone; dataList"}
  in: &digits '{"z":1.10,"404":[2.0,2,1.1,-0,1e400,1E3],"gone":0,"200":-123456789012345678901234567890,"d":0.12345678901234567890123}'
  out: '{"z":1.10,"404":[2.0,2,1.1,-0,1e400,1E3],"200":-123456789012345678901234567890,"d":0.12345678901234567890123,"7":0,"n":2}'
- name: and through JSON.stringify and JSON.parse
  settings: {script: "JSON.stringify(JSON.parse(JSON.stringify(dataList, null, 2)))"}
  in: *digits
  out: *digits
- name: copies keep their digits, and a count does not take them
  settings: {script: "dataList.map(d => ({...d, total: d.price, exact: d.long, count: 2}))"}
  in: '{"price":1.10,"weight":2.0,"long":12345678901234567.89}'
  out: '{"price":1.10,"weight":2.0,"long":12345678901234567.89,"total":1.10,"exact":12345678901234567.89,"count":2}'
- name: an unchanged payload keeps its bytes
  settings: {script: dataList}
  in: '{ "a": "\u00e9\/", "b": 1.0 }'
  out: '{ "a": "\u00e9\/", "b": 1.0 }'
- name: text is a message
  settings: {script: "dataList.map(d => ({words: d.message.split(' ')}))"}
  in: a b
  out: '{"words":["a","b"]}'
- name: unchanged text stays text
  settings: {script: dataList}
  in: a b
  out: a b
- name: a failure leaves text as it is
  settings: {script: "dataList[0].x = 1;\nthrow new Error('no')"}
  in: a b
  out: a b
  tags: *failed
  reason: "line 2: Error: no"
- name: bytes that are not UTF-8 are spelt out and tagged
  settings: {script: "dataList.map(d => ({m: d.message + '!'}))"}
  in: !!binary Y2Fm6Q==
  out: '{"m":"caf\\xE9!","tags":["_charsetfailure"]}'
  tags: [_charsetfailure, _failure]
- name: an empty result drops
  settings: {script: "dataList.filter(d => d.keep)"}
  in: '{"keep":false}'
  out: []
- name: one row twice gives two events
  settings: {script: "[dataList[0], dataList[0]]", add_field: {b: x}}
  in: '{"a":1}'
  out: ['{"a":1,"b":"x"}', '{"a":1,"b":"x"}']
- name: __proto__ is a field
  settings: {script: "dataList[0].admin = dataList[0].isAdmin ?? false; dataList"}
  in: '{"__proto__":{"isAdmin":true}}'
  out: '{"__proto__":{"isAdmin":true},"admin":false}'
- name: values are written as JSON.stringify writes them
  settings: {script: "({at: new Date(), u: undefined, f() {}, a: [undefined, Symbol()], s: new String('x'), n: 1e21, b: true, t: JSON.stringify([NaN], null, 1)})"}
  variables: {NUMASTASH_NOW: 2026-01-01}
  in: '{}'
  out: '{"at":"2026-01-01T00:00:00.000Z","a":[null,null],"s":"x","n":1e+21,"b":true,"t":"[\n null\n]"}'
- name: JSON.parse throws a SyntaxError, and takes a reviver
  settings: {script: "try { JSON.parse('{'); [] } catch (e) { ({is: e instanceof SyntaxError, n: JSON.parse('1', (k, v) => v + 1), s: JSON.stringify({a: 1, b: 2}, ['b'])}) }"}
  in: '{}'
  out: '{"is":true,"n":2,"s":"{\"b\":2}"}'
- name: the container's variables, and no expansion of ${…}
  settings: {script: "({where: `${site}`, other: typeof SECRET})"}
  variables: {VAR_site: Oslo, SECRET: x}
  in: '{}'
  out: '{"where":"Oslo","other":"undefined"}'
- name: there is no way out
  settings: {script: "eval('1\\n//# sourceMappingURL=absent.map');\n[[typeof require, typeof fetch, typeof process, typeof load]]\n//# sourceMappingURL=absent.map"}
  in: '{}'
  out: '["undefined","undefined","undefined","undefined"]'
- name: ArrayList
  settings:
    script: |
      var list = new java.util.ArrayList(10), rows = new ArrayList();
      list.add("b"); list.add(0, "a"); list.addAll(["c", "d", "e"]); list.remove("c"); list.remove(2);
      var seen = [];
      for (var it = list.iterator(); it.hasNext();) seen.push(it.next());
      rows.add({old: list.set(1, "B"), list, size: list.size(), first: list.get(0), has: list.contains("e"), seen,
        text: "" + list, part: list.subList(1, 3), upper: list.map(s => s.toUpperCase())});
      rows;
  in: '{}'
  out: '{"old":"b","list":["a","B","e"],"size":3,"first":"a","has":true,"seen":["a","b","e"],"text":"[a, B, e]","part":["B","e"],"upper":["A","B","E"]}'
- name: HashMap and HashSet
  settings:
    script: |
      var Type = Java.type("java.util.HashMap"), map = new Type(dataList[0]), set = new HashSet([1, 2, 3]), pairs = [];
      map.put("added", [set.add(1), set.add(4), set.retainAll([1, 4]), set.isEmpty()]);
      map.computeIfAbsent("list", () => new ArrayList()).add(map.remove("gone"));
      map.putIfAbsent("id", 0);
      for (var entry of new HashMap({k: 1}).entrySet()) pairs.push(entry.getKey() + entry.getValue());
      map.putAll({set, pairs, none: map.get("none"), is: map instanceof HashMap, keys: map.keySet().size()});
      map;
  in: '{"id":9007199254740993,"gone":1}'
  out: '{"id":9007199254740993,"added":[false,true,true,false],"list":[1],"set":[1,4],"pairs":["k1"],"none":null,"is":true,"keys":3}'
- name: a regular expression matches a long text
  settings: {script: "({found: /^(?:a|b)*$/.test('ab'.repeat(100000))})"}
  in: '{}'
  out: '{"found":true}'
- name: the script is required
  settings: {timeout: 0s}
  refused: ["script: is not set, and neither is script_file", "timeout: must be more than zero"]
- name: one script only
  settings: {script: dataList, script_file: a.js}
  refused: "script_file: script is set too"
- name: an absent file
  settings: {script_file: absent.js}
  refused: "script_file: the file absent.js is not available here"
- name: a syntax error names its line
  settings: {script: "var a = 1;\nvar b = ;\ndataList"}
  refused: "script: line 2: SyntaxError: Unexpected token"
- name: so does one that the compiler finds
  settings: {script: "let a;\nlet a;\ndataList"}
  refused: "script: line 2: SyntaxError"
- name: a script that ends in an assignment would drop events
  settings: {script: "if (dataList[0].a) {\n  dataList[0].tags = []\n}\nfunction f() {}"}
  refused: "script: line 2: the value of this statement would be the result"
- name: or in a loop
  settings: {script: "\nfor (const d of dataList) d.more = {}"}
  refused: "script: line 2: the value"
