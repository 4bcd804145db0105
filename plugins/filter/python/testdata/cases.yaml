- name: Informatica's sample for JSON
  settings:
    format: json
    script: |
      import json
      temp=json.loads(inputData)
      temp["name"]="Mr "+temp["name"]
      outputData=json.dumps(temp)
  in: '{ "name":"John", "age":30, "city":"New York"}'
  out: '{"name": "Mr John", "age": 30, "city": "New York"}'
- name: Informatica's sample for binary
  settings:
    format: binary
    script: |
      temp = ''.join(str(chr(c)) for c in inputData)
      temp += " - this is edited again text"
      outputData = bytearray(temp, 'utf-8')
  in: Sample text
  out: Sample text - this is edited again text
- name: Informatica's sample for XML
  settings:
    format: xml
    script: |
      import xml.etree.ElementTree as ET
      myroot = ET.fromstring(inputData)
      for x in myroot:
          if x.tag=="body":
              x.tag="Msg"
      xmlstr = ET.tostring(myroot)
      outputData=xmlstr.decode('utf-8')
  in: <note><to>You</to><from>Me</from><heading>Message</heading><body>Happy Coding</body></note>
  out: <note><to>You</to><from>Me</from><heading>Message</heading><Msg>Happy Coding</Msg></note>
- name: the common options see the new payload, the script sees the container's variables, and ${…} stays
  settings:
    script: |
      import os, time
      outputData = '{"site":"%s","zone":"%s","é":"${site}"}' % (os.environ["VAR_site"], time.tzname[0])
    add_field: {again: "%{site}"}
  variables: {VAR_site: Tromsø, TZ: Asia/Seoul}
  in: text
  out: '{"site":"Tromsø","zone":"UTC","é":"${site}","again":"Tromsø"}'
- name: binary takes any bytes
  settings: {format: binary, script: "outputData = bytes(inputData).hex()"}
  in: !!binary AAr/
  out: 000aff
- name: an empty result drops
  settings: {script: outputData = ""}
  in: text
  out: []
- name: json refuses what is not
  settings: {format: json, script: "outputData = str({'a': 1})"}
  in: '{}'
  out: '{"tags":["_pythonfailure"]}'
  tags: &failed [_pythonfailure, _failure]
  reason: outputData is not JSON
- name: xml refuses what is not
  settings: {format: xml, script: "outputData = '<a><b></a>'"}
  in: <a/>
  out: <a/>
  tags: *failed
  reason: outputData is not XML
- {name: a second root is no XML, settings: {format: xml, script: "outputData = inputData * 2"}, in: <a/>, out: <a/>, tags: *failed, reason: second root}
- name: a DOCTYPE's own entity is XML
  settings: {format: xml, script: "outputData = inputData.replace('?', '&e;')"}
  in: <!DOCTYPE a [<!ENTITY e "x">]><a>?</a>
  out: <!DOCTYPE a [<!ENTITY e "x">]><a>&e;</a>
- name: a syntax error names its line
  settings: {script: "a = 1\nif a\n  pass"}
  refused: "script: line 2: SyntaxError"
- name: so does a missing module
  settings: {script: "'About it.'\nimport json\nimport no_such_module"}
  refused: "script: line 3: ModuleNotFoundError"
- name: without the interpreter it names the image
  settings: {script: pass, interpreter: absent-python}
  refused: ["interpreter: absent-python is not available here", TARGET=python]
