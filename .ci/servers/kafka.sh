# shellcheck shell=bash
# Exports TEST_KAFKA_BROKERS, a broker that tests share, and TEST_KAFKA_LIBS, the folder of Kafka's jars.
# With those a test starts Java's consumer, or a broker of its own to secure and to kill.

kafka_version=4.3.1
kafka_libs=$(dirname "$tools")/kafka-$kafka_version

install_kafka() {
  maven_install "$kafka_libs" "org.apache.kafka:"{kafka_2.13,kafka-tools}":$kafka_version" org.slf4j:slf4j-simple:1.7.36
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
  cat "$here/../test/testserver/kafka.properties" - >"$dir/kafka.properties" <<EOF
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
