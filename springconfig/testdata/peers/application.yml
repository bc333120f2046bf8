spring:
  profiles:
    active: peer1
  security:
    user:
      name: eureka
      password: "{noop}in-the-file"
      roles: SYSTEM
eureka:
  client:
    service-url:
      defaultZone: >-
        http://${login}@peer1.example:8761/eureka/,
        http://${login}@peer2.example:8761/eureka/,
        http://${login}@peer3.example:8761/eureka
login: eureka:in-the-file
server.port: 8761
---
spring:
  profiles: peer1
eureka.instance.hostname: peer1.example
---
spring:
  config:
    activate:
      on-profile: peer2
eureka:
  instance:
    hostname: peer2.example
  server:
    enable-self-preservation: off
