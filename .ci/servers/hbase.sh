# shellcheck shell=bash
# Exports TEST_HBASE_ENDPOINT, the REST gateway of a standalone HBase. Its region server takes cells of 1000 bytes, and its gateway of 2000.

hbase_version=2.6.1
hbase_libs=${tools%/*}/hbase-$hbase_version

install_hbase() { maven_install "$hbase_libs" "org.apache.hbase:hbase-rest:$hbase_version"; }

# run_hbase NAME HEAP CLASS starts one of its programs, which asks no name server. Hadoop brings an older servlet API, which must come second.
run_hbase() {
  local package opens=()
  for package in java.io java.lang java.lang.reflect java.nio java.util java.util.concurrent jdk.internal.misc jdk.internal.ref sun.nio.ch; do
    opens+=("--add-opens=java.base/$package=ALL-UNNAMED")
  done
  java "-Xmx$2" -XX:+UseSerialGC -XX:TieredStopAtLevel=1 "${opens[@]}" -Djava.net.preferIPv4Stack=true \
    -Djdk.net.hosts.file="$dir/hbase/hosts" -Djava.io.tmpdir="$dir/hbase" -cp "$dir/hbase:$hbase_libs/javax.servlet-api-3.1.0.jar:$hbase_libs/*" \
    "org.apache.hadoop.hbase.$3" start >"$dir/$1.log" 2>&1 &
  started KILL
}

# configure_hbase takes NAME=VALUE lines on the standard input.
configure_hbase() {
  mkdir "$dir/hbase"
  echo "127.0.0.1 localhost $HOSTNAME" >"$dir/hbase/hosts"
  printf '%s\n' log4j.rootLogger=INFO,out log4j.appender.out=org.apache.log4j.ConsoleAppender \
    log4j.appender.out.layout=org.apache.log4j.SimpleLayout >"$dir/hbase/log4j.properties"
  {
    echo '<configuration>'
    sed -E 's|([^=]*)=(.*)|<property><name>\1</name><value>\2</value></property>|'
    echo '</configuration>'
  } >"$dir/hbase/hbase-site.xml"
}

start_hbase() {
  [ -z "${TEST_HBASE_ENDPOINT:-}" ] || return 0
  [ -d "$hbase_libs" ] || fail "HBase is not installed: .ci/services --install does that"
  local zookeeper
  choose_port
  zookeeper=$port
  while [ "$port" = "$zookeeper" ]; do choose_port; done
  configure_hbase <<END
hbase.tmp.dir=$dir/hbase/data
hbase.unsafe.stream.capability.enforce=false
hbase.wal.provider=filesystem
hbase.zookeeper.quorum=127.0.0.1
hbase.zookeeper.property.clientPort=$zookeeper
hbase.master.hostname=localhost
hbase.master.ipc.address=127.0.0.1
hbase.master.port=0
hbase.master.info.port=-1
hbase.unsafe.regionserver.hostname=localhost
hbase.regionserver.ipc.address=127.0.0.1
hbase.regionserver.port=0
hbase.regionserver.info.port=-1
hbase.rest.host=127.0.0.1
hbase.rest.port=$port
hbase.rest.info.port=-1
hbase.client.keyvalue.maxsize=2000
hbase.server.keyvalue.maxsize=1000
END
  run_hbase hbase 512m master.HMaster
  await hbase grep -q 'Master has completed initialization' "$dir/hbase.log"
  run_hbase hbase-rest 256m rest.RESTServer
  await hbase-rest listens "$port"
  export TEST_HBASE_ENDPOINT=http://127.0.0.1:$port
}
