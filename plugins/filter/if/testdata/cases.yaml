- name: "DataFlow V1: a match is labelled and keeps its bytes"
  settings: {condition: '[logLevel] == "ERROR"'}
  in: '{ "logLevel": "ERROR" }'
  out: '{ "logLevel": "ERROR" }'
  tags: [then]
- name: "DataFlow V2: the rest is dropped"
  settings: {condition: 'logLevel == "ERROR"'}
  in: '{"logLevel":"INFO"}'
  out: []
- name: "DataFlow: a nested field, in all three spellings"
  settings: {condition: '[response][status] == 200 and response.status == 200 and response["status"] == 200', then: ok}
  in: '{"response":{"status":200}}'
  out: '{"response":{"status":200}}'
  tags: [ok]
- name: else keeps the rest
  settings: {condition: response.status == 200, else: other}
  in: '{"response":{"status":404}}'
  out: '{"response":{"status":404}}'
  tags: [other]
- name: a condition without an answer drops nothing
  settings: {condition: n > 1}
  in: '{"n":"many"}'
  out: '{"n":"many","tags":["_iffailure"]}'
  tags: [_iffailure, _failure]
  reason: cannot order n ("many") against 1
- name: wrong settings are named together
  settings: {condition: a = 1, then: ""}
  refused: ["condition: column 3", "then: must not be empty"]
- {name: the condition is required, refused: "condition: is required"}
