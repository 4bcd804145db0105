# Adds degrees Celsius and an alarm to sensor readings, with JavaScript. A reading that is no number goes to a file of its own.
#
#   numastash run examples/javascript-enrichment/pipeline.yaml
apiVersion: numaflow.numaproj.io/v1alpha1
kind: Pipeline
metadata:
  name: javascript-enrichment
spec:
  vertices:
    - name: in
      scale: {min: 1, max: 1}
      source:
        udsource:
          container:
            image: numastash:latest
            args: [source, file]
            env:
              - {name: FILE_PATH, value: examples/javascript-enrichment/readings.jsonl}
              - {name: FILE_CODEC, value: json}
              - {name: STATE_URL, value: none}

    - name: enrich
      udf:
        container:
          image: numastash:latest
          args: [map, javascript]
          env:
            - {name: VAR_alarmAbove, value: "90"}
            - name: JAVASCRIPT_SCRIPT
              value: |
                dataList.filter(row => !row.sensor.startsWith("test-")).map(row => {
                  const celsius = Math.round((row.fahrenheit - 32) / 1.8 * 10) / 10;
                  return {...row, celsius, alarm: celsius > Number(alarmAbove)};
                });

    - name: enriched
      sink:
        udsink:
          container:
            image: numastash:latest
            args: [sink, file]
            env:
              - {name: FILE_PATH, value: out/readings.jsonl}

    - name: failed
      sink:
        udsink:
          container:
            image: numastash:latest
            args: [sink, file]
            env:
              - {name: FILE_PATH, value: out/failed.jsonl}

  edges:
    - {from: in, to: enrich}
    - from: enrich
      to: enriched
      conditions: {tags: {operator: not, values: [_failure]}}
    - from: enrich
      to: failed
      conditions: {tags: {values: [_failure]}}
