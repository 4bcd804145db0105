- name: supOS's sample
  settings:
    script: |
      var arr = [];
      for (var i=0; i<dataList.length; i++) {
          dataList[i].id = dataList[i].id + 10;
          arr[i] = dataList[i];
          }
          arr;
  in: ['{"id":1,"big":9007199254740993}', '{"id":2,"price":1.10}']
  out: ['{"id":11,"big":9007199254740993}', '{"id":12,"price":1.10}']
- name: one row can go on twice, and text is a message
  settings: {script: "[dataList[1], dataList[1]]", add_field: {seen: "yes"}}
  in: ['{}', text]
  out: ['{"message":"text","seen":"yes"}', '{"message":"text","seen":"yes"}']
- name: it reads the container's variables
  settings: {script: "[{unit, rows: dataList.length}]"}
  variables: {VAR_unit: bar}
  in: ['{}', '{}']
  out: '{"unit":"bar","rows":2}'
- name: after a throw the whole window goes on
  settings: {script: "dataList.map(row => row.a.b)"}
  in: ['{"a":{"b":1}}', '{}']
  out: []
  failed: ['{"a":{"b":1},"tags":["_reducefailure"]}', '{"tags":["_reducefailure"]}']
  reason: TypeError
