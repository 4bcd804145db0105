# Each built-in pattern that is a part of a line: texts that it takes whole, and texts that it does not.
DATA: {takes: [""]}
GREEDYDATA: {takes: ["a\nb"]}
SPACE: {takes: ["", " \t"], refuses: [x]}
NOTSPACE: {takes: [é/x], refuses: [a b, ""]}
WORD: {takes: [snake_case2], refuses: [a-b]}
USERNAME: {takes: [ann.lee-2_x], refuses: [a@b]}
USER: {takes: ["-"], refuses: [a b]}
UUID: {takes: [0f8fad5b-d9cb-469F-a165-70867728950e], refuses: [0f8fad5b-d9cb-469f-a165]}
LOGLEVEL: {takes: [WARNING, Err, emerg, INF, Information, critical, SEVERE], refuses: [loud]}
INT: {takes: ["-7", "+007"], refuses: ["1.5"]}
NONNEGINT: {takes: ["0", "42"], refuses: ["-1"]}
POSINT: {takes: ["10"], refuses: ["0", "01"]}
BASE10NUM: {takes: ["-1.50", ".5", "3"], refuses: [".", "1.2.3", "-"]}
NUMBER: {takes: ["+12.5"], refuses: ["1e3", "1."]}
BASE16NUM: {takes: ["0xBEEF", "-ff"], refuses: [0xg]}
BASE16FLOAT: {takes: ["-0x1.8", ".f", a], refuses: [x]}
QUOTEDSTRING: {takes: ['"a \" b"', "''", "`x`", '"\\"'], refuses: ['"a\"', "\"a'"]}
QS: {takes: ['""'], refuses: ['"open']}
CISCOMAC: {takes: [0a1b.2c3d.4E5F]}
COMMONMAC: {takes: ["0a:1b:2c:3d:4e:5f"], refuses: ["0a:1b:2c:3d:4e"]}
WINDOWSMAC: {takes: [0A-1B-2C-3D-4E-5F]}
MAC: {takes: [0a1b.2c3d.4e5f, "0a:1b:2c:3d:4e:5f", 0a-1b-2c-3d-4e-5f], refuses: ["0a-1b:2c-3d:4e-5f"]}
IPV4: {takes: [0.9.26.255, 192.000.002.249], refuses: [1.2.3.256, 260.1.1.1, 1.2.3]}
IPV6:
  takes: ["::", "::1", "2001:db8::", "2001:DB8:0:1:2:3:4:5", "::ffff:192.0.2.1", "fe80::1%eth0.2", "1::2:3:4:5:6:7"]
  refuses: ["1::2::3", "1:2:3:4:5:6:7", "12345::1", "12:30:45"]
