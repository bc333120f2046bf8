server:
  port: ${PORT:8761}

spring:
  application:
    name: discovery

eureka:
  instance:
    hostname: localhost
  client:
    registerWithEureka: false
    fetchRegistry: false
    serviceUrl:
      defaultZone: http://${eureka.instance.hostname}:${server.port}/eureka/
  server:
    waitTimeInMsWhenSyncEmpty: 0
    response-cache-update-interval-ms: 5000
    eviction_interval_timer_in_ms: 4000

management.endpoints.web.exposure.include: [health, info]
