# The cases of BenchmarkNodes. Every node needs one, or else "untimed" with the reason.
#
#   name     tells a node's cases apart
#   options  are written as in the short form
#   input    is one of inputs_test.go; the default is "event"
#   server   is one of standins_test.go, and adds options
#   needs    is a program that must be installed
#   gives    is a text that the output must hold
#   slow     gets a tenth of the events
filter:
  - {node: alter, options: {condrewrite: [level, INFO, notice], coalesce: [who, "%{user}", nobody]}, gives: '"notice"'}
  - {node: bytes, options: {source: size, target: bytes}, gives: '"bytes":'}
  - {node: cef, input: cef, gives: '"Acme"'}
  - {node: chain, options: {steps: [{if: '[level] == "DEBUG"', then: [drop: {}]}, mutate: {lowercase: [level]}]}, gives: '"info"'}
  - {node: cidr, options: {address_field: ip, network: [10.0.0.0/9, "fd00::/8"], add_tag: internal}, gives: '"internal"'}
  - {node: cipher, options: {mode: encrypt, source: ip, target: sealed, key: AAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8=}, gives: '"sealed"'}
  - {node: clone, options: {clones: [twin]}, gives: '"twin"'}
  - {node: coerce, options: {field: city, default: unknown}, gives: '"id"'}
  - {node: convert, options: {field: load, type: string}, gives: '"load":"'}
  - {node: copy, options: {source: http, target: web}, gives: '"web"'}
  - {node: csv, input: csv, options: {columns: [trip, started, rider, station, city, bike, minutes, fare], convert: {minutes: integer, fare: float}}, gives: '"fare":'}
  - {node: date, options: {match: [at, ISO8601]}, gives: '"@timestamp":"2026-03'}
  - {node: de_dot, options: {recursive: true}, gives: '"id"'}
  - {node: dedupe, options: {fields: [id], period: 10m}, gives: '"id"'}
  - {node: dissect, input: access, options: {mapping: {message: '%{ip} %{} %{} [%{time}] "%{verb} %{path} %{}" %{status} %{bytes} %{rest}'}}, gives: '"verb":"GET"'}
  - {node: dns, server: hosts, options: {reverse: [ip], action: replace}, gives: '.example"'}
  - {node: drop, options: {percentage: 50}, gives: '"id"'}
  - {node: elasticsearch, untimed: it is the filter opensearch under another name}
  - {node: fill, options: {fields: {site: oslo, double: {formula: "load * 2"}}}, gives: '"double"'}
  - {node: fingerprint, options: {method: SHA256, source: [id, message], concatenate_sources: true}, gives: '"fingerprint"'}
  - {node: geoip, server: cities, options: {source: ip}, gives: '"city_name"'}
  - {node: grok, input: access, options: {match: {message: "%{COMBINEDAPACHELOG}"}}, gives: '"verb":"GET"'}
  - {node: if, options: {condition: '[level] == "ERROR" or [http][status] >= 500'}, gives: '"ERROR"'}
  - {node: java, needs: javac, options: {script: 'outputData = inputData.replace("INFO", "notice");'}, gives: '"notice"'}
  - {node: javascript, name: set, options: {script: 'for (const row of dataList) row.kind = row.level.toLowerCase(); dataList'}, gives: '"kind":"info"'}
  - {node: javascript, name: map, options: {script: 'dataList.filter(row => row.level != "DEBUG").map(row => ({id: row.id, pieces: row.items.reduce((sum, item) => sum + item.n, 0)}))'}, gives: '"pieces"'}
  - {node: javascript, name: text, options: {script: 'var row = dataList[0]; row.path = row.http.url.split("?")[0].replace(/^\//, ""); dataList'}, gives: '"path":"find"'}
  - {node: jolt, options: {spec: [{operation: shift, spec: {id: order, level: level, http: {status: status}, items: {"*": {sku: "skus[]"}}}}]}, gives: '"skus"'}
  - {node: jq, name: object, options: {expression: 'select(.level != "DEBUG") | {at, level: (.level | ascii_downcase), status: .http.status}'}, gives: '"info"'}
  - {node: jq, name: update, options: {expression: '.items |= map(.sku) | del(.agent, .http.url)'}, gives: '"items":["s'}
  - {node: jq, name: map, options: {expression: '.pieces = (.items | map(.n * 2) | add)'}, gives: '"pieces"'}
  - {node: jq, name: reduce, options: {expression: '.pieces = reduce .items[] as $item (0; . + $item.n)'}, gives: '"pieces"'}
  - {node: jq, name: text, options: {expression: 'select(.message | test("invoice|Disk")) | .path = (.http.url | split("?")[0])'}, gives: '"path":"/find"'}
  - {node: jq, name: several, options: {expression: '{id} + .items[]'}, gives: '"n":1,"sku"'}
  - {node: jq, name: select-entries, options: {expression: 'with_entries(select(.key != "agent"))'}, gives: '"id"'}
  - {node: jq, name: rename-entries, options: {expression: 'with_entries(.key |= ascii_upcase)'}, gives: '"LEVEL"'}
  - {node: jq, name: walk, slow: true, options: {expression: 'walk(if type == "string" then ascii_downcase end)'}, gives: '"info"'}
  - {node: json, input: json, options: {remove_source: true}, gives: '"level":"INFO"'}
  - {node: json_encode, options: {source: items}, gives: '"items":"['}
  - {node: key, options: {fields: [level, "[http][status]"]}, gives: '"id"'}
  - {node: kv, input: pairs, gives: '"note3":'}
  - {node: late, gives: '"id"'}
  - {node: mask, options: {key: for-the-benchmark, fields: {ip: hash, agent: redact}}, gives: '"id"'}
  - {node: metrics, options: {meter: ["http_%{[http][status]}"], timer: {load: "%{load}"}}, gives: '"id"'}
  - {node: model, untimed: "it has no shared stand-in, and its time is that of one request for each event"}
  - {node: mutate, options: {rename: {message: text}, lowercase: [level], convert: {load: string}, gsub: [size, " ", ""]}, gives: '"info"'}
  - {node: opensearch, untimed: "the stand-in knows no query strings, and its time is that of one request for each event"}
  - {node: prune, options: {whitelist_names: ["^(at|id|level)$", "^mess"]}, gives: '"message"'}
  - {node: python, name: text, needs: python3, options: {script: 'outputData = inputData.replace("INFO", "notice")'}, gives: '"notice"'}
  - {node: python, name: json, needs: python3, options: {script: "import json\nrow = json.loads(inputData); row['kind'] = row['level'].lower(); outputData = json.dumps(row)"}, gives: '"info"'}
  - {node: quality, options: {rules: [{field: id, not_null: true, action: discard}, {field: load, min: 0, max: 0.9, action: fix, with: {value: null}}]}, gives: '"load":null'}
  - {node: range, options: {ranges: [load, 0, 0.5, "field:speed:fast", load, 0.9, 1, "tag:slow"]}, gives: '"fast"'}
  - {node: rename, options: {source: message, target: text}, gives: '"text"'}
  - {node: route, options: {rules: {errors: "[http][status] >= 500", busy: "load > 0.9"}}, gives: '"id"'}
  - {node: ruby, name: set, needs: ruby, options: {code: 'event.set("kind", event.get("level").downcase)'}, gives: '"kind":"info"'}
  - {node: ruby, name: nested, needs: ruby, options: {code: 'event.set("[order][pieces]", event.get("items").sum { |item| item["n"] })'}, gives: '"pieces"'}
  - {node: sample, options: {ratio: 0.5, key: ip}, gives: '"id"'}
  - {node: select, options: {fields: {id: id, status: "[http][status]"}}, gives: '"status"'}
  - {node: split, options: {field: items}, gives: '}],"sku"'}
  - {node: splitter, options: {format: json, jsonpath: $.items}, gives: '"sku"'}
  - {node: sql, server: sqlite, slow: true, options: {statement: "SELECT severity FROM levels WHERE name = :level", target: found}, gives: '"severity"'}
  - {node: stopwords, input: tokens, options: {language: en, overwrite: true}, gives: '"invoice"'}
  - {node: strip, options: {fields: [message, level]}, gives: '"id"'}
  - {node: syslog, input: syslog, gives: '"nginx"'}
  - {node: syslog_pri, gives: '"syslog_severity"'}
  - {node: throttle, options: {key: "%{ip}", after_count: 2, period: 600, add_tag: throttled}, gives: '"throttled"'}
  - {node: tld, options: {source: "[http][host]"}, gives: '"co.uk"'}
  - {node: tokenize, gives: '"invoice"'}
  - {node: translate, name: exact, options: {source: level, dictionary: {INFO: 6, ERROR: 3}}, gives: '"translation":6'}
  - {node: translate, name: 200-patterns, server: patterns, options: {source: message, regex: true}, gives: '"translation"'}
  - {node: truncate, options: {length_bytes: 16}, gives: '"Mozilla/5.0 (X11"'}
  - {node: url, options: {source: "[http][url]"}, gives: '"green tea"'}
  - {node: urldecode, options: {field: "[http][url]"}, gives: green tea}
  - {node: useragent, options: {source: agent}, gives: '"Firefox"'}
  - {node: uuid, options: {target: uuid}, gives: '"uuid"'}
  - {node: variables, options: {set: {host: "%{[http][host]}"}}, gives: '"id"'}
  - {node: xml, name: whole, input: xml, options: {target: order, remove_source: true}, gives: '"city":["Oslo"]'}
  - {node: xml, name: xpath, input: xml, options: {xpath: {"/order/customer/city/text()": city}}, gives: '"city":["Oslo"]'}
