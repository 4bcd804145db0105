# shellcheck shell=bash
# Exports TEST_OPENSEARCH_URL, a server that tests share, and TEST_OPENSEARCH_RUN, with which a test starts one of its own to kill.
# TEST_NGINX is an nginx, which writes the log that a test indexes.

export TEST_OPENSEARCH_PREFIX=${TEST_OPENSEARCH_PREFIX:-$(dirname "${tools:?}")/opensearch}

install_opensearch() {
  [ -x "$TEST_OPENSEARCH_PREFIX/bin/opensearch" ] || micromamba create -y -q -p "$TEST_OPENSEARCH_PREFIX" -c conda-forge opensearch=3.5 nginx
}

start_opensearch() {
  [ -z "${TEST_OPENSEARCH_URL:-}" ] || return 0
  [ -x "$TEST_OPENSEARCH_PREFIX/bin/opensearch" ] || fail "OpenSearch is not installed: .ci/services --install does that"
  export TEST_OPENSEARCH_RUN=$here/servers/opensearch-run.sh TEST_NGINX=$TEST_OPENSEARCH_PREFIX/sbin/nginx
  choose_port
  "$TEST_OPENSEARCH_RUN" "$dir/opensearch" "$port" >"$dir/opensearch.log" 2>&1 &
  started KILL
  await opensearch grep -q 'recovered \[0\] indices' "$dir/opensearch.log"
  export TEST_OPENSEARCH_URL=http://127.0.0.1:$port
}
