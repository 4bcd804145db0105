pipeline.yaml:
  # Files as people save them.
  - {edit: []}
  - {edit: ["\n", "\r\n", "apiVersion", "\uFEFFapiVersion"]}
  - {edit: ["apiVersion", "---\n# a comment\n---\nkind: Service\n---\napiVersion"]}
  - {edit: ["{from: in, to: work}", "&edge {from: in, to: work}", "{from: work, to: out}", "{<<: *edge, from: work, to: out}"]}
  - {edit: ["    - name: in", "\t- name: in"], want: ["p:6: not YAML: found character that cannot start any token (indent with spaces"]}
  - {edit: ["kind: Pipeline", "kind: pipeline"], want: ['p:1: unknown kind "pipeline"; did you mean Pipeline?']}
  - {edit: ["kind: Pipeline", "kind: Service"], want: ["p: there is no Pipeline or MonoVertex here"]}
  - {edit: ["v1alpha1", "v1"], want: ["needs apiVersion: numaflow.numaproj.io/v1alpha1"]}

  # The schema.
  - {edit: ["to: out}", "to: out, conditons: {}}"], want: ['p:19: unknown key "conditons"; did you mean conditions?']}
  - {edit: ["to: out}", "to: out, to: out}"], want: ["to is given twice"]}
  - {edit: ["value: message", "value: 5"], want: ["p:14: vertex work: value must be a text: put it in quotes"]}
  - {edit: ["value: message", "value: yes"], want: ["value must be a text"]}
  - {edit: ["generator: {}", "generator: {rpu: '5', duration: 5}"], want: ["rpu must be a whole number", "duration must be a duration"]}
  - {edit: ["to: out}", "to: out, onFull: drop}"], want: ["onFull must be one of retryUntilSuccess, discardLatest"]}
  - {edit: ["- name: in\n", "- name: in\n      volumes: []\n      nodeSelector: {a: b}\n"]}

  # Our reducers.
  - {edit: ["[map, parse]", "[reduce, fold]", "{name: PARSE_FIELD, value: message}", "{name: FOLD_ID, value: f}", "udf:", "udf:\n        groupBy: {window: {fixed: {length: 1m}}, storage: {emptyDir: {}}}"]}
  - {edit: ["[map, parse]", "[reduce, fold]", "{name: PARSE_FIELD, value: message}", "{name: FOLD_ID, value: f}", "udf:", "udf:\n        groupBy: {window: {fixed: {length: 1m}}, storage: {emptyDir: {}}}", "to: out}", "to: out, conditions: {tags: {values: [a]}}}"], want: ["events that fail (_reducefailure, _oversize) would match no edge", "the tag a, which nothing gives here"]}
  - {edit: ["[map, parse]", "[reduce, fold]", "{name: PARSE_FIELD, value: message}", "{name: FOLD_ID, value: f}", "udf:", "udf:\n        groupBy: {window: {fixed: {length: 1m}}, storage: {emptyDir: {}}}", "  edges:", "  watermark: {disabled: true}\n  edges:"], want: ["no window would ever close"]}
  - {edit: ["[map, parse]", "[reduce, fold]", "{name: PARSE_FIELD, value: message}", "{name: FOLD_ID, value: f}", "udf:", "udf:\n        groupBy: {window: {accumulator: {timeout: 1m}}, storage: {emptyDir: {}}}"], want: ["not an accumulator"]}
  - {edit: ["[map, parse]", "[reduce, fold]", "{name: PARSE_FIELD, value: message}", "{name: FOLD_ID, value: f}", "udf:", "udf:\n        groupBy: {window: {sliding: {length: 1m, slide: 2m}}, storage: {emptyDir: {}}}"], want: ["would leave events in no window"]}
  - {edit: ["[map, parse]", "[reduce, fold]", "{name: PARSE_FIELD, value: message}", "{name: FOLD_ID, value: f}", "udf:", "udf:\n        groupBy: {window: {sliding: {length: 24h, slide: 1ms}}, storage: {emptyDir: {}}}"], want: ["more than 100000 windows"]}
  - {edit: ["[map, parse]", "[reduce, fold]", "{name: PARSE_FIELD, value: message}", "{name: FOLD_ID, value: f}", "udf:", "udf:\n        groupBy: {window: {session: {timeout: 500us}}, storage: {emptyDir: {}}}"], want: ["whole milliseconds"]}
  - {edit: ["[map, parse]", "[reduce, fold]"], want: ["the reducer fold needs a groupBy"]}
  - {edit: ["udf:", "udf:\n        groupBy: {window: {fixed: {length: 1m}}, storage: {emptyDir: {}}}"], want: ["groupBy needs a reducer, but args name the filter parse"]}

  # Numaflow's rules.
  - {edit: ["name: demo", "name: Demo_1"], want: ['"Demo_1" is not a valid name']}
  - {edit: ["name: demo", "name: d23456789012345678901234567890123456789012345678901"], want: ["vertex work: the name is too long", "vertex out: the name is too long"]}
  - {edit: ["  edges:", "    - {name: out, sink: {log: {}}}\n  edges:"], want: ["p:17: vertex out: another vertex has this name"]}
  - {edit: ["sink: {log: {}}", "{}: 1"], want: ["has no sink", "exactly one of source, udf and sink", "no edge leads on", "unknown key"]}
  - {edit: ["log: {}", "log: "], want: ["a sink needs exactly one kind"]}
  - {edit: ["generator: {}", "generator: {}, http: {}"], want: ["a source needs exactly one kind"]}
  - {edit: ["to: out", "to: otu"], want: ['the vertex "otu", which does not exist']}
  - {edit: ["to: out}", "to: out}\n    - {from: work, to: out}"], want: ["p:20: there is already an edge from work to out"]}
  - {edit: ["to: out}", "to: out}\n    - {from: out, to: in}"], want: ["an edge leads into this source", "an edge leaves this sink"]}
  - {edit: ["to: out}", "to: out}\n    - {from: work, to: work, conditions: {tags: {values: [again]}}}"]}
  - {edit: ["to: out}", "to: out, conditions: {tags: {operator: not, values: []}}}"], want: ["conditions need at least one tag"]}
  - edit: ["  edges:", "    - {name: a, source: {http: {}}}\n    - {name: b, sink: {log: {}}}\n  edges:\n    - {from: a, to: b}"]
    want: ["vertex a: no path joins this vertex to in", "vertex b: no path joins"]
  - {edit: ["image: ours", "image: ''"], want: ["a container with an image is needed"]}
  - {edit: ["- name: in\n", "- name: in\n      scale: {min: 3, max: 2}\n      partitions: 2\n      sidecars: [{name: numa}]\n"], want: ["cannot have sidecars", "one partition", "scale.min is greater", 'the container name "numa"']}
  - {edit: ["- name: out\n", "- name: out\n      ordered: {enabled: true}\n      scale: {min: 1}\n"], want: ["an ordered map or sink cannot set scale.min"]}
  - {edit: ["- name: out\n", "- name: out\n      updateStrategy: {rollingUpdate: {maxUnavailable: half}}\n"], want: ["maxUnavailable must be"]}
  - edit: ["- name: in\n", "- name: in\n      scale: {cron: {timezone: Mars, schedules: [{start: '0 0 8 * * 1', end: '0 0 9 * * 2', min: 2, max: 1}]}}\n"]
    want: ["unknown time zone", "min ≤ max", "differ only in the time of day"]
  - edit: ["log: {}", "log: {}, retryStrategy: {onFailure: fallback, backoff: {steps: 0, factor: 0.5, interval: 2s, cap: 1s, jitter: 1}}"]
    want: ["needs a fallback sink", "steps must not be 0", "factor must be at least 1", "cap must be at least", "jitter must be"]
  - {edit: ["log: {}", "sqs: {awsRegion: r, queueName: q, queueOwnerAWSAccountID: '1', assumeRole: {roleArn: x}}"], want: ["12 digits", "roleArn must look like"]}
  - {edit: ["log: {}", "serve: {}"], want: ["ServingPipeline"]}
  - {edit: ["spec:", "spec:\n  watermark: {idleSource: {threshold: 1s, incrementBy: 2s}}"], want: ["incrementBy ≤ threshold"]}
  - {edit: ["spec:", "spec:\n  sideInputs: [{name: a}]", "- name: out\n", "- name: out\n      sideInputs: [a, a, b]\n"], want: ["needs a container", "needs trigger.schedule", "named twice", 'no side input "b"']}
  - edit: ["[map, parse]", "[]", "udf:", "udf:\n        groupBy: {window: {fixed: {}}}", "to: out}", "to: out}\n    - {from: work, to: work}"]
    want: ["a reduce cannot lie on or after a cycle", "a fixed window needs a length", "exactly one storage", "note p:12"]
  - {edit: ["kind: Pipeline", "kind: InterStepBufferService"], want: ["needs jetstream.version"]}

  # Our nodes.
  - {edit: ["[map, parse]", "[serve]"], want: ["note p:11: vertex work: the image ours is someone else's"]}
  - {edit: ["[map, parse]", "[map, prase]"], want: ["did you mean parse?"]}
  - {edit: ["[map, parse]", "[transform, parse]"], want: ["args must be [map, <filter>]"]}
  - {edit: ["args: [map, parse]", "command: [/numastash, map, parse]"]}
  - {edit: ["PARSE_FIELD, value: message}", "PARSE_FEILD, value: message}\n            - {name: PARSE_DEPTH, value: deep}"], want: ["p:11: vertex work: PARSE_FIELD: is required", "p:14: vertex work: PARSE_FEILD: unknown option; the nearest is PARSE_FIELD", "p:15: vertex work: PARSE_DEPTH: "]}
  - {edit: ["value: message", "valueFrom: {secretKeyRef: {name: s, key: k}}"], want: ["note p:14: vertex work: PARSE_FIELD comes from the key k of the Secret s"]}
  - {edit: ["env:\n            - {name: PARSE_FIELD, value: message}", "envFrom: [{secretRef: {name: s}}]"], want: ["note p:11: vertex work: PARSE_FIELD: is required (What to parse); it may come from the Secret s"]}
  - {edit: ["log: {}", "udsink: {container: {image: i, args: [sink, store], env: [{name: STORE_ON_REJECT, value: fallback}]}}"], want: ["STORE_ON_REJECT=fallback needs a fallback sink"]}
  - {edit: ["log: {}", "udsink: {container: {image: i, args: [sink, store]}}, onSuccess: {log: {}}"], want: ["nothing would reach the onSuccess sink: set STORE_ON_SUCCESS=forward"]}
  - {edit: ["log: {}", "log: {}, fallback: {udsink: {container: {image: i, args: [sink, store], env: [{name: STORE_ON_REJECT, value: fallback}]}}}"], want: ["vertex out.fallback: STORE_ON_REJECT: "]}

  # No failure is lost.
  - {edit: ["to: out}", "to: out, conditions: {tags: {values: [ok]}}}"], want: ["p:11: vertex work: events that fail (_parsefailure, _oversize) would match no edge"]}
  - {edit: ["to: out}", "to: out, conditions: {tags: {values: [ok, _parsefailure]}}}"], want: ["events that fail (_oversize) would match no edge"]}
  - {edit: ["to: out}", "to: out, conditions: {tags: {operator: not, values: [_failure]}}}"], want: ["would match no edge"]}
  - {edit: ["to: out}", "to: out, conditions: {tags: {operator: and, values: [ok, _failure]}}}"], want: ["would match no edge"]}
  - {edit: ["to: out}", "to: out, conditions: {tags: {values: [ok, _failure]}}}"]}
  - {edit: ["to: out}", "to: out, conditions: {tags: {operator: not, values: [noise]}}}"]}
  - {edit: ["to: out}", "to: out, conditions: {tags: {values: [ok]}}}", "env:", "env:\n            - {name: PARSE_ON_FAILURE, value: drop}"]}
  - {edit: ["to: work}", "to: work, conditions: {tags: {values: [web]}}}"], want: ["vertex in: every message would be discarded", "the tag web, which nothing gives here"]}
  - {edit: ["to: out}", "to: out, conditions: {tags: {values: [done]}}}\n    - {from: work, to: work, conditions: {tags: {operator: not, values: [done]}}}"], want: ["would match no edge that leads on"]}

  # A Secret's value stays out of errors, however it gets into a setting.
  - edit: ["env:", "env:\n            - {name: T, valueFrom: {secretKeyRef: {name: s, key: k}}}\n            - {name: PARSE_DEPTH, value: $(T)}", "apiVersion", "{kind: Secret, metadata: {name: s}, stringData: {k: hunter2}}\n---\napiVersion"]
    want: ['PARSE_DEPTH: "${T}" is not']

  # State.
  - {edit: ["generator: {}", "udsource: {container: {image: i, args: [source, resume]}}"], want: ["warning p:7: vertex in: in a pod this would not start: STATE_URL: "]}
  - edit: ["generator: {}", "udsource: {container: {image: i, args: [source, resume], env: [{name: RESUME_SHARDS, value: '2'}, {name: STATE_URL, value: /var}]}}"]
    want: ["2 shards need scale.min and scale.max", "STATE_URL: must be file:///"]
  - edit: ["source: {generator: {}}", "scale: {min: 2, max: 2}\n      source: {udsource: {container: {image: i, args: [source, resume], env: [{name: RESUME_SHARDS, value: '2'}, {name: STATE_URL, value: none}]}}}"]
  - edit: ["log: {}", "udsink: {container: {image: i, args: [sink, store], env: [{name: STATE_URL, value: 's3://bucket/x'}]}}"]
    want: ["needs scale.min of at least 1"]
  - edit: ["sink: {log: {}}", "scale: {min: 1}\n      volumes: [{name: v, emptyDir: {}}]\n      sink: {udsink: {container: {image: i, args: [sink, store], volumeMounts: [{name: v, mountPath: /state}], env: [{name: STATE_URL, value: 'file:///state/x'}]}}}"]
    want: ["needs scale.max: 1", "needs a persistent volume"]
  - edit: ["sink: {log: {}}", "scale: {min: 1, max: 1}\n      volumes: [{name: v, persistentVolumeClaim: {claimName: c}}]\n      sink: {udsink: {container: {image: i, args: [sink, store], volumeMounts: [{name: v, mountPath: /state/}], env: [{name: STATE_URL, value: 'file:///state/x'}]}}}"]
  - edit: ["generator: {}", "udsource: {container: {image: i, args: [source, resume], env: [{name: RESUME_MODE, value: batch}, {name: STATE_URL, value: none}]}}"]
    want: ["undeployable p:7: vertex in: with STATE_URL=none this source needs scale.min of at least 1"]
  - edit: ["generator: {}", "udsource: {container: {image: i, args: [source, resume], env: [{name: RESUME_MODE, value: batch}, {name: STATE_URL, value: None}]}}"]
    want: ["needs scale.min of at least 1"]
  - edit: ["source: {generator: {}}", "scale: {min: 1}\n      source: {udsource: {container: {image: i, args: [source, resume], env: [{name: RESUME_MODE, value: batch}, {name: STATE_URL, value: none}]}}}"]
  - edit: ["generator: {}", "udsource: {container: {image: i, args: [source, resume], env: [{name: STATE_URL, value: none}]}}"]

  # A watermark that may never start.
  - edit: ["[map, parse]", "[reduce, fold]", "{name: PARSE_FIELD, value: message}", "{name: FOLD_ID, value: f}", "udf:", "udf:\n        groupBy: {window: {fixed: {length: 1m}}, storage: {emptyDir: {}}}",
      "generator: {}", "udsource: {container: {image: i, args: [source, broker]}}", "  edges:", "  watermark: {idleSource: {threshold: 1m, incrementBy: 1m}}\n  edges:"]
    want: ["warning p:18: vertex work: while one source, shard or partition has never had an event, no window closes: set idleSource.initSourceDelay"]
  - edit: ["[map, parse]", "[reduce, fold]", "{name: PARSE_FIELD, value: message}", "{name: FOLD_ID, value: f}", "udf:", "udf:\n        groupBy: {window: {fixed: {length: 1m}}, storage: {emptyDir: {}}}",
      "source: {generator: {}}", "scale: {min: 2, max: 2}\n      source: {udsource: {container: {image: i, args: [source, resume], env: [{name: RESUME_SHARDS, value: '2'}, {name: STATE_URL, value: none}]}}}",
      "  edges:", "  watermark: {idleSource: {threshold: 1m, incrementBy: 1m}}\n  edges:"]
    want: ["set idleSource.initSourceDelay"]
  - edit: ["[map, parse]", "[reduce, fold]", "{name: PARSE_FIELD, value: message}", "{name: FOLD_ID, value: f}", "udf:", "udf:\n        groupBy: {window: {fixed: {length: 1m}}, storage: {emptyDir: {}}}",
      "generator: {}", "udsource: {container: {image: i, args: [source, broker]}}", "  edges:", "  watermark: {idleSource: {threshold: 1m, incrementBy: 1m, initSourceDelay: 5m}}\n  edges:"]

  # Pods.
  - {edit: ["image: ours", "image: ours\n          resources: {limits: {memory: 512}}"], want: ["512 is less than a mebibyte"]}
  - edit: ["image: ours", "image: ours\n          volumeMounts: [{name: v, mountPath: /a}, {name: v, mountPath: /a}]", "- name: work\n", "- name: work\n      volumes: [{name: v}, {name: v}]\n"]
    want: ['two volumes have the name "v"', "another volume is mounted at /a already"]
  - edit: ["sink: {log: {}}", "scale: {min: 1, max: 1}\n      volumes: [{name: v, persistentVolumeClaim: {claimName: c}}]\n      sink: {udsink: {container: {image: i, args: [sink, store], volumeMounts: [{name: v, mountPath: /state, readOnly: true}], env: [{name: STATE_URL, value: 'file:///state'}]}}}"]
    want: ["needs a persistent volume mounted for writing"]
  - {edit: ["image: ours", "image: ours\n          resources: {requests: {cpu: 100m, memory: 0.5Gi, example.com/gpu: 1}, limits: {cpu: 0.1, memory: 6e8, hugepages-2Mi: 1G}}"]}
  - {edit: ["image: ours", "image: ours\n          resources: {limits: {memory: 512MB}}"], want: ['undeployable p:12: vertex work: memory: "512MB" is not an amount such as 512Mi']}
  - {edit: ["image: ours", "image: ours\n          resources: {limits: {memory: 1e3Mi}}"], want: ['"1e3Mi" is not an amount']}
  - {edit: ["image: ours", "image: ours\n          resources: {limits: {memory: 512m}}"], want: ["thousandths of a byte"]}
  - {edit: ["image: ours", "image: ours\n          resources: {requests: {memory: 1Gi}, limits: {memory: 1G}}"], want: ["the request of 1Gi for memory is above its limit of 1G"]}
  - {edit: ["image: ours", "image: ours\n          resources: {limits: {memroy: 1Gi}}"], want: ['there is no resource "memroy"; did you mean memory?']}
  - {edit: ["image: ours", "image: ours\n          resources: {limit: {memory: 1Gi}}"], want: ['unknown key "limit"; did you mean limits?']}
  - {edit: ["- name: out\n", "- name: out\n      containerTemplate: {resources: {requests: {cpu: 2}, limits: {cpu: 1500m}}}\n"], want: ["vertex out: the request of 2 for cpu is above"]}
  - {edit: ["  edges:", "  templates: {vertex: {initContainerTemplate: {resources: {limits: {cpu: one}}}}}\n  edges:"], want: ['cpu: "one" is not an amount']}
  - edit: ["image: ours", "image: ours\n          volumeMounts: [{name: stat, mountPath: /state}]", "- name: work\n", "- name: work\n      volumes: [{name: state, emptyDir: {}}]\n"]
    want: ['the mount at /state names the volume "stat", which is not among the pod''s volumes; did you mean state?']
  - edit: ["env:", "env:\n            - {name: NUMASTASH_METRICS_ADDR, value: ':9090'}", "log: {}", "udsink: {container: {image: i, args: [sink, store], env: [{name: NUMASTASH_METRICS_ADDR, value: ':9090'}, {name: STATE_URL, value: none}]}}"]
  - {edit: ["env:", "env:\n            - {name: NUMASTASH_METRICS_ADDR, value: ':2469'}"], want: ["Numaflow's container listens at port 2469 already"]}