decoder:
  - {node: cef, input: cef, gives: '"Acme"'}
  - {node: cri, input: cri, gives: '"stdout"'}
  - {node: csv, input: csv, options: {csv_columns: [trip, started, rider, station, city, bike, minutes, fare, plan, paid, remark, bytes, text]}, gives: '"city":"Oslo"'}
  - {node: json, gives: '"level":"INFO"'}
  - {node: line, input: access, gives: '"message"'}
  - {node: multiline, input: trace, options: {multiline_pattern: '^\s'}, gives: '\n\tat'}
  - {node: parquet, gives: '"level":"INFO"'}
  - {node: plain, input: access, gives: '"message"'}
  - {node: raw, input: access, gives: HTTP}
  - {node: xlsx, input: csv, slow: true, gives: '"Oslo"'}
encoder:
  - {node: csv, options: {csv_columns: [at, id, level, message, ip, load, agent]}, gives: ",INFO,"}
  - {node: debug, gives: INFO}
  - {node: dots, gives: ...}
  - {node: json, gives: '"level":"INFO"'}
  - {node: line, options: {format: "%{at} %{level}: %{message}"}, gives: "INFO: "}
  - {node: parquet, options: {parquet_schema: {at: string, id: long, level: string, message: string, ip: string, load: double}}, gives: PAR1}
  - {node: plain, options: {format: "%{at} %{level}: %{message}"}, gives: "INFO: "}
  - {node: raw, gives: '"level":"INFO"'}
  - {node: whole, untimed: "it makes a file for each event, so its time is the disk's"}
