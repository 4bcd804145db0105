# shellcheck shell=bash
# Exports TEST_ROCKETMQ_NAME_SERVER and TEST_ROCKETMQ_BROKER. The broker checks rights, and its super user is ann.

rocketmq_version=5.3.3
rocketmq_home=${tools%/*}/rocketmq-$rocketmq_version

install_rocketmq() {
  [ ! -e "$rocketmq_home/installed" ] || return 0
  maven_install "$rocketmq_home/lib" "org.apache.rocketmq:rocketmq-"{namesrv,broker}":$rocketmq_version"
  mkdir -p "$rocketmq_home/classes/META-INF/service"

  # No setting keeps the port for replicas on loopback, so the service that would open it never starts.
  echo 'public class NoReplicas extends org.apache.rocketmq.store.ha.DefaultHAService { @Override public void start() {} }' >"$rocketmq_home/NoReplicas.java"
  javac -proc:none -cp "$rocketmq_home/lib/*" -d "$rocketmq_home/classes" "$rocketmq_home/NoReplicas.java"
  echo NoReplicas >"$rocketmq_home/classes/META-INF/service/org.apache.rocketmq.store.ha.HAService"
  touch "$rocketmq_home/installed"
}

# run_rocketmq NAME HEAP CLASS starts one of its programs, with the settings on the standard input.
run_rocketmq() {
  cat >"$dir/$1.conf"
  java "-Xmx$2" -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -Djava.net.preferIPv4Stack=true \
    --add-opens java.base/java.nio=ALL-UNNAMED --add-opens java.base/sun.nio.ch=ALL-UNNAMED --add-opens java.base/jdk.internal.ref=ALL-UNNAMED \
    -Duser.home="$dir/rocketmq" -Drocketmq.home.dir="$dir/rocketmq" -cp "$rocketmq_home/classes:$rocketmq_home/lib/*" \
    "org.apache.rocketmq.$3" -c "$dir/$1.conf" >"$dir/$1.log" 2>&1 &
  started KILL
  await "$1" grep -q 'boot success' "$dir/$1.log"
}

start_rocketmq() {
  [ -z "${TEST_ROCKETMQ_NAME_SERVER:-}" ] || return 0
  [ -e "$rocketmq_home/installed" ] || fail "RocketMQ is not installed: .ci/services --install does that"
  choose_port
  export TEST_ROCKETMQ_NAME_SERVER=127.0.0.1:$port
  run_rocketmq rocketmq-namesrv 128m namesrv.NamesrvStartup <<END
bindAddress=127.0.0.1
listenPort=$port
END
  # The broker also listens two ports lower.
  while choose_port; listens $((port - 2)); do :; done
  export TEST_ROCKETMQ_BROKER=127.0.0.1:$port
  run_rocketmq rocketmq-broker 512m broker.BrokerStartup <<END
bindAddress=127.0.0.1
listenPort=$port
brokerIP1=127.0.0.1
brokerIP2=127.0.0.1
brokerName=b
namesrvAddr=$TEST_ROCKETMQ_NAME_SERVER
autoCreateTopicEnable=false
maxMessageSize=100000
mappedFileSizeCommitLog=67108864
maxHashSlotNum=10000
maxIndexNum=400000
timerWheelEnable=false
# A busy machine is no outage.
brokerFastFailureEnable=false
osPageCacheBusyTimeOutMills=60000
authenticationEnabled=true
authenticationMetadataProvider=org.apache.rocketmq.auth.authentication.provider.LocalAuthenticationMetadataProvider
authorizationEnabled=true
authorizationMetadataProvider=org.apache.rocketmq.auth.authorization.provider.LocalAuthorizationMetadataProvider
initAuthenticationUser={"username":"ann","password":"hush-key"}
innerClientAuthenticationCredentials={"accessKey":"ann","secretKey":"hush-key"}
END
}
