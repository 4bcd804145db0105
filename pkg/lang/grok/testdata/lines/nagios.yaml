NAGIOSLOGLINE:
  takes:
    - "[1772600767] Warning: The check of web timed out"
    - "[1772600767] EXTERNAL COMMAND: ENABLE_HOST_CHECK;web"
    - "[1772600767] EXTERNAL COMMAND: DISABLE_HOST_CHECK;web"
    - "[1772600767] EXTERNAL COMMAND: ENABLE_SVC_CHECK;web;Disk space"
    - "[1772600767] EXTERNAL COMMAND: ENABLE_HOST_NOTIFICATIONS;web"
    - "[1772600767] EXTERNAL COMMAND: DISABLE_HOST_NOTIFICATIONS;web"
    - "[1772600767] EXTERNAL COMMAND: ENABLE_SVC_NOTIFICATIONS;web;Load"
    - "[1772600767] EXTERNAL COMMAND: DISABLE_SVC_NOTIFICATIONS;web;Load"
    - "[1772600767] EXTERNAL COMMAND: ENABLE_HOST_SVC_NOTIFICATIONS;web"
    - "[1772600767] EXTERNAL COMMAND: DISABLE_HOST_SVC_NOTIFICATIONS;web"
    - "[1772600767] EXTERNAL COMMAND: PROCESS_HOST_CHECK_RESULT;web;0;up"
    - "[1772600767] CURRENT HOST STATE: web;UP;HARD;1;up"
    - "[1772600767] HOST NOTIFICATION: ann;web;DOWN;mail;gone"
    - "[1772600767] HOST ALERT: web;DOWN;SOFT;2;gone"
    - "[1772600767] HOST FLAPPING ALERT: web;STOPPED; calm"
    - "[1772600767] HOST DOWNTIME ALERT: web;STARTED; planned"
    - "[1772600767] PASSIVE HOST CHECK: web;0;up"
    - "[1772600767] HOST EVENT HANDLER: web;DOWN;HARD;3;reboot"
  refuses: ["[1772600767] LOG ROTATION: DAILY"]
  fields: {nagios_epoch: "1772600767", nagios_message: The check of web timed out}
  ecs: {timestamp: "1772600767", message: The check of web timed out}
NAGIOS_CURRENT_SERVICE_STATE:
  takes: ["CURRENT SERVICE STATE: web;Disk space;OK;HARD;1;40% used; 60% free"]
  fields: {nagios_type: CURRENT SERVICE STATE, nagios_hostname: web, nagios_service: Disk space, nagios_state: OK, nagios_statetype: HARD,
           nagios_statecode: "1", nagios_message: "40% used; 60% free"}
  ecs: {nagios.log.type: CURRENT SERVICE STATE, nagios.log.state_type: HARD, "nagios.log.attempt:int": "1", host.hostname: web,
        service.name: Disk space, service.state: OK, message: "40% used; 60% free"}
NAGIOS_SERVICE_NOTIFICATION:
  takes: ["SERVICE NOTIFICATION: ann;web;Load;WARNING;mail;load 9"]
  fields: {nagios_type: SERVICE NOTIFICATION, nagios_notifyname: ann, nagios_hostname: web, nagios_service: Load, nagios_state: WARNING,
           nagios_contact: mail, nagios_message: load 9}
  ecs: {nagios.log.type: SERVICE NOTIFICATION, nagios.log.notification_command: mail, user.name: ann, host.hostname: web, service.name: Load,
        service.state: WARNING, message: load 9}
NAGIOS_SERVICE_ALERT:
  takes: ["SERVICE ALERT: web;Load;WARNING;SOFT;2;load 9"]
  fields: {nagios_type: SERVICE ALERT, nagios_hostname: web, nagios_service: Load, nagios_state: WARNING, nagios_statelevel: SOFT, nagios_attempt: "2",
           nagios_message: load 9}
  ecs: {nagios.log.type: SERVICE ALERT, nagios.log.state_type: SOFT, "nagios.log.attempt:int": "2", host.hostname: web, service.name: Load,
        service.state: WARNING, message: load 9}
NAGIOS_SERVICE_FLAPPING_ALERT:
  takes: ["SERVICE FLAPPING ALERT: web;Load;STARTED; 25% change"]
  fields: {nagios_type: SERVICE FLAPPING ALERT, nagios_hostname: web, nagios_service: Load, nagios_state: STARTED, nagios_message: " 25% change"}
  ecs: {nagios.log.type: SERVICE FLAPPING ALERT, host.hostname: web, service.name: Load, service.state: STARTED, message: " 25% change"}
