# Fields
- name: what is only read keeps its bytes
  settings: {code: 'event.to_hash; event.get("a"); event.get("@metadata")'}
  in: '{"a": [1.10, 1e400, -0, 1E2, 12345678901234567890123], "b": ["\u00e9", "\ud800 \u0000"], "t": "2026-01-02T03:04:05.000000Z"}'
  out: '{"a": [1.10, 1e400, -0, 1E2, 12345678901234567890123], "b": ["\u00e9", "\ud800 \u0000"], "t": "2026-01-02T03:04:05.000000Z"}'
- name: the neighbours of a change keep their order and digits
  settings: {code: 'event.set("[a][y]", 2); event.set("n", event.get("n").to_i); event.set("new", 1.0)'}
  in: '{"z":1.50,"a":{"x":0.12345678901234567890,"y":1,"z":[1.0e0]},"n":1.0}'
  out: '{"z":1.50,"a":{"x":0.12345678901234567890,"y":2,"z":[1.0e0]},"n":1,"new":1.0}'
- name: references
  settings: {code: 'event.set("r", ["[a][-1]", "[[a][0]][k]", "[a][9]", "[a][x]", "[s][x]", "x.y", "é", "q\"\n", "k"].map { event.get(_1) })'}
  in: '{"a":[{"k":1},2],"s":"x","x.y":3,"é":4,"q\"\n":5}'
  out: '{"a":[{"k":1},2],"s":"x","x.y":3,"é":4,"q\"\n":5,"r":[2,1,null,null,null,3,4,5,null]}'
- name: set makes the way
  settings: {code: 'event.set("[a][b][c]", 1); event.set("[n][x]", nil); event.set("[l][2]", :z)'}
  in: '{"n":null,"l":[]}'
  out: '{"n":{"x":null},"l":[null,null,"z"],"a":{"b":{"c":1}}}'
- name: remove and include?
  settings: {code: 'event.set("r", [event.remove("a"), event.remove("[l][0]"), event.remove("no"), *%w[a n [l][1] @timestamp @metadata].map { event.include?(_1) }, event.to_hash.keys])'}
  in: '{"a":1,"n":null,"l":[1,2]}'
  out: '{"n":null,"l":[2],"r":[1,1,null,false,true,false,true,true,["n","l"]]}'
- name: a hash is a copy, and a string is not
  settings: {code: 'event.get("h")["x"] = 1; event.get("s").upcase!; list = [1]; event.set("l", list); list << 2'}
  in: '{"h":{},"s":"a"}'
  out: '{"h":{},"s":"A","l":[1]}'
- name: fields change while to_hash is walked
  settings: {code: 'event.to_hash.each { |k, v| event.remove(k); event.set(k.downcase, v) }'}
  in: '{"A":1,"b":2}'
  out: '{"a":1,"b":2}'
- name: Ruby's values
  settings: {code: 'event.set("v", {a: BigDecimal("1.25"), 1 => 2**70, t: Time.at(1), n: 0.0 / 0, b: "é".b, l: "é".encode("ISO-8859-1")})'}
  in: '{}'
  out: '{"v":{"a":1.25,"1":1180591620717411303424,"t":"1970-01-01T00:00:01.000Z","n":"NaN","b":"é","l":"é"}}'
- name: bytes that are not UTF-8
  settings: {code: 'event.set("b", Base64.decode64("Yf8="))'}
  in: '{}'
  out: '{"b":"a\\xFF","tags":["_charsetfailure"]}'
  tags: [_charsetfailure, _failure]
- {name: text stays text, settings: {code: 'event.get("message")'}, in: plain, out: plain}
- {name: text becomes an event, settings: {code: 'event.set("n", event.get("message").size)'}, in: plain, out: '{"message":"plain","n":5}'}
- name: metadata
  settings: {code: 'event.set("[@metadata][a][b]", 1); event.remove("[@metadata][gone]"); event.set("all", event.to_hash_with_metadata)'}
  in: '{"@metadata":{"own":1,"gone":2}}'
  out: '{"@metadata":{"own":1},"all":{"@metadata":{"own":1,"a":{"b":1}}}}'
  metadata: '{"a":{"b":1}}'
