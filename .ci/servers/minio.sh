# shellcheck shell=bash
# Exports TEST_S3_ENDPOINT. The server has a KMS key named test-key.

install_minio() { has minio || conda_install minio-server; }

minio_is_ready() (
  exec 3<>"/dev/tcp/127.0.0.1/$port" && printf 'GET /minio/health/cluster HTTP/1.0\r\nHost: 127.0.0.1\r\n\r\n' >&3 &&
    read -r -t 5 _ status _ <&3 && [ "$status" = 200 ]
)

start_minio() {
  [ -z "${TEST_S3_ENDPOINT:-}" ] || return 0
  local minio
  minio=$(locate minio)
  choose_port
  # Without the three "off" it calls out.
  MINIO_ROOT_USER=${TEST_S3_ACCESS_KEY:-tester} MINIO_ROOT_PASSWORD=${TEST_S3_SECRET_KEY:-$password} \
    MINIO_UPDATE=off MINIO_BROWSER=off MINIO_CALLHOME_ENABLE=off MINIO_KMS_SECRET_KEY=test-key:$(head -c 32 /dev/urandom | base64) \
    "$minio" server --address "127.0.0.1:$port" --certs-dir "$dir/certs" "$dir/minio" >"$dir/minio.log" 2>&1 &
  started KILL
  await minio minio_is_ready
  export TEST_S3_ENDPOINT=http://127.0.0.1:$port
}
