# shellcheck shell=bash
# Exports TEST_KUBECONFIG, for an API server without nodes or controllers.

install_kubernetes() { has kube-apiserver kubectl etcd || conda_install kubernetes-server kubernetes-client etcd; }

start_kubernetes() {
  [ -z "${TEST_KUBECONFIG:-}" ] || return 0
  local home=$dir/kubernetes etcd peers
  mkdir "$home"
  choose_port
  peers=http://127.0.0.1:$port
  while choose_port; [ "http://127.0.0.1:$port" = "$peers" ]; do :; done
  etcd=http://127.0.0.1:$port
  "$(locate etcd)" --data-dir "$home/etcd" --unsafe-no-fsync --listen-client-urls "$etcd" --advertise-client-urls "$etcd" \
    --listen-peer-urls "$peers" --initial-advertise-peer-urls "$peers" --initial-cluster "default=$peers" >"$dir/etcd.log" 2>&1 &
  started KILL
  await etcd listens "$port"

  openssl genrsa -out "$home/accounts.key" 2048 2>/dev/null
  echo "$password,tester,1,system:masters" >"$home/tokens.csv"
  choose_port
  # No controller makes the service accounts that pods would otherwise need.
  "$(locate kube-apiserver)" --etcd-servers "$etcd" --bind-address 127.0.0.1 --advertise-address 127.0.0.1 --secure-port "$port" \
    --endpoint-reconciler-type none --cert-dir "$home" --token-auth-file "$home/tokens.csv" --service-cluster-ip-range 10.0.0.0/24 \
    --service-account-issuer tests --service-account-key-file "$home/accounts.key" --service-account-signing-key-file "$home/accounts.key" \
    --disable-admission-plugins ServiceAccount >"$dir/kube-apiserver.log" 2>&1 &
  started KILL
  export TEST_KUBECONFIG=$home/config
  cat >"$TEST_KUBECONFIG" <<END
clusters: [{name: tests, cluster: {server: "https://127.0.0.1:$port", certificate-authority: "$home/apiserver.crt"}}]
users: [{name: tests, user: {token: $password}}]
contexts: [{name: tests, context: {cluster: tests, user: tests}}]
current-context: tests
END
  await kube-apiserver "$(locate kubectl)" --kubeconfig "$TEST_KUBECONFIG" get --raw /readyz
}
