BACULA_LOGLINE:
  takes:
    - "04-Mar 05:06 vault-dir JobId 71: Start Backup JobId 71, Job=mail.2026-03-04_05.06.00_02"
    - "04-Mar 05:06 vault-dir JobId 71: Begin pruning Jobs older than 6 month 2 days ."
    - "04-Mar 05:06 vault-dir JobId 71: Begin pruning Files."
    - "04-Mar 05:06 vault-dir JobId 71: No Jobs found to prune."
    - "04-Mar 05:06 vault-dir JobId 71: No Files found to prune."
    - "04-Mar 05:06 vault-dir JobId 71: End auto prune."
    - "04-Mar 05:06 vault-dir JobId 71: No prior Full backup Job record found."
    - "04-Mar 05:06 vault-dir JobId 71: No prior or suitable Full backup found in catalog. Doing FULL backup."
    - "04-Mar 05:06 vault-dir JobId 71: Generate VSS snapshots"
    - "04-Mar 05:06 vault-dir JobId 71:      /srv/media is a different filesystem. Will not descend from /srv into it."
    - "04-Mar 05:06 vault-dir JobId 71: Fatal error: Job canceled because max start delay time exceeded."
    - "04-Mar 05:06 vault-dir JobId 71: Fatal error: No Job status returned from FD."
    - "04-Mar 05:06 vault-dir JobId 71: Error: Bacula vault-dir 9.6.7 (10Dec20):"
  refuses: ["04-Mar 05:06 vault-dir JobId 71: Something else."]
  fields: {bts: "04-Mar 05:06", hostname: vault-dir, jobid: "71", job: mail.2026-03-04_05.06.00_02}
  ecs: {timestamp: "04-Mar 05:06", host.hostname: vault-dir, bacula.job.id: "71", bacula.job.name: mail.2026-03-04_05.06.00_02}
BACULA_LOG_MAX_CAPACITY:
  takes: ['User defined maximum volume capacity 50,000,000 exceeded on device "Disk1" (/srv/tapes).']
  fields: {device: Disk1}
  ecs: {bacula.volume.max_capacity: "50,000,000", bacula.volume.device: Disk1, bacula.volume.path: "/srv/tapes"}
BACULA_LOG_END_VOLUME:
  takes: ['End of medium on Volume "Full-7" Bytes=49,999,872 Blocks=776 at 04-Mar-2026 05:06.']
  fields: {volume: Full-7}
  ecs: {bacula.volume.name: Full-7, bacula.volume.bytes: "49,999,872", bacula.volume.blocks: "776", bacula.timestamp: "04-Mar-2026 05:06"}
BACULA_LOG_NEW_VOLUME:
  takes: ['Created new Volume "Full-8" in catalog.']
  fields: {volume: Full-8}
  ecs: {bacula.volume.name: Full-8}
BACULA_LOG_NEW_LABEL:
  takes: ['Labeled new Volume "Full-8" on file device "Disk1" (/srv/tapes).']
  fields: {volume: Full-8, device: Disk1}
  ecs: {bacula.volume.name: Full-8, bacula.volume.device: Disk1, bacula.volume.path: "/srv/tapes"}
BACULA_LOG_WROTE_LABEL:
  takes: ['Wrote label to prelabeled Volume "Full-8" on device "Disk1" (/srv/tapes)']
  fields: {volume: Full-8}
  ecs: {bacula.volume.name: Full-8, bacula.volume.device: Disk1, bacula.volume.path: "/srv/tapes"}
BACULA_LOG_NEW_MOUNT:
  takes: ['New volume "Full-8" mounted on device "Disk1" (/srv/tapes) at 04-Mar-2026 05:06.']
  fields: {volume: Full-8, device: Disk1}
  ecs: {bacula.volume.name: Full-8, bacula.volume.device: Disk1, bacula.volume.path: "/srv/tapes", bacula.timestamp: "04-Mar-2026 05:06"}
BACULA_LOG_USEDEVICE:
  takes: ['Using Device "Disk1"']
  fields: {device: Disk1}
  ecs: {bacula.volume.device: Disk1}
BACULA_LOG_VOLUME_PREVWRITTEN:
  takes: ['Volume "Full-7" previously written, moving to end of data.']
  fields: {volume: Full-7}
  ecs: {bacula.volume.name: Full-7}