- name: tags are Numaflow's too
  settings: {code: 'event.tag("b"); event.tag("b"); event.set("tags", event.get("tags") + ["c"])'}
  in: '{"tags":["a"]}'
  out: '{"tags":["a","b","c"]}'
  tags: [b, c]
- name: sprintf
  settings: {code: 'event.set("s", event.sprintf(''%{a} %{[h]} %{no} %{+YYYY.MM.dd} %{+%s} #{x} %{@timestamp}''))'}
  in: '{"a":[1,["x"]],"h":{"k":1}}'
  out: '{"a":[1,["x"]],"h":{"k":1},"s":"1,x {\"k\":1} %{no} 2026.03.04 1772600767 #{x} 2026-03-04T05:06:07.000Z"}'
- name: sprintf with a pattern of java.time
  settings: {code: 'event.set("s", event.sprintf("%{{yyyy}}/%{{MM-dd HH:mm}} %{a}"))'}
  in: '{"a":1}'
  out: '{"a":1,"s":"2026/03-04 05:06 1"}'
- name: JSON
  settings: {code: 'event.set("j", [event.to_json, LogStash::Json.load("{\"b\":1}"), LogStash::Json.dump([1]), (LogStash::Json.load("{") rescue $!.class.name)])'}
  in: '{"a":1}'
  out: '{"a":1,"j":["{\"a\":1}",{"b":1},"[1]","LogStash::Json::ParserError"]}'

# Times
- name: the event time stands in for @timestamp
  settings: {code: 't = event.get("@timestamp"); event.set("t", [t.to_i, t.time.hour, t + 1.5, t < LogStash::Timestamp.now])'}
  in: '{}'
  out: '{"t":[1772600767,5,"2026-03-04T05:06:08.500Z",true]}'
- name: a written time is a time and a text
  settings: {code: 'a, b = event.get("a"), event.get("b"); event.set("r", [b.to_f - a.to_f, b - a, a.split("T")[0], Time.parse(a).sec, a + "!"])'}
  in: '{"a":"2026-01-02T03:04:05.000Z","b":"2026-01-02T03:04:06.250Z"}'
  out: '{"a":"2026-01-02T03:04:05.000Z","b":"2026-01-02T03:04:06.250Z","r":[1.25,1.25,"2026-01-02",5,"2026-01-02T03:04:05.000Z!"]}'
- name: timestamps are read and made
  settings: {code: 'event.set("was", event.timestamp); event.timestamp = LogStash::Timestamp.at(1, 500); event.set("day", LogStash::Timestamp.new("2026-01-02"))'}
  in: '{"@timestamp":"2026-01-02T03:04:05+01:00"}'
  out: '{"@timestamp":"1970-01-01T00:00:01.000500Z","was":"2026-01-02T02:04:05.000Z","day":"2026-01-02T00:00:00.000Z"}'
- name: a time from to_hash can be set again
  settings: {code: 'event.to_hash.each { |name, value| event.set(name, value) }'}
  in: '{"@timestamp":"2026-01-02T03:04:05Z"}'
  out: '{"@timestamp":"2026-01-02T03:04:05.000Z"}'

# Events
- {name: cancel, settings: {code: event.cancel}, in: '{}', out: []}
- {name: uncancel, settings: {code: 'event.cancel; event.uncancel if event.cancelled?'}, in: '{}', out: '{}'}
- name: the common options are for the event itself
  settings: {code: 'copy = event.clone; event.set("a", 1); copy.get("s") << "!"; new_event_block.call(copy)', add_field: {own: x}}
  in: '{"n":1.10,"s":"x"}'
  out: ['{"n":1.10,"s":"x","a":1,"own":"x"}', '{"n":1.10,"s":"x!"}']
- name: a new event takes the place of a cancelled one
  settings: {code: 'new_event_block.call(LogStash::Event.new("b" => 1, "@timestamp" => event.timestamp, "@metadata" => {m: 1})); event.cancel', remove_field: b}
  in: '{"a":1}'
  out: '{"b":1,"@timestamp":"2026-03-04T05:06:07.000Z","@version":"1"}'
  metadata: '{"m":1}'
