- name: Informatica's sample for binary
  settings:
    format: binary
    imports: import java.io.*;
    script: |
      String temp = new String(inputData);
      outputData = (temp+"-text").getBytes();
  in: Sample
  out: Sample-text
- name: Informatica's sample for XML, without the spaces that its page puts inside tags
  settings:
    format: xml
    opts: &quick -XX:TieredStopAtLevel=1 # it starts sooner
    imports: |
      import java.io.*;
      import javax.xml.parsers.*;
      import javax.xml.transform.*;
      import javax.xml.transform.dom.DOMSource;
      import javax.xml.transform.stream.StreamResult;
      import org.w3c.dom.*;
    script: |
      try {
      DocumentBuilderFactory factory = DocumentBuilderFactory.newInstance();
      DocumentBuilder builder = null;
      builder = factory.newDocumentBuilder();
      StringBuilder xmlStringBuilder = new StringBuilder();
      xmlStringBuilder.append(inputData);
      ByteArrayInputStream input = new ByteArrayInputStream(xmlStringBuilder.toString().getBytes("UTF-8"));
      Document doc = builder.parse(input);
      Node entreprise = doc.getFirstChild();
      Node employee = doc.getElementsByTagName("employee").item(0);
      Element job = doc.createElement("job");
      job.appendChild(doc.createTextNode("Commercial"));
      employee.appendChild(job);
      DOMSource domSource = new DOMSource(doc);
      StringWriter writer = new StringWriter();
      StreamResult result = new StreamResult(writer);
      TransformerFactory tf = TransformerFactory.newInstance();
      Transformer transformer = tf.newTransformer();
      transformer.setOutputProperty(OutputKeys.OMIT_XML_DECLARATION, "yes");
      transformer.transform(domSource, result);
      outputData = writer.toString();
      } catch (Exception e) {}
  in: <entreprise><employee id="1"><name>Alex</name><age>25</age><address>San Francisco</address></employee></entreprise>
  out: <entreprise><employee id="1"><name>Alex</name><age>25</age><address>San Francisco</address><job>Commercial</job></employee></entreprise>
- name: a mistake names the script's own line
  settings:
    opts: *quick
    imports: "import java.io.*;\nimport java.net.*;"
    script: "// About it.\nimport java.util.*;\nvar list = new ArrayList<String>();\noutputData = lost;"
  refused: "script: line 4: cannot find symbol symbol: variable lost"
- name: or that of the imports
  settings: {opts: *quick, imports: "import java.io.*;\nimport no.such.Thing;", script: "outputData = inputData;"}
  refused: "line 2 of the imports: package no.such does not exist"
- name: an absent JAR file
  settings: {script: ";", classpath: "testdata/*:absent.jar"}
  refused: "classpath: absent.jar is not available here"
- name: without the interpreter it names the image
  settings: {script: ";", interpreter: absent-java}
  refused: ["interpreter: absent-java is not available here", TARGET=java]
- name: a JVM that cannot start says why
  settings: {script: ";", opts: --nonsense}
  refused: "Unrecognized option: --nonsense"
