- {name: by default unfilled names go, settings: {}, in: '{"%{a}":1,"b":2}', out: '{"b":2}'}
- {name: a blacklist replaces that, settings: {blacklist_names: [^b]}, in: '{"%{a}":1,"b":2,"ab":3}', out: '{"%{a}":1,"ab":3}'}
- {name: both lists, settings: {whitelist_names: [a, ^c$], blacklist_names: [b]}, in: '{"a":1,"ab":2,"c":3,"cc":4}', out: '{"a":1,"c":3}'}
- name: values and elements
  settings: {whitelist_values: {n: ^2, l: ^a, absent: x}, blacklist_values: {l: b$, gone: ., '[o][p]': x}}
  in: '{"n":404,"l":["a","ab","c"],"gone":["x"],"o":{"p":"x"}}'
  out: '{"l":["a"],"o":{}}'
- name: a pattern reads a field that goes, as plain text
  settings: {interpolate: true, whitelist_names: ['^%{p}', ^v$], whitelist_values: {v: '%{p}'}}
  in: '{"p":"a.","a.1":1,"ab":2,"v":"a."}'
  out: '{"a.1":1,"v":"a."}'
- {name: without interpolate it does not, settings: {blacklist_names: ['%{p}'], blacklist_values: {'%{p}': .}}, in: '{"p":"a","a":1}', out: '{"p":"a","a":1}'}
- {name: a wrong pattern, settings: {whitelist_names: ['(']}, refused: is not closed}
