- name: Informatica's sample
  settings: {format: binary, delimiter: ","}
  in: [Record created, Record Published]
  out: ["Record created,Record Published"]
- name: any JSON is an element, and anything else a failure
  in: ["{\n \"n\": 1.10\n}", "[1]", "7", "seven"]
  out: ['[{"n":1.10},[1],7]']
  failed: [seven]
  reason: the payload is not JSON
- name: a result ends before its size
  settings: {size: 7}
  in: ["11", "22", "3", "4444444444", "5"]
  out: ["[11,22]", "[3]", "[4444444444]", "[5]"]
- name: a delimiter may be any bytes
  settings: {delimiter: '\x1e\n', count: 2}
  in: ['{"a":1}', b, c]
  out: ["{\"a\":1}\x1e\nb", c]
- name: JSON has no delimiter
  settings: {format: json, delimiter: ","}
  refused: to be binary
