# shellcheck shell=bash
# Exports TEST_KAFKA_BROKERS, a broker that tests share, and TEST_KAFKA_LIBS, the folder of Kafka's jars.
# With those a test starts Java's consumer, or a broker of its own to secure and to kill.

kafka_version=4.3.1
kafka_libs=$(dirname "$tools")/kafka-$kafka_version

install_kafka() {
  has java mvn || apt_install default-jdk-headless maven
  [ ! -d "$kafka_libs" ] || return 0
  local project=$kafka_libs.download
  mkdir -p "$project"
  cat >"$project/pom.xml" <<EOF
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>test</groupId><artifactId>kafka</artifactId><version>1</version>
  <dependencies>
    <dependency><groupId>org.apache.kafka</groupId><artifactId>kafka_2.13</artifactId><version>$kafka_version</version></dependency>
    <dependency><groupId>org.apache.kafka</groupId><artifactId>kafka-tools</artifactId><version>$kafka_version</version></dependency>
    <dependency><groupId>org.slf4j</groupId><artifactId>slf4j-simple</artifactId><version>1.7.36</version></dependency>
  </dependencies>
</project>
EOF
  mvn -q -B -f "$project/pom.xml" org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies -DoutputDirectory=libs
  mv "$project/libs" "$kafka_libs"
  rm -r "$project"
}

start_kafka() {
  export TEST_KAFKA_LIBS=${TEST_KAFKA_LIBS:-$kafka_libs}
  [ -d "$TEST_KAFKA_LIBS" ] || fail "Kafka is not installed: .ci/services --install does that"
  [ -z "${TEST_KAFKA_BROKERS:-}" ] || return 0
  local java controller
  java=("$(locate java)" -Xmx384m -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -cp "$TEST_KAFKA_LIBS/*")
  choose_port
  controller=$port
  while [ "$port" = "$controller" ]; do choose_port; done
  cat "$here/../pkg/testserver/kafka.properties" - >"$dir/kafka.properties" <<EOF
listeners=PLAINTEXT://127.0.0.1:$port,CONTROLLER://127.0.0.1:$controller
controller.quorum.voters=1@127.0.0.1:$controller
log.dirs=$dir/kafka
EOF
  "${java[@]}" kafka.tools.StorageTool format -t numastash-test-cluster -c "$dir/kafka.properties" >"$dir/kafka.log" 2>&1 ||
    fail "Kafka's folder cannot be formatted: $(cat "$dir/kafka.log")"
  "${java[@]}" kafka.Kafka "$dir/kafka.properties" >"$dir/kafka.log" 2>&1 &
  started KILL
  await kafka grep -q 'Kafka Server started' "$dir/kafka.log"
  export TEST_KAFKA_BROKERS=127.0.0.1:$port
}