mono.yaml:
  - {edit: []}
  - {edit: ["  sink: {log: {}}\n", ""], want: ["the MonoVertex has no sink"]}
  - {edit: ["spec:", "spec:\n  limits: {readTimeout: 10ms}\n  bypass: {fallback: {tags: {values: [a]}}}"], want: ["bypass.fallback needs a fallback sink"]}
  - {edit: ["spec:", "spec:\n  limits: {readTimeout: 10ms}\n  bypass: {sink: {tags: {values: [ok]}}}"], want: ["vertex udf: events that fail (_parsefailure) would match no edge that leads on, and Numaflow would discard them: add a bypass"]}
  - {edit: ["spec:", "spec:\n  limits: {readTimeout: 10ms}\n  bypass: {sink: {tags: {values: [ok, _parsefailure]}}}"]}
  - {edit: ["spec:", "spec:\n  edges: []"], want: ['unknown key "edges"']}
  - {edit: ["spec:", "spec:\n  bypass: {sink: {tags: {values: [_failure]}}}"], want: ["warning p:5: each batch of which only a part is bypassed holds up the source for 1s: set limits.readTimeout to 10ms"]}
  - {edit: ["spec:", "spec:\n  initContainerTemplate: {}"], want: ["a MonoVertex has no init container"]}
  - edit: ["env: [", "env: [{name: NUMASTASH_METRICS_ADDR, value: ':9090'}, ", "log: {}", "udsink: {container: {image: i, args: [sink, store], env: [{name: NUMASTASH_METRICS_ADDR, value: '0.0.0.0:9090'}, {name: STATE_URL, value: none}]}}"]
    want: ["undeployable p:7: vertex sink: NUMASTASH_METRICS_ADDR: udf listens at port 9090 already"]
