# shellcheck shell=bash
# Exports TEST_ELASTICSEARCH_URL, an Elasticsearch of ELASTICSEARCH_VERSION, which OpenSearch's tests then use too.
# The URL has a superuser's login, and the users writer and appender have the same password.
# This is Elastic's small distribution for tests, which lacks scripts, ingest processors, API keys and lifecycle management.

elasticsearch_version=${ELASTICSEARCH_VERSION:-9.5.3}
elasticsearch_prefix=${tools%/*}/elasticsearch

install_elasticsearch() {
  has mvn || apt_install default-jdk-headless maven
  [ -d "$elasticsearch_prefix/lib/jvm" ] || micromamba create -y -q -p "$elasticsearch_prefix" -c conda-forge openjdk=21
  [ -d "$elasticsearch_prefix/elasticsearch-$elasticsearch_version" ] || (cd "$elasticsearch_prefix" &&
    mvn -q -B org.apache.maven.plugins:maven-dependency-plugin:3.8.1:unpack -DoutputDirectory=. -DmarkersDirectory=markers \
      "-Dartifact=org.elasticsearch.distribution.integ-test-zip:elasticsearch:$elasticsearch_version:zip")
}

add_elasticsearch_users() {
  cat >config/roles.yml <<END
writer: {indices: [{names: ["*-granted"], privileges: [create_index, write]}]}
appender: {indices: [{names: ["*-granted"], privileges: [auto_configure, create_doc]}]}
END
  for role in superuser writer appender; do
    ES_JAVA_HOME=$PWD/jdk ES_TMPDIR=$PWD/logs bin/elasticsearch-users useradd "$role" -p "$password" -r "$role"
  done
}

start_elasticsearch() {
  [ -z "${TEST_ELASTICSEARCH_URL:-}" ] || return 0
  local installed=$elasticsearch_prefix/elasticsearch-$elasticsearch_version home=$dir/elasticsearch unprivileged
  [ -d "$installed" ] || fail "Elasticsearch $elasticsearch_version is not installed: .ci/services --install does that"
  # The server refuses to run as root, and another user cannot read root's cache.
  cp -r "$installed" "$home"
  cp -rL "$elasticsearch_prefix/lib/jvm" "$home/jdk"
  (cd "$home" && add_elasticsearch_users) >"$dir/elasticsearch.log" 2>&1 || fail "$(cat "$dir/elasticsearch.log")"
  unprivileged_in "$home"
  choose_port
  ES_JAVA_HOME=$home/jdk ES_TMPDIR=$home/logs ES_JAVA_OPTS='-Xms512m -Xmx512m -XX:TieredStopAtLevel=1' env -C "$home" "${unprivileged[@]}" bin/elasticsearch \
    -Ediscovery.type=single-node -Enetwork.host=127.0.0.1 -Ehttp.port="$port" -Etransport.port=0 -Ecluster.routing.allocation.disk.threshold_enabled=false \
    -Expack.security.enabled=true >"$dir/elasticsearch.log" 2>&1 </dev/null &
  started TERM
  export TEST_ELASTICSEARCH_URL=http://superuser:$password@127.0.0.1:$port
  await elasticsearch curl -f "$TEST_ELASTICSEARCH_URL/_cluster/health?wait_for_status=yellow"
}
