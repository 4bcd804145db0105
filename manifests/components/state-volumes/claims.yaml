apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: access-log-in
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 1Gi}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: access-log-out
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 2Gi} # more than S3_JOURNAL_MAX_BYTES
