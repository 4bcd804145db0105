- name: DataFlow's example
  settings:
    match: {message: '%{IP:clientip} %{HYPHEN} %{USER} \[%{HTTPDATE:timestamp}\] "%{WORD:verb} %{NOTSPACE:request} HTTP/%{NUMBER:httpversion}" %{NUMBER:response} %{NUMBER:bytes}'}
    pattern_definitions: {HYPHEN: "-*"}
  in: '{"message":"127.0.0.1 - frank [10/Oct/2000:13:55:36 -0700] \"GET /apache_pb.gif HTTP/1.0\" 200 2326"}'
  out: '{"message":"127.0.0.1 - frank [10/Oct/2000:13:55:36 -0700] \"GET /apache_pb.gif HTTP/1.0\" 200 2326","clientip":"127.0.0.1","timestamp":"10/Oct/2000:13:55:36 -0700","verb":"GET","request":"/apache_pb.gif","httpversion":"1.0","response":"200","bytes":"2326"}'
- name: lookbehind
  settings: {match: {message: "(?<=id=)%{INT:id}"}}
  in: n=1 id=42
  out: '{"message":"n=1 id=42","id":"42"}'
- name: re2 refuses lookbehind by name
  settings: {match: {message: "(?<=id=)%{INT:id}"}, engine: re2}
  refused: ["match: ", RE2 has no lookbehind]
- name: re2 captures, converts and repeats fields
  settings: {match: {message: "%{IP:[c][ip]} %{NUMBER:n:float} %{WORD:w} %{WORD:w}"}, engine: re2}
  in: ::1 2 a b
  out: '{"message":"::1 2 a b","c":{"ip":"::1"},"n":2.0,"w":["a","b"]}'
- name: re2 tells a match without captures from a mismatch
  settings: {match: {message: "%{INT}"}, engine: re2, add_tag: seen}
  in: "n 7"
  out: '{"message":"n 7","tags":["seen"]}'
  tags: [seen]
- name: re2 does not run away
  settings: {match: {message: '^(\w+\s?)*$'}, engine: re2}
  in: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa!
  out: '{"message":"aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa!","tags":["_grokparsefailure"]}'
  tags: &failed [_grokparsefailure, _failure]
  reason: no pattern matches message
- name: endless backtracking is stopped and tagged
  settings: {match: {message: ['^(\w+\s?)*(?<=b)!', "%{WORD:w}"]}, timeout_millis: 20}
  in: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa!
  out: '{"message":"aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa!","tags":["_groktimeout"]}'
  tags: [_groktimeout, _failure]
  reason: ran out of time after 20ms
- name: the timeout's tag and scope
  settings: {match: {message: '^(\w+\s?)*(?<=b)!'}, timeout_millis: 20, timeout_scope: event, tag_on_timeout: slow}
  in: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa!
  out: '{"message":"aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa!","tags":["slow"]}'
  tags: [slow, _failure]
- name: a timeout of 0 is none
  settings: {match: {message: "%{WORD:w}"}, timeout_millis: 0, timeout_scope: event}
  in: a
  out: '{"message":"a","w":"a"}'
- name: an absent field is a failure
  settings: {match: {line: ".*"}}
  in: '{}'
  out: '{"tags":["_grokparsefailure"]}'
  tags: *failed
  reason: line is absent
- name: a big integer keeps its digits
  settings: {match: {m: "%{INT:a:int} %{NUMBER:b:int} %{INT:c:float}"}}
  in: '{"m":"123456789012345678901234567890 -2.9 +03"}'
  out: '{"m":"123456789012345678901234567890 -2.9 +03","a":123456789012345678901234567890,"b":-2,"c":3.0}'
- name: what is no number stays text, and the other captures are stored
  settings: {match: {m: "%{WORD:a:int} %{INT:b:int}"}}
  in: '{"m":"many 2"}'
  out: '{"m":"many 2","a":"many","b":2,"tags":["_groktypemismatch"]}'
  tags: [_groktypemismatch]
- name: empty captures are dropped
  settings: {match: {m: &empties 'a(?<e>x*)(?<n:int>\d*)(?<o>y)?(?<m>z)?'}}
  in: '{"m": "a"}'
  out: '{"m": "a"}'
- name: kept empty captures never become 0, and never erase a value
  settings: {match: {m: *empties}, keep_empty_captures: true, overwrite: m}
  in: '{"m":"a"}'
  out: '{"m":"a","e":"","n":null,"o":null}'
