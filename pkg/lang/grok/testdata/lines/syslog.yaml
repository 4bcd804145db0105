SYSLOGBASE:
  takes: ["Mar  4 05:06:07 gate sshd[812]:", "Mar  4 05:06:07 <4.6> gate kernel:"]
  fields: &syslog {timestamp: "Mar  4 05:06:07", logsource: gate, program: sshd, pid: "812"}
  ecs: {timestamp: "Mar  4 05:06:07", host.hostname: gate, process.name: sshd, "process.pid:int": "812"}
SYSLOGBASE2:
  takes: ["2026-03-04T05:06:07Z gate"]
  fields: {timestamp8601: "2026-03-04T05:06:07Z", logsource: gate}
  ecs: {timestamp: "2026-03-04T05:06:07Z", host.hostname: gate}
SYSLOGLINE:
  takes: ["Mar  4 05:06:07 gate sshd[812]: error: bye", "Mar  4 05:06:07 gate last message repeated 2 times"]
  fields: {<<: *syslog, message: "error: bye"}
  ecs: {timestamp: "Mar  4 05:06:07", host.hostname: gate, process.name: sshd, "process.pid:int": "812", message: "error: bye"}
SYSLOGPAMSESSION:
  takes: ["Mar  4 05:06:07 gate sshd[812]: pam_unix(sshd:session): session opened for user ann(uid=1000) by (uid=0)"]
  fields: {<<: *syslog, message: "pam_unix(sshd:session): session opened for user ann(uid=1000) by (uid=0)", pam_module: pam_unix,
           pam_caller: "sshd:session", pam_session_state: opened, username: ann, pam_by: (uid=0)}
  ecs: {timestamp: "Mar  4 05:06:07", host.hostname: gate, process.name: sshd, "process.pid:int": "812",
        message: "pam_unix(sshd:session): session opened for user ann(uid=1000) by (uid=0)", system.auth.pam.module: pam_unix,
        system.auth.pam.origin: "sshd:session", system.auth.pam.session_state: opened, user.name: ann}
CRONLOG:
  takes: ["Mar  4 05:06:07 gate CRON[812]: (ann) CMD (echo $(date) done)"]
  fields: {<<: *syslog, program: CRON, user: ann, action: CMD, message: echo $(date) done}
  ecs: {timestamp: "Mar  4 05:06:07", host.hostname: gate, process.name: CRON, "process.pid:int": "812", user.name: ann, system.cron.action: CMD,
        message: "echo $(date) done"}
SYSLOG5424BASE:
  takes: ["<13>1 - - - - - -"]
  fields: {syslog5424_pri: "13", syslog5424_ver: "1"}
  ecs: {"log.syslog.priority:int": "13", system.syslog.version: "1"}
SYSLOG5424LINE:
  takes: ['<13>1 2026-03-04T05:06:07Z gate shop 812 PAY [cart@1 note="a\] b"][t] [paid] ok', "<13>1 - gate shop - - -"]
  fields: {syslog5424_pri: "13", syslog5424_ver: "1", syslog5424_ts: "2026-03-04T05:06:07Z", syslog5424_host: gate, syslog5424_app: shop,
           syslog5424_proc: "812", syslog5424_msgid: PAY, syslog5424_sd: '[cart@1 note="a\] b"][t]', syslog5424_msg: "[paid] ok"}
  ecs: {"log.syslog.priority:int": "13", system.syslog.version: "1", system.syslog.structured_data: '[cart@1 note="a\] b"][t]',
        timestamp: "2026-03-04T05:06:07Z", host.hostname: gate, process.name: shop, "process.pid:int": "812", event.code: PAY, message: "[paid] ok"}