BACULA_LOG_READYAPPEND:
  takes: ['Ready to append to end of Volume "Full-7" size=81920']
  fields: {volume: Full-7}
  ecs: {bacula.volume.name: Full-7, "bacula.volume.size:int": "81920"}
BACULA_LOG_NOOPEN:
  takes: ['     Cannot open "/srv/a b": ERR=Permission denied.']
  fields: {berror: Permission denied.}
  ecs: {error.message: Permission denied.}
BACULA_LOG_NOOPENDIR:
  takes: ['     Could not open directory "/srv/a b": ERR=Permission denied']
  fields: {berror: Permission denied}
  ecs: {file.path: "/srv/a b", error.message: Permission denied}
BACULA_LOG_NOSTAT:
  takes: ['     Could not stat "/srv/gone": ERR=No such file or directory']
  fields: {berror: No such file or directory}
  ecs: {file.path: "/srv/gone", error.message: No such file or directory}
BACULA_LOG_PRUNED_JOBS:
  takes: [Pruned 1 Job for client mail-fd from catalog.]
  fields: {client: mail-fd}
  ecs: {bacula.client.name: mail-fd}
BACULA_LOG_PRUNED_FILES:
  takes: [Pruned Files from 3 Jobs for client mail-fd from catalog.]
  fields: {client: mail-fd}
  ecs: {bacula.client.name: mail-fd}
BACULA_LOG_NOJOBS:
  takes: ['There are no more Jobs associated with Volume "Full-2". Marking it purged.']
  fields: {volume: Full-2}
  ecs: {bacula.volume.name: Full-2}
BACULA_LOG_ALL_RECORDS_PRUNED:
  takes: ['All records pruned from Volume "Full-2"; marking it "Purged"']
  fields: {volume: Full-2}
  ecs: {bacula.volume.name: Full-2}
BACULA_LOG_STARTRESTORE:
  takes: [Start Restore Job restore.2026-03-04_05.06.00_03]
  fields: {job: restore.2026-03-04_05.06.00_03}
  ecs: {bacula.job.name: restore.2026-03-04_05.06.00_03}
BACULA_LOG_CLIENT_RBJ:
  takes: ['shell command: run ClientRunBeforeJob "/usr/bin/dump --all"']
  fields: {runjob: "/usr/bin/dump --all"}
  ecs: {bacula.job.client_run_before_command: "/usr/bin/dump --all"}
BACULA_LOG_JOBEND:
  takes: ["Job write elapsed time = 00:02:10, Transfer rate = 1.250 M Bytes/second"]
  fields: {elapsed: "00:02:10"}
  ecs: {bacula.job.elapsed_time: "00:02:10"}
BACULA_LOG_CANCELLING:
  takes: ["Cancelling duplicate JobId=70."]
  ecs: {bacula.job.other_id: "70"}
BACULA_LOG_MARKCANCEL:
  takes: ["JobId 70, Job mail.2026-03-03_05.06.00_01 marked to be canceled."]
  fields: {job: mail.2026-03-03_05.06.00_01}
  ecs: {bacula.job.id: "70", bacula.job.name: mail.2026-03-03_05.06.00_01}
BACULA_LOG_FATAL_CONN:
  takes: ["Fatal error: bsock.c:112 Unable to connect to Client: mail-fd on mail.example.org:9102. ERR=No route to host"]
  fields: {client: mail-fd, berror: No route to host}
  ecs: {bacula.client.name: mail-fd, client.address: mail.example.org, "client.port:int": "9102", error.message: No route to host}
BACULA_LOG_NO_CONNECT:
  takes: ["Warning: bsock.c:107 Could not connect to Storage daemon on 192.0.2.7:9103. ERR=Connection refused"]
  fields: {berror: Connection refused}
  ecs: {client.address: 192.0.2.7, "client.port:int": "9103", error.message: Connection refused}
BACULA_LOG_NO_AUTH:
  takes: ['Fatal error: Unable to authenticate with File daemon at "mail.example.org:9102". Possible causes:']
  ecs: {client.address: mail.example.org, "client.port:int": "9102"}
BACULA_LOG_DUPLICATE:
  takes: ["Fatal error: JobId 70 already running. Duplicate job not allowed."]
  fields: {duplicate: "70"}
  ecs: {bacula.job.other_id: "70"}