IP: {takes: [198.51.100.4, "2001:db8::7"], refuses: [localhost]}
HOSTNAME: {takes: [db-1.example.org., localhost, 3com.example], refuses: [-a, a..b]}
IPORHOST: {takes: [example.org, "::1", 192.0.2.1]}
HOSTPORT: {takes: ["example.org:443", "192.0.2.1:80"], refuses: [example.org]}
EMAILLOCALPART: {takes: [ann.o'neil+tag, a], refuses: [.a, a..b]}
EMAILADDRESS: {takes: [ann+x@mail.example.org], refuses: [ann@]}
UNIXPATH: {takes: [/, /var/log/größe-1.log], refuses: [var/log, /a b]}
WINPATH: {takes: ['D:\My Files\a.txt', '\\server\share'], refuses: ["D:", 'a\b']}
PATH: {takes: [/etc/hosts, 'C:\x']}
TTY: {takes: [/dev/pts/12, /dev/tty1, /dev/ttyS0], refuses: [/dev/null]}
URIPROTO: {takes: [svn+ssh], refuses: [9p]}
URIHOST: {takes: ["example.org:8443", "[2001:db8::1]:80"], fields: {port: "8443"}}
URIPATH: {takes: ["/a/b;c=1/%20~"], refuses: ["/a?b"]}
URIPARAM: {takes: ["?a[]=1&b=/x?"], refuses: ["?a b"]}
URIPATHPARAM: {takes: ["/a?b=c", /]}
URI: {takes: ["https://ann:pw@example.org:8443/a?b=c#d", "file:///etc/hosts", "http://example.org?a"], refuses: [example.org/a], fields: {port: "8443"}}
URN: {takes: ["urn:isbn:0-00%2F1"], refuses: ["urn:isbn:%2"]}
MONTH: {takes: [January, sep, Sept, May, Mai, März, Okt, Dezember, June, Juli], refuses: [Marc]}
DAY: {takes: [Wed, Wednesday, Sunday], refuses: [Wen]}
MONTHNUM: {takes: ["12", "7", "07"], refuses: ["13", "0"]}
MONTHNUM2: {takes: ["07"], refuses: ["7"]}
MONTHDAY: {takes: ["31", "9", "09"], refuses: ["32", "00"]}
YEAR: {takes: ["26", "2026"], refuses: ["202"]}
HOUR: {takes: ["23", "7", "00"], refuses: ["24"]}
MINUTE: {takes: ["59"], refuses: ["60", "5"]}
SECOND: {takes: ["60", "05,123", "5", "59.999999"], refuses: ["61"]}
TIME: {takes: ["23:59:60", "7:05:09.5"], refuses: ["23:59"]}
TZ: {takes: [UTC, PDT, CEST, AEST, AKDT, GMT], refuses: [GET]}
ISO8601_SECOND: {takes: ["07.25"]}
ISO8601_TIMEZONE: {takes: [Z, "+05:30", "-0800", "+02"], refuses: ["+25:00"]}
TIMESTAMP_ISO8601: {takes: ["2026-03-04T05:06:07.890+01:00", "2026-03-04 05:06", "2026-03-04T050607Z"], refuses: ["2026-03-04"]}
DATE_US: {takes: [12/31/2026], refuses: [31/12/2026]}
DATE_EU: {takes: [31.12.2026], refuses: [12/31/2026]}
DATE: {takes: [12-31-26, 31.12.2026]}
DATESTAMP: {takes: ["31/12/2026 23:59:59", "12/31/26-00:00:01"]}
DATESTAMP_RFC822: {takes: ["Wed Mar 4 2026 05:06:07 UTC"]}
DATESTAMP_RFC2822: {takes: ["Wed, 04 Mar 2026 05:06:07 +0100", "Wed, 4 Mar 2026 05:06:07 GMT"]}
DATESTAMP_OTHER: {takes: ["Wed Mar  4 05:06:07 EST 2026"]}
DATESTAMP_EVENTLOG: {takes: ["20260304050607", "20260304050607.123456"]}
SYSLOGTIMESTAMP: {takes: ["Mar  4 05:06:07", "Dec 31 23:59:50.123"]}
HTTPDATE: {takes: ["04/Mar/2026:05:06:07 -0700"], refuses: ["04/03/2026:05:06:07 -0700"]}
PROG: {takes: [postfix/qmgr], refuses: ["sshd[1]"]}
SYSLOGPROG: {takes: ["sshd[812]", kernel], fields: {program: sshd, pid: "812"},
  ecs: {process.name: sshd, "process.pid:int": "812"}}
SYSLOGHOST: {takes: [gate-1]}
SYSLOGFACILITY: {takes: ["<4.6>"], fields: {facility: "4", priority: "6"},
  ecs: {"log.syslog.facility.code:int": "4", "log.syslog.priority:int": "6"}}
CRON_ACTION: {takes: [BEGIN EDIT], refuses: [cmd]}
SYSLOG5424PRINTASCII: {takes: ["a[1]~"], refuses: [é]}
SYSLOG5424PRI: {takes: ["<0>"], fields: {syslog5424_pri: "0"},
  ecs: {"log.syslog.priority:int": "0"}}
SYSLOG5424SD: {takes: ['[a@1 k="x\]" l="]"][b]', '[a k="odd]'], refuses: ["[a"]}
HTTPDUSER: {takes: [ann@example.org, "-"]}
HTTPDERROR_DATE: {takes: ["Wed Mar 04 05:06:07.000123 2026"]}
HAPROXYTIME: {takes: ["05:06:07"], fields: {haproxy_hour: "05", haproxy_minute: "06", haproxy_second: "07"}}
HAPROXYCAPTUREDREQUESTHEADERS: {takes: ["example.org|curl 8"], fields: {captured_request_headers: "example.org|curl 8"},
  ecs: {haproxy.http.request.captured_headers: "example.org|curl 8"}}
HAPROXYCAPTUREDRESPONSEHEADERS: {takes: [text/html], fields: {captured_response_headers: text/html},
  ecs: {haproxy.http.response.captured_headers: text/html}}
JAVACLASS: {takes: [org.shop.Cart$Line, Main], refuses: [org..Cart, 1a]}
JAVAMETHOD: {takes: [<clinit>, lambda$add$0]}
JAVAFILE: {takes: [Cart.java, Native Method]}
JAVATHREAD: {takes: [TP-Processor7, http-nio-8080-exec-12]}
JAVALOGMESSAGE: {takes: ["a\n\tat b"]}
CATALINA_DATESTAMP: {takes: ["Mar 04, 2026 5:06:07 PM"]}
TOMCAT_DATESTAMP: {takes: ["2026-03-04 05:06:07,890 +0100"]}
S3_REQUEST_LINE: {takes: [PUT /b/k HTTP/1.1], fields: {verb: PUT, request: /b/k, httpversion: "1.1"},
  ecs: {http.request.method: PUT, http.version: "1.1", url.original: "/b/k"}}
ELB_URIPATHPARAM: {takes: ["/a?b"], fields: {path: /a, params: "?b"},
  ecs: {url.path: "/a", url.query: b}}
ELB_URI: {takes: ["https://example.org:443/"], fields: {proto: https, urihost: "example.org:443", port: "443", path: /},
  ecs: {url.scheme: https, url.domain: example.org, "url.port:int": "443", url.path: "/"}}
ELB_REQUEST_LINE: {takes: ["GET http://lb HTTP/1.0"], fields: {verb: GET, request: "http://lb", proto: http, urihost: lb, httpversion: "1.0"},
  ecs: {http.request.method: GET, http.version: "1.0", url.original: "http://lb", url.scheme: http, url.domain: lb}}