- name: append
  settings: {code: 'event.append(LogStash::Event.new("a" => 2, "l" => [2, 3], "h" => {"y" => 1}, "s" => "x"))'}
  in: '{"a":1,"l":[1,2],"h":{"x":1},"s":"x"}'
  out: '{"a":[1,2],"l":[1,2,3],"h":{"x":1,"y":1},"s":"x","@version":"1"}'
- name: overwrite
  settings: {code: 'event.overwrite(LogStash::Event.from_json(event.get("j"))[0])'}
  in: '{"j":"{\"@timestamp\":\"2026-01-02T00:00:00Z\"}"}'
  out: '{"@timestamp":"2026-01-02T00:00:00.000Z","@version":"1"}'

# Ruby
- name: methods, constants, variables and libraries
  settings:
    init: |
      require 'logstash/json'
      NET = IPAddr.new('10.0.0.0/8')
      @@label = 'inside'
      def inside?(ip) = NET.include?(ip)
    code: |
      puts 'O' * 9
      logger.info('seen', a: 1); @logger.debug('no')
      def twice(x) = x * 2
      event.set('r', [@@label, twice(2), CSV.parse_line('a,"b"'), Digest::MD5.hexdigest('')[0, 4], Set[1].to_a, Date.new(2026).wday, Socket::AF_INET]) if inside?(event.get('ip'))
      return if event.get('r')
      raise 'not reached'
  in: '{"ip":"10.0.0.1"}'
  out: '{"ip":"10.0.0.1","r":["inside",4,["a","b"],"d41d",[1],4,2]}'
- name: a packed IPv6 address is cut as in JRuby, and still is one
  settings: {code: 'packed = Socket.sockaddr_in(80, "::1"); event.set("r", [packed[4, 16].bytes.sum, packed[19].ord, Socket.unpack_sockaddr_in(packed)])'}
  in: '{}'
  out: '{"r":[1,1,[80,"::1"]]}'
- {name: next, settings: {code: 'next; raise # a comment', add_tag: t}, in: '{}', out: '{"tags":["t"]}', tags: [t]}
- name: an exception keeps the changes, the event and no further one
  settings: {code: "event.set('a', 1); event.cancel; new_event_block.call(event.clone)\nraise 'oops'", add_tag: t}
  in: '{}'
  out: '{"a":1,"tags":["_rubyexception"]}'
  tags: [_rubyexception, _failure]
  reason: 'line 2: RuntimeError: oops'
- name: the tags of an exception
  settings: {code: raise 'oops', tag_on_exception: bad, tag_with_exception_message: true}
  in: '{}'
  out: '{"tags":["bad: oops","bad"]}'
  tags: ['bad: oops', bad, _failure]

# Scripts
- {name: a script, settings: {path: testdata/tested.rb, script_params: {times: 2}}, in: '{}', out: ['{}', '{"copy":1}']}
- {name: a script drops, settings: {path: testdata/tested.rb, script_params: {times: 0}}, in: '{}', out: []}
- name: a script returns no array
  settings: {path: testdata/tested.rb, script_params: {times: 1}}
  in: '{"wrong":1}'
  out: '{"wrong":1,"tags":["_rubyexception"]}'
  tags: [_rubyexception, _failure]
  reason: must return an array of events
- {name: register fails, settings: {path: testdata/tested.rb}, refused: 'path: line 6: KeyError'}
- {name: a test fails, settings: {path: testdata/failing.rb}, refused: 'the test "it passes events" fails: one event'}
- {name: a syntax error, settings: {code: "1\n1 +* 2"}, refused: 'code: line 2: '}
- {name: a missing gem, settings: {init: require 'no_such_gem', code: '1'}, refused: ['init: line 1: LoadError', no_such_gem]}
- {name: Java, settings: {init: java_import 'java.util.Date', code: '1'}, refused: needs JRuby's Java classes}
- {name: no code, settings: {}, refused: must be set}
- {name: no file, settings: {path: no.rb}, refused: no.rb is not available here}
- {name: init for a script, settings: {path: testdata/tested.rb, init: '1'}, refused: is not for a script}
- {name: no Ruby, settings: {code: '1', interpreter: no-ruby}, refused: make image TARGET=ruby}
