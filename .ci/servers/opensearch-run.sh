#!/usr/bin/env bash
# opensearch-run.sh FOLDER PORT [-Esetting=value]... becomes an OpenSearch on loopback that keeps all its files in the folder.
set -euo pipefail
# shellcheck source=.ci/tools.sh
. "$(dirname "$0")/../tools.sh"
folder=$1 port=$2
shift 2

# The server refuses to run as root, and another user cannot read root's cache. So it runs from a copy, of hard links if it can.
home=$folder/prefix/libexec/opensearch
if [ ! -d "$folder" ]; then
  mkdir -p "$folder"/{data,logs,tmp}
  cp -al "$TEST_OPENSEARCH_PREFIX" "$folder/prefix" 2>/dev/null || cp -aT "$TEST_OPENSEARCH_PREFIX" "$folder/prefix"
  cp -r "$home/config" "$folder/config"
  mkdir -p "$home/plugins"
  # It starts sooner without the modules that no test uses.
  find "$home/modules" -mindepth 1 -maxdepth 1 ! -name transport-netty4 ! -name lang-painless ! -name ingest-common -exec rm -r {} +
fi
unprivileged_in "$folder"/{data,logs,tmp,config}

cd "$home"
exec "${unprivileged[@]}" "$folder/prefix/lib/jvm/bin/java" -Xms512m -Xmx512m -XX:+UseSerialGC -XX:TieredStopAtLevel=1 \
  -javaagent:agent/opensearch-agent.jar --enable-native-access=ALL-UNNAMED -Djava.io.tmpdir="$folder/tmp" \
  -Dopensearch.path.home="$home" -Dopensearch.path.conf="$folder/config" -Dopensearch.distribution.type=tar \
  -cp 'lib/*' org.opensearch.bootstrap.OpenSearch -Epath.data="$folder/data" -Epath.logs="$folder/logs" \
  -Ediscovery.type=single-node -Enetwork.host=127.0.0.1 -Ehttp.port="$port" -Etransport.port=0 \
  -Ecluster.routing.allocation.disk.threshold_enabled=false "$@" </dev/null