- name: fields that have a value
  settings: {match: {m: "(?<s>.)(?<list>.)(?<n>.)(?<null>.)(?<o>.)"}, overwrite: "[o]"}
  in: '{"m":"abcde","s":"x","list":[1],"n":5,"null":null,"o":{}}'
  out: '{"m":"abcde","s":["x","a"],"list":[1,"b"],"n":5,"null":"d","o":"e"}'
- name: below a target, overwrite takes the short or the full name
  settings: {match: {m: "(?<a>.)(?<b>.)(?<[c][d]>.)"}, target: t, overwrite: [a, "[t][b]"]}
  in: '{"m":"123","t":{"a":"x","b":"y"}}'
  out: '{"m":"123","t":{"a":"1","b":"2","c":{"d":"3"}}}'
- name: a capture that cannot be stored is a failure
  settings: {match: {m: "%{WORD:[m][w]}"}}
  in: '{"m":"a"}'
  out: '{"m":"a","tags":["_grokparsefailure"]}'
  tags: *failed
  reason: cannot set [m][w]
- name: an array's elements match one by one, and captures into it are not read again
  settings: {match: {m: "%{INT:m}"}}
  in: '{"m":["a1",null,"b",2.5]}'
  out: '{"m":["a1",null,"b",2.5,"1","2"]}'
- name: the first match ends the search
  settings: {match: &many {a: ["%{INT:i}", "%{WORD:w}", "^no$"], b: "%{WORD:x}"}}
  in: '{"a":"k 1","b":"z"}'
  out: '{"a":"k 1","b":"z","i":"1"}'
- name: without break_on_match all are tried, and any match is a success
  settings: {match: *many, break_on_match: false}
  in: '{"a":"k 1"}'
  out: '{"a":"k 1","i":"1","w":"k"}'
- name: unnamed patterns capture, but not their inner parts
  settings: {match: {m: "%{IP} %{INT:n}"}, named_captures_only: false}
  in: '{"m":"192.0.2.1 7"}'
  out: '{"m":"192.0.2.1 7","IP":"192.0.2.1","IPV4":"192.0.2.1","n":"7"}'
- name: files add and replace patterns, and one that is not used is not checked
  settings: {match: {m: "%{SALE} %{WORD:w}"}, patterns_dir: testdata/patterns}
  in: '{"m":"T042 tea x3 abcd"}'
  out: '{"m":"T042 tea x3 abcd","till":{"id":"T042"},"sale":{"item":"tea","count":3},"w":"abc"}'
- name: the glob chooses files, and definitions replace their patterns
  settings: {match: {m: "%{TILL_ID:t} %{WORD:w}"}, patterns_dir: testdata/patterns, patterns_files_glob: "*.grok", pattern_definitions: {TILL_ID: 'K\d'}}
  in: '{"m":"K1 abcd"}'
  out: '{"m":"K1 abcd","t":"K1","w":"abcd"}'
- name: every wrong pattern is named
  settings: {match: {a: ["%{NUMBR}", "(x"], b: []}}
  refused: ["did you mean NUMBER?", "( is not closed", b has no pattern]
- name: a missing folder
  settings: {match: {m: x}, patterns_dir: testdata/none}
  refused: ["patterns_dir: ", no such file]
- name: a broken glob
  settings: {match: {m: x}, patterns_files_glob: "[a"}
  refused: "patterns_files_glob: "
- name: under ECS the built-in patterns give its fields
  settings: {match: {m: "%{SYSLOGPROG}"}, ecs_compatibility: v8}
  in: '{"m":"sshd[812]"}'
  out: '{"m":"sshd[812]","process":{"name":"sshd","pid":812}}'
- name: a reference may define its pattern, and have slips
  settings: {match: {m: "%{PAIR:a=[a-z]{2}} %{PAIR:b } %{INT;c}"}}
  in: '{"m":"ab cd 7"}'
  out: '{"m":"ab cd 7","a":"ab","b":"cd"}'
- name: the last pattern can decide alone, and the others still capture
  settings: {match: {a: ["%{INT:i}", "^no$"]}, break_on_match: false, last_pattern_decides: true}
  in: '{"a":"k 1"}'
  out: '{"a":"k 1","i":"1","tags":["_grokparsefailure"]}'
  tags: *failed
