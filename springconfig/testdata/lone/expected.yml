# For eurekad serve --config, from testdata/lone/application.yml
# Active profiles: default
# Not set here, so their defaults were taken: PORT
http: 0.0.0.0:8761
self-preservation: true

# To do:
# - No user is set, so the API is open to all who reach it. If Eureka's users are in Java code, write a users-file.

# Not carried over:
# - eureka.client.fetchRegistry: eurekad is not a Eureka client, and does not register itself
# - eureka.client.registerWithEureka: eurekad is not a Eureka client, and does not register itself
# - eureka.client.serviceUrl.defaultZone: it names only this server; to run beside it for a while, set bridge to its URL
# - eureka.instance.hostname: eurekad is not a Eureka client, and does not register itself
# - eureka.server.eviction_interval_timer_in_ms: eurekad has no sweep: things expire on time
# - eureka.server.response-cache-update-interval-ms: eurekad has no stale cache: every read is fresh
# - eureka.server.waitTimeInMsWhenSyncEmpty: nodes replicate through Raft, which needs no such tuning
# - management.endpoints.web.exposure.include: eurekad has no Actuator; it serves /healthz, /readyz and /metrics on its one port
# - spring.application.name: it configures Spring itself