reducer:
  - {node: aggregate, options: {group_by: [level], fields: {events: count(), total: sum(load), top: max(load)}}, gives: '"total"'}
  - {node: combine, options: {count: 10}, gives: '"level":"INFO"'}
  - {node: complete, options: {field: at, step: 1s}, gives: '"id"'}
  - {node: fill, options: {along: id, fields: {load: linear, unit: C}}, gives: '"unit"'}
  - {node: javascript, slow: true, options: {script: 'const total = dataList.reduce((sum, row) => sum + row.load, 0); dataList.map(row => ({id: row.id, share: row.load / total}))'}, gives: '"share"'}
  - {node: join, options: {left: '[level] == "INFO"', "on": [id], type: full}, gives: '"id"'}
  - {node: merge, options: {left: '[level] == "INFO"', fields: {id: id, text: {left: message, right: agent}}}, gives: '"text"'}
  - {node: parquet, options: {schema: {id: long, level: string, message: string, load: double}}, gives: PAR1}
  - {node: sort, options: {by: [level, -load]}, gives: '"id"'}
  - {node: transpose, options: {header: level, value: load, group_by: [id]}, gives: '"INFO"'}
sink:
  - {node: api, server: http, options: {batch: ndjson}}
  - {node: clickhouse, untimed: it is tested against a real server alone; its package has BenchmarkRow}
  - {node: elasticsearch, untimed: it is the sink opensearch under another name}
  - {node: file, options: {path: output}, gives: '"level":"INFO"'}
  - {node: hbase, server: hbase, slow: true, options: {row_key: "%{id}", columns: {"d:level": level, "d:ip": ip}}}
  - {node: jdbc, server: sqlite, options: {table: events, columns: [id, level, message]}}
  - {node: kafka, server: kafka}
  - {node: mqtt, untimed: it is tested against a real broker alone}
  - {node: object-storage, untimed: it is the sink s3 with other defaults}
  - {node: opensearch, server: opensearch, slow: true}
  - {node: otlp, server: otlp}
  - {node: rocketmq, server: rocketmq, slow: true}
  - {node: s3, server: s3}
  - {node: stdout, gives: '"level":"INFO"'}
  - {node: supos, server: supos, slow: true, options: {instance: plant.pumps.pump, attributes: {power: load}}}
  - {node: syslog, server: lines, options: {protocol: tcp}}
  - {node: tcp, server: lines}
