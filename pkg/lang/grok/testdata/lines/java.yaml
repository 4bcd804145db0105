JAVASTACKTRACEPART:
  takes: ["\tat java.base/java.util.ArrayList.<init>(ArrayList.java:160)", "at org.shop.Cart.add(Native Method)"]
  fields: {class: java.util.ArrayList, method: <init>, file: ArrayList.java, line: "160"}
  ecs: {java.log.origin.class.name: java.util.ArrayList, log.origin.function: "<init>", log.origin.file.name: ArrayList.java,
        "log.origin.file.line:int": "160"}
CATALINALOG:
  takes: ["Mar 04, 2026 5:06:07 PM org.shop.Cart add\nSEVERE: full"]
  fields: {timestamp: "Mar 04, 2026 5:06:07 PM", class: org.shop.Cart, logmessage: "add\nSEVERE: full"}
  ecs: {timestamp: "Mar 04, 2026 5:06:07 PM", java.log.origin.class.name: org.shop.Cart, log.origin.function: add, log.level: SEVERE, message: full}
TOMCATLOG:
  takes: ["2026-03-04 05:06:07,890 +0100 | WARN  | org.shop.Cart - nearly full"]
  fields: {timestamp: "2026-03-04 05:06:07,890 +0100", level: WARN, class: org.shop.Cart, logmessage: nearly full}
  ecs: {timestamp: "2026-03-04 05:06:07,890 +0100", log.level: WARN, java.log.origin.class.name: org.shop.Cart, message: nearly full}
CATALINA7_LOG:
  takes: ["Mar 04, 2026 5:06:07 AM org.example.Shop start\nWARNING: slow start"]
  ecs: {timestamp: "Mar 04, 2026 5:06:07 AM", java.log.origin.class.name: org.example.Shop, log.origin.function: start, log.level: WARNING,
        message: slow start}
CATALINA8_LOG:
  takes: ["04-Mar-2026 05:06:07.890 SEVERE [http-nio-8080-exec-1] org.example.Shop.pay no [card]"]
  ecs: {timestamp: "04-Mar-2026 05:06:07.890", log.level: SEVERE, log.origin.function: pay, java.log.origin.thread.name: http-nio-8080-exec-1,
        java.log.origin.class.name: org.example.Shop, message: "no [card]"}
MAVEN_VERSION:
  takes:
    - "3.9.6"
    - "2.0-SNAPSHOT"
  refuses: [v1]
