EXIM:
  takes:
    - '2026-03-04 05:06:07 [812] 1wAbCd-000123-Ef <= ann@example.org H=mx.example.org (helo.example) [192.0.2.9]:50112 I=[198.51.100.1]:25 P=esmtps X=TLS1.3:AES256:256 S=2048 id=a1@example.org T="Say \"hi\" for me" from <ann@example.org> for bo@example.net'
    - "2026-03-04 05:06:07 1wAbCd-00000000123-0aEf <= <> R=1wAbCd-000123-Ef U=exim P=local M8S=0 S=900"
    - "2026-03-04 05:06:07 1wAbCd-000123-Ef <= ann@example.org H=([10.0.0.5]) [192.0.2.9] P=esmtp"
  refuses: ["2026-03-04 05:06:07 1wAbCd-000123-Ef => bo@example.net R=dns T=smtp"]
  fields: {timestamp: "2026-03-04 05:06:07", exim_year: "2026", exim_month: "03", exim_day: "04", exim_time: "05:06:07", pid: "812",
           exim_msgid: "1wAbCd-000123-Ef", exim_flags: "<=", exim_sender_email: "ann@example.org", remote_hostname: mx.example.org,
           remote_heloname: helo.example, remote_host: 192.0.2.9, remote_port: "50112", exim_interface: 198.51.100.1, exim_interface_port: "25",
           protocol: esmtps, exim_msg_size: "2048", exim_header_id: "a1@example.org", exim_subject: '"Say \"hi\" for me"',
           exim_recipient_email: "bo@example.net"}
  ecs: {timestamp: "2026-03-04 05:06:07", "process.pid:int": "812", exim.log.message.id: "1wAbCd-000123-Ef", "exim.log.message.size:int": "2048",
        exim.log.message.subject: 'Say \"hi\" for me', exim.log.flags: "<=", exim.log.sender.email: "ann@example.org",
        exim.log.sender.original: "ann@example.org", exim.log.remote_address: helo.example, exim.log.header_id: "a1@example.org",
        exim.log.recipient.email: "bo@example.net", source.address: mx.example.org, source.ip: 192.0.2.9, "source.port:int": "50112",
        destination.ip: 198.51.100.1, "destination.port:int": "25", network.protocol: esmtps}
EXIM_FLAGS:
  takes:
    - "=>"
    - "**"
    - "=="
  refuses: ["<>"]
EXIM_QT:
  takes: ["1d2h30m5s"]
  refuses: ["5x"]
EXIM_EXCLUDE_TERMS:
  takes:
    - Start queue run
    - retry time not reached
  refuses: [Completed]
EXIM_NAMED_FIELDS:
  takes: [" U=exim S=900", ""]
  fields: {exim_msg_size: "900"}
  ecs: {"exim.log.message.size:int": "900"}
