tests:
  - name: all is archived, and changes of roles and events without an id raise an alert
    in:
      - {eventId: event_id.iam.member.role.update}
      - {eventId: event_id.iam.login}
      - {}
    out:
      alerts:
        - {event: {eventId: event_id.iam.member.role.update}, tags: alert}
        - tags: [_jqfailure, _failure]
      archive:
        - tags: alert
        - tags: routine
        - tags: [_jqfailure, _failure]