NAGIOS_SERVICE_DOWNTIME_ALERT:
  takes: ["SERVICE DOWNTIME ALERT: web;Load;STOPPED; over"]
  fields: {nagios_type: SERVICE DOWNTIME ALERT, nagios_hostname: web, nagios_service: Load, nagios_state: STOPPED, nagios_comment: " over"}
  ecs: {nagios.log.type: SERVICE DOWNTIME ALERT, nagios.log.comment: " over", host.hostname: web, service.name: Load, service.state: STOPPED}
NAGIOS_PASSIVE_SERVICE_CHECK:
  takes: ["PASSIVE SERVICE CHECK: web;Backup;0;done"]
  fields: {nagios_type: PASSIVE SERVICE CHECK, nagios_hostname: web, nagios_service: Backup, nagios_state: "0", nagios_comment: done}
  ecs: {nagios.log.type: PASSIVE SERVICE CHECK, nagios.log.comment: done, host.hostname: web, service.name: Backup, service.state: "0"}
NAGIOS_SERVICE_EVENT_HANDLER:
  takes: ["SERVICE EVENT HANDLER: web;HTTP;CRITICAL;SOFT;3;restart"]
  fields: {nagios_type: SERVICE EVENT HANDLER, nagios_hostname: web, nagios_service: HTTP, nagios_state: CRITICAL, nagios_statelevel: SOFT,
           nagios_event_handler_name: restart}
  ecs: {nagios.log.type: SERVICE EVENT HANDLER, nagios.log.state_type: SOFT, nagios.log.event_handler_name: restart, host.hostname: web,
        service.name: HTTP, service.state: CRITICAL}
NAGIOS_TIMEPERIOD_TRANSITION:
  takes: ["TIMEPERIOD TRANSITION: workhours;0;1"]
  fields: {nagios_type: TIMEPERIOD TRANSITION, nagios_service: workhours, nagios_unknown1: "0", nagios_unknown2: "1"}
  ecs: {nagios.log.type: TIMEPERIOD TRANSITION, "nagios.log.period_from:int": "0", "nagios.log.period_to:int": "1", service.name: workhours}
NAGIOS_EC_LINE_DISABLE_SVC_CHECK:
  takes: ["EXTERNAL COMMAND: DISABLE_SVC_CHECK;web;Disk space"]
  fields: {nagios_type: EXTERNAL COMMAND, nagios_command: DISABLE_SVC_CHECK, nagios_hostname: web, nagios_service: Disk space}
  ecs: {nagios.log.type: EXTERNAL COMMAND, nagios.log.command: DISABLE_SVC_CHECK, host.hostname: web, service.name: Disk space}
NAGIOS_EC_LINE_PROCESS_SERVICE_CHECK_RESULT:
  takes: ["EXTERNAL COMMAND: PROCESS_SERVICE_CHECK_RESULT;web;Backup;2;failed"]
  fields: {nagios_type: EXTERNAL COMMAND, nagios_command: PROCESS_SERVICE_CHECK_RESULT, nagios_hostname: web, nagios_service: Backup,
           nagios_state: "2", nagios_check_result: failed}
  ecs: {nagios.log.type: EXTERNAL COMMAND, nagios.log.command: PROCESS_SERVICE_CHECK_RESULT, nagios.log.check_result: failed, host.hostname: web,
        service.name: Backup, service.state: "2"}
NAGIOS_EC_LINE_SCHEDULE_HOST_DOWNTIME:
  takes: ["EXTERNAL COMMAND: SCHEDULE_HOST_DOWNTIME;web;1772600767;1772604367;1;0;3600;ann;new disk"]
  fields: {nagios_type: EXTERNAL COMMAND, nagios_command: SCHEDULE_HOST_DOWNTIME, nagios_hostname: web, nagios_start_time: "1772600767",
           nagios_end_time: "1772604367", nagios_fixed: "1", nagios_trigger_id: "0", nagios_duration: "3600", author: ann, comment: new disk}
  ecs: {nagios.log.type: EXTERNAL COMMAND, nagios.log.command: SCHEDULE_HOST_DOWNTIME, nagios.log.start_time: "1772600767",
        nagios.log.end_time: "1772604367", nagios.log.fixed: "1", nagios.log.trigger_id: "0", "nagios.log.duration:int": "3600",
        nagios.log.comment: new disk, host.hostname: web, user.name: ann}
NAGIOS_EC_SCHEDULE_SERVICE_DOWNTIME:
  takes: [SCHEDULE_SERVICE_DOWNTIME]
