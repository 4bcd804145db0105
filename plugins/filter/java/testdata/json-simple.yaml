- name: Informatica's sample for JSON
  settings:
    format: json
    opts: -XX:TieredStopAtLevel=1 # it starts sooner
    classpath: /usr/share/java/json-simple.jar
    imports: |
      import org.json.simple.JSONObject;
      import org.json.simple.parser.JSONParser;
      import org.json.simple.parser.ParseException;
    script: |
      JSONParser parser = new JSONParser();
      try {
      JSONObject object = (JSONObject) parser.parse(inputData);
      object.put("age", 23);
      outputData = object.toJSONString();
      } catch (ParseException e) {
      throw new RuntimeException();
      }
  in: '{"name":"test"}'
  out: '{"name":"test","age":23}'
