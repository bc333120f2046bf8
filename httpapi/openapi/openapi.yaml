openapi: 3.0.3
info:
  title: eurekad
  version: "1"
  description: |
    Eureka's REST API, and eurekad's own below /v1. Every path below /eureka/ is also below /eureka/v2/.
    Eureka's schemas describe JSON. XML has the same fields, with overriddenstatus for overriddenStatus, attributes for
    the names that begin with @, and an element's text for $.
servers:
  - url: ..
    description: The node that serves this document, with any base path
security: [{}, basic: []]
tags:
  - {name: eureka, description: "Eureka's API. Reads need the read role, and writes the register role."}
  - {name: registry, description: "The watch, history and discovery. They need the read role."}
  - {name: cluster, description: "The state of the cluster and its links. They need the read role."}
  - {name: admin, description: "They need the operate role, or proof of the cluster key."}
  - {name: probes, description: "All but the metrics and this document are open to anybody."}
  - {name: dashboard, description: "What the dashboard shows. They need the read role, and change along with the page."}

paths:
  /eureka/apps:
    get:
      tags: [eureka]
      operationId: listInstances
      summary: Every instance
      parameters: &listParameters
        - $ref: "#/components/parameters/consistency"
        - $ref: "#/components/parameters/compact"
        - {name: regions, in: query, description: "Remote regions to add, separated by commas", schema: {type: string}}
      responses: &listResponses
        "200": {$ref: "#/components/responses/Applications"}
        default: {$ref: "#/components/responses/SilentError"}
  /eureka/apps/delta:
    get:
      tags: [eureka]
      operationId: listChanges
      summary: The instances that changed lately, with the hash of the whole registry
      description: A 403 means that the delta may not hold all that a client has missed, so it must fetch every instance.
      parameters: *listParameters
      responses: *listResponses
  /eureka/vips/{vip}:
    parameters: &vip [{name: vip, in: path, required: true, schema: {type: string}}]
    get: {tags: [eureka], operationId: listVIP, summary: The instances of a VIP, parameters: *listParameters, responses: *listResponses}
  /eureka/svips/{vip}:
    parameters: *vip
    get: {tags: [eureka], operationId: listSecureVIP, summary: The instances of a secure VIP, parameters: *listParameters, responses: *listResponses}
  /eureka/apps/{app}:
    parameters: [$ref: "#/components/parameters/app"]
    get:
      tags: [eureka]
      operationId: getApplication
      summary: One application
      parameters: [$ref: "#/components/parameters/consistency", $ref: "#/components/parameters/compact"]
      responses:
        "200":
          description: The application
          headers: &readHeaders
            X-Eureka-Consistency: {description: The freshness that the read got, schema: {type: string, enum: [strict, local]}}
            X-Eureka-Cluster: {description: The identity of the cluster whose changes the revision counts, schema: {type: string}}
            X-Eureka-Revision: {description: The count of changes to the registry that the reply shows, schema: {type: integer, format: int64}}
          content:
            application/json:
              schema: {type: object, additionalProperties: false, required: [application], properties: {application: {$ref: "#/components/schemas/Application"}}}
            application/xml: {}
        "404": {$ref: "#/components/responses/NotFound"}
        default: {$ref: "#/components/responses/SilentError"}
    post:
      tags: [eureka]
      operationId: register
      summary: Register an instance, and start its lease
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: "#/components/schemas/Registration"}}
          application/xml: {}
      responses: &done
        "204": {description: Done}
        default: {$ref: "#/components/responses/Error"}
  /eureka/apps/{app}/{id}:
    parameters: &key [$ref: "#/components/parameters/app", $ref: "#/components/parameters/id"]
    get:
      tags: [eureka]
      operationId: getInstance
      summary: One instance
      parameters: &read [$ref: "#/components/parameters/consistency"]
      responses: &instanceResponses
        "200": {$ref: "#/components/responses/Instance"}
        "404": {$ref: "#/components/responses/NotFound"}
        default: {$ref: "#/components/responses/SilentError"}
    put:
      tags: [eureka]
      operationId: renew
      summary: Send a heartbeat
      parameters:
        - {name: status, in: query, description: What the instance reports now, schema: {$ref: "#/components/schemas/Status"}}
        - $ref: "#/components/parameters/lastDirty"
      responses:
        "200": {description: The lease is renewed}
        "404": {description: The instance must register again}
        default: {$ref: "#/components/responses/SilentError"}
    delete:
      tags: [eureka]
      operationId: cancel
      summary: Deregister an instance
      responses: &changed
        "200": {description: Done}
        default: {$ref: "#/components/responses/Error"}
  /eureka/instances/{id}:
    parameters: [$ref: "#/components/parameters/id"]
    get: {tags: [eureka], operationId: findInstance, summary: One instance by its id alone, parameters: *read, responses: *instanceResponses}
  /eureka/apps/{app}/{id}/status:
    parameters: *key
    put:
      tags: [eureka]
      operationId: setOverride
      summary: Override an instance's status; OUT_OF_SERVICE drains it
      parameters:
        - {name: value, in: query, required: true, schema: {$ref: "#/components/schemas/Status"}}
        - $ref: "#/components/parameters/lastDirty"
      responses: *changed
    delete:
      tags: [eureka]
      operationId: deleteOverride
      summary: End an override
      parameters:
        - name: value
          in: query
          description: The status to show until the instance next registers. With none, or OUT_OF_SERVICE, it is the one that the instance reports.
          schema: {$ref: "#/components/schemas/Status"}
        - $ref: "#/components/parameters/lastDirty"
      responses: *changed
  /eureka/apps/{app}/{id}/metadata:
    parameters: *key
    put:
      tags: [eureka]
      operationId: setMetadata
      summary: Set metadata, until the instance next registers
      parameters: [{name: metadata, in: query, style: form, explode: true, schema: {$ref: "#/components/schemas/Texts"}}]
      responses: *changed
  /eureka/peerreplication/batch:
    post:
      tags: [eureka]
      operationId: replicate
      summary: Take the calls that a Eureka server passes on; only with --bridge
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [replicationList]
              properties:
                replicationList:
                  type: array
                  maxItems: 1000
                  items:
                    type: object
                    required: [action, appName, id]
                    properties:
                      action: {type: string, enum: [Register, Heartbeat, Cancel, StatusUpdate, DeleteStatusOverride]}
                      appName: {type: string}
                      id: {type: string}
                      status: {$ref: "#/components/schemas/Status"}
                      overriddenStatus: {$ref: "#/components/schemas/Status"}
                      lastDirtyTimestamp: {$ref: "#/components/schemas/Milliseconds"}
                      instanceInfo: {$ref: "#/components/schemas/NewInstance"}
      responses:
        "200":
          description: The outcome of each call, in order
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [responseList]
                properties:
                  responseList:
                    type: array
                    items:
                      type: object
                      additionalProperties: false
                      required: [statusCode]
                      properties: {statusCode: {type: integer}, responseEntity: {$ref: "#/components/schemas/Instance"}}
        "404": {$ref: "#/components/responses/Off"}
        default: {$ref: "#/components/responses/Error"}

  /v1/watch:
    get:
      tags: [registry]
      operationId: watch
      summary: Each change to the registry, as server-sent events
      description: |
        The stream opens with a snapshot event, whose data is an Applications document, unless it resumes. Then come
        registered, changed, cancelled and expired events, whose data is an InstanceDocument. An event's id is its revision.
        Every 15 s there is a block with only an id.
      parameters:
        - $ref: "#/components/parameters/consistency"
        - $ref: "#/components/parameters/apps"
        - {name: Last-Event-ID, in: header, description: The revision after which to resume, schema: {type: integer, format: int64}}
        - {name: X-Eureka-Cluster, in: header, description: The cluster of that revision; another one starts with a snapshot, schema: {type: string}}
        - name: brief
          in: query
          allowEmptyValue: true
          description: Send only revision events, at most four a second, which say that something has changed
          schema: {type: string}
      responses:
        "200": {description: The stream, headers: *readHeaders, content: {text/event-stream: {schema: {type: string}}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/events:
    get:
      tags: [registry]
      operationId: listEvents
      summary: What happened to instances, newest first
      parameters:
        - $ref: "#/components/parameters/consistency"
        - $ref: "#/components/parameters/apps"
        - {name: id, in: query, description: An instance's id, schema: {type: string}}
        - {name: kind, in: query, explode: false, schema: {type: array, items: {$ref: "#/components/schemas/Kind"}}}
        - {name: by, in: query, description: "A user, an address or a DiscoveryIdentity-Name", schema: {type: string}}
        - {name: q, in: query, description: "Text in the application, the id or who did it, in any letter case", schema: {type: string}}
        - {name: since, in: query, description: "An RFC 3339 time, or a duration such as 90m", schema: {type: string}}
        - {name: before, in: query, description: A revision, schema: {type: integer, format: int64, minimum: 1}}
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 10000, default: 100}}
      responses:
        "200": {description: The events, headers: *readHeaders, content: {application/json: {schema: {$ref: "#/components/schemas/Events"}}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/prometheus:
    get:
      tags: [registry]
      operationId: listTargets
      summary: Targets for Prometheus's HTTP service discovery, with the labels of its eureka_sd
      parameters: [$ref: "#/components/parameters/consistency", $ref: "#/components/parameters/apps", $ref: "#/components/parameters/status"]
      responses:
        "200":
          description: A group for each instance
          headers: *readHeaders
          content:
            application/json:
              schema:
                type: array
                items:
                  type: object
                  additionalProperties: false
                  required: [targets, labels]
                  properties: {targets: &strings {type: array, items: {type: string}}, labels: {$ref: "#/components/schemas/Texts"}}
        default: {$ref: "#/components/responses/Error"}

  /v1/cluster:
    get:
      tags: [cluster]
      operationId: getCluster
      summary: The cluster as this node knows it, with or without a quorum
      responses: &clusterResponses
        "200": {description: The cluster, content: {application/json: {schema: {$ref: "#/components/schemas/Cluster"}}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/expiry:
    get:
      tags: [cluster]
      operationId: getExpiry
      summary: The leader's account of the leases, and of what holds them
      responses:
        "200": {description: The account, content: {application/json: {schema: {$ref: "#/components/schemas/Expiry"}}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/bridge:
    get:
      tags: [cluster]
      operationId: getBridge
      summary: The leader's account of the bridge to Eureka; its counts start again with each leader
      responses:
        "200": {description: The account, content: {application/json: {schema: {$ref: "#/components/schemas/Bridge"}}}}
        "404": {$ref: "#/components/responses/Off"}
        default: {$ref: "#/components/responses/Error"}
  /v1/bridge/instances:
    get:
      tags: [cluster]
      operationId: listBridgedInstances
      summary: The instances that still renew on Eureka
      parameters: *read
      responses:
        "200":
          description: The instances
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [instances]
                properties: {instances: {type: array, items: {$ref: "#/components/schemas/BridgedInstance"}}}
        "404": {$ref: "#/components/responses/Off"}
        default: {$ref: "#/components/responses/Error"}
  /v1/regions:
    get:
      tags: [cluster]
      operationId: getRegions
      summary: This node's copies of remote regions
      responses:
        "200": {description: The regions, content: {application/json: {schema: {$ref: "#/components/schemas/Regions"}}}}
        "404": {$ref: "#/components/responses/Off"}
        default: {$ref: "#/components/responses/Error"}

  /v1/admin/members:
    post:
      tags: [admin]
      operationId: changeMembers
      summary: Add or remove a member, or hand over leadership
      description: A change that would lose the quorum is refused with 409.
      security: &operator [basic: [], proof: []]
      parameters:
        - {name: action, in: query, required: true, schema: {type: string, enum: [add, add-replica, remove, lead]}}
        - {name: id, in: query, description: The member; lead needs none, schema: {type: string}}
        - {name: address, in: query, description: HOST:PORT of a member to add, schema: {type: string}}
      responses: *clusterResponses
  /v1/admin/backup:
    get:
      tags: [admin]
      operationId: backup
      summary: A backup of the registry
      security: *operator
      responses:
        "200": {description: The backup, content: &backup {application/octet-stream: {schema: {type: string, format: binary}}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/admin/restore:
    post:
      tags: [admin]
      operationId: restore
      summary: Restore the registry from a backup
      security: *operator
      requestBody: {required: true, content: *backup}
      responses: *done
  /v1/admin/expiry/pause:
    post:
      tags: [admin]
      operationId: pauseExpiry
      summary: Hold every lease for a time
      security: *operator
      parameters: [{name: for, in: query, required: true, description: A duration from 1s to 168h, schema: {type: string, example: 30m}}]
      responses: *done
  /v1/admin/expiry/resume:
    post: {tags: [admin], operationId: resumeExpiry, summary: End a pause, security: *operator, responses: *done}
  /v1/admin/snapshot:
    post: {tags: [admin], operationId: snapshot, summary: Have this node take a Raft snapshot, security: *operator, responses: *done}
  /v1/admin/digest:
    get:
      tags: [admin]
      operationId: getDigest
      summary: A digest of this node's state, which is the same on every node at the same index
      security: *operator
      responses:
        "200":
          description: The digest
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [index, digest]
                properties: {index: {$ref: "#/components/schemas/Count"}, digest: {type: string}}
        default: {$ref: "#/components/responses/Error"}

  /healthz:
    get:
      tags: [probes]
      operationId: getHealth
      summary: 200 while the process works
      security: []
      responses: &textResponses
        "200": {description: Text, content: &text {text/plain: {schema: {type: string}}}}
        default: {$ref: "#/components/responses/Error"}
  /readyz:
    get:
      tags: [probes]
      operationId: getReady
      summary: 200 while the node can take writes and heartbeats, and else 503
      security: []
      parameters: [{name: reads, in: query, allowEmptyValue: true, description: Ask only about reads in the default mode, schema: {type: string}}]
      responses: *textResponses
  /actuator/health:
    get:
      tags: [probes]
      operationId: getActuatorHealth
      summary: Spring's form of /readyz, with the names of the groups
      security: []
      responses: &actuatorResponses
        "200": {description: UP, content: &health {application/json: {schema: {$ref: "#/components/schemas/Health"}}}}
        "503": {description: OUT_OF_SERVICE, content: *health}
  /actuator/health/liveness:
    get: {tags: [probes], operationId: getLiveness, summary: Spring's form of /healthz, security: [], responses: {"200": {description: UP, content: *health}}}
  /actuator/health/readiness:
    get: {tags: [probes], operationId: getReadiness, summary: Spring's form of /readyz, security: [], responses: *actuatorResponses}
  /metrics:
    get: {tags: [probes], operationId: getMetrics, summary: Metrics in Prometheus's format, responses: *textResponses}
  /v1/openapi.json:
    get:
      tags: [probes]
      operationId: getOpenAPI
      summary: This document
      responses:
        "200": {description: The document, content: {application/json: {schema: {type: object}}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/openapi.yaml:
    get:
      tags: [probes]
      operationId: getOpenAPIYAML
      summary: This document as YAML
      responses:
        "200": {description: The document, content: {application/yaml: {}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/dashboard/node:
    get:
      tags: [dashboard]
      operationId: getDashboardNode
      summary: This node and the caller, with or without a quorum
      responses:
        "200": {description: The node, content: {application/json: {schema: {$ref: "#/components/schemas/Node"}}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/dashboard/charts:
    get:
      tags: [dashboard]
      operationId: listSamples
      summary: This node's samples of the last half hour, oldest first
      responses:
        "200": {description: The samples, content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Sample"}}}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/dashboard/apps:
    get:
      tags: [dashboard]
      operationId: summarizeApplications
      summary: Applications with their counts, those in trouble first
      parameters:
        - $ref: "#/components/parameters/consistency"
        - {name: app, in: query, description: A whole name, schema: {type: string}}
        - {name: q, in: query, description: A part of a name, schema: {type: string}}
        - {name: health, in: query, schema: &appHealth {type: string, enum: [down, degraded, healthy]}}
        - &offset {name: offset, in: query, schema: {type: integer, minimum: 0, default: 0}}
        - &limit {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 500, default: 50}}
      responses:
        "200": {description: A part of the list, headers: *readHeaders, content: {application/json: {schema: {$ref: "#/components/schemas/AppList"}}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/dashboard/instances:
    get:
      tags: [dashboard]
      operationId: searchInstances
      summary: Instances, by application and id
      parameters:
        - $ref: "#/components/parameters/consistency"
        - {name: app, in: query, schema: {type: string}}
        - {name: zone, in: query, schema: {type: string}}
        - {name: q, in: query, description: "Up to eight words, each in a name, id, VIP, address or key=value", schema: {type: string}}
        - {name: late, in: query, allowEmptyValue: true, description: Only the instances that have missed a heartbeat, schema: {type: string}}
        - $ref: "#/components/parameters/status"
        - *offset
        - *limit
      responses:
        "200": {description: A part of the list, headers: *readHeaders, content: {application/json: {schema: {$ref: "#/components/schemas/InstanceList"}}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/dashboard/instance:
    get:
      tags: [dashboard]
      operationId: describeInstance
      summary: One instance with its lease
      parameters:
        - $ref: "#/components/parameters/consistency"
        - {name: app, in: query, required: true, schema: {type: string}}
        - {name: id, in: query, required: true, schema: {type: string}}
      responses:
        "200": {description: The instance, headers: *readHeaders, content: {application/json: {schema: {$ref: "#/components/schemas/InstanceRow"}}}}
        default: {$ref: "#/components/responses/Error"}

components:
  securitySchemes:
    basic: {type: http, scheme: basic, description: A user of --users-file}
    proof: {type: apiKey, in: header, name: X-Eureka-Proof, description: A signature made with the cluster key; the eurekad commands send it}

  parameters:
    app: {name: app, in: path, required: true, description: In any letter case, schema: {type: string}}
    id: {name: id, in: path, required: true, schema: {type: string}}
    apps: {name: app, in: query, description: Only these applications, schema: *strings}
    status: {name: status, in: query, description: Only instances of this status, schema: {$ref: "#/components/schemas/Status"}}
    lastDirty: {name: lastDirtyTimestamp, in: query, description: When the instance last changed itself, schema: {$ref: "#/components/schemas/Milliseconds"}}
    consistency: {name: X-Eureka-Consistency, in: header, description: In place of the node's default, schema: &mode {type: string, enum: [strict, available, local]}}
    compact: {name: X-Eureka-Accept, in: header, description: compact trims each instance to what routing needs, schema: {type: string, enum: [full, compact]}}

  responses:
    Applications:
      description: A list; JSON if Accept asks for it, and else XML
      headers: *readHeaders
      content: {application/json: {schema: {$ref: "#/components/schemas/Applications"}}, application/xml: {}}
    Instance:
      description: The instance; JSON if Accept asks for it, and else XML
      headers: *readHeaders
      content: {application/json: {schema: {$ref: "#/components/schemas/InstanceDocument"}}, application/xml: {}}
    NotFound: {description: It is not registered}
    "Off": {description: The node does not run this}
    Error:
      description: |
        A line that names the cause: 400 for bad input, 401 and 403 for credentials and roles, 404 for no such instance
        or member, 503 without a quorum. After a 503 a write may or may not have taken effect.
      content: *text
    SilentError:
      description: Like any other error, but with an empty body, as Eureka's clients need
      headers:
        X-Eureka-Error: {description: The cause, required: true, schema: {type: string}}

  schemas:
    Status: {type: string, enum: [UP, DOWN, STARTING, OUT_OF_SERVICE, UNKNOWN]}
    Kind: {type: string, enum: [registered, overridden, override-deleted, metadata-changed, cancelled, expired]}
    Count: {type: integer, format: int64, minimum: 0}
    Milliseconds: {type: integer, format: int64, description: Since the Unix epoch}
    QuotedMilliseconds: {type: string, pattern: "^[0-9]+$", description: Since the Unix epoch}
    Time: {type: string, format: date-time}
    Texts: {type: object, additionalProperties: {type: string}}
    Port:
      type: object
      additionalProperties: false
      required: [$, "@enabled"]
      properties: {$: {type: integer}, "@enabled": {type: string, enum: ["true", "false"]}}
    Instance:
      type: object
      additionalProperties: false
      description: The compact form has only the required fields, the VIPs and asgName.
      required: [instanceId, app, hostName, ipAddr, status, port, securePort, dataCenterInfo, lastUpdatedTimestamp, actionType]
      properties: &instanceFields
        instanceId: {type: string, description: Unique within the application}
        app: {type: string}
        hostName: {type: string}
        ipAddr: {type: string}
        status: {$ref: "#/components/schemas/Status"}
        overriddenStatus: {$ref: "#/components/schemas/Status"}
        port: {$ref: "#/components/schemas/Port"}
        securePort: {$ref: "#/components/schemas/Port"}
        countryId: {type: integer}
        dataCenterInfo:
          type: object
          additionalProperties: false
          required: [name]
          properties:
            "@class": {type: string}
            name: {type: string, enum: [MyOwn, Netflix, Amazon]}
            metadata: {$ref: "#/components/schemas/Texts"}
        leaseInfo:
          type: object
          additionalProperties: false
          properties:
            renewalIntervalInSecs: {type: integer}
            durationInSecs: {type: integer}
            registrationTimestamp: {$ref: "#/components/schemas/Milliseconds"}
            lastRenewalTimestamp: {$ref: "#/components/schemas/Milliseconds"}
            evictionTimestamp: {$ref: "#/components/schemas/Milliseconds"}
            serviceUpTimestamp: {$ref: "#/components/schemas/Milliseconds"}
        metadata: {$ref: "#/components/schemas/Texts"}
        sid: {type: string}
        appGroupName: {type: string}
        asgName: {type: string}
        homePageUrl: {type: string}
        statusPageUrl: {type: string}
        healthCheckUrl: {type: string}
        secureHealthCheckUrl: {type: string}
        vipAddress: {type: string, description: Separated by commas}
        secureVipAddress: {type: string, description: Separated by commas}
        isCoordinatingDiscoveryServer: {type: string}
        lastUpdatedTimestamp:
          description: A number in the compact form
          oneOf: [$ref: "#/components/schemas/QuotedMilliseconds", $ref: "#/components/schemas/Milliseconds"]
        lastDirtyTimestamp: {$ref: "#/components/schemas/QuotedMilliseconds"}
        actionType: {type: string, enum: [ADDED, MODIFIED, DELETED]}
    NewInstance:
      type: object
      description: The usual form. A node also takes any other that has one meaning, such as a bare port number.
      required: [app, hostName, ipAddr, dataCenterInfo]
      properties: *instanceFields
    Registration: {type: object, required: [instance], properties: {instance: {$ref: "#/components/schemas/NewInstance"}}}
    InstanceDocument: {type: object, additionalProperties: false, required: [instance], properties: {instance: {$ref: "#/components/schemas/Instance"}}}
    Application:
      type: object
      additionalProperties: false
      required: [name, instance]
      properties: {name: {type: string}, instance: {type: array, items: {$ref: "#/components/schemas/Instance"}}}
    Applications:
      type: object
      additionalProperties: false
      required: [applications]
      properties:
        applications:
          type: object
          additionalProperties: false
          required: [versions__delta, apps__hashcode, application]
          properties:
            versions__delta: {type: string}
            apps__hashcode: {type: string, example: DOWN_1_UP_2_}
            application: {type: array, items: {$ref: "#/components/schemas/Application"}}

    Events:
      type: object
      additionalProperties: false
      required: [events, more]
      properties:
        events: {type: array, items: {$ref: "#/components/schemas/Event"}}
        more: {type: boolean, description: "Older events match too; the last one's revision, as before, gets them"}
        keptSince: {type: string, format: date-time, description: "The time of the oldest event that is kept, if the search came to it and older ones were dropped"}
    Event:
      type: object
      additionalProperties: false
      required: [revision, time, kind, app, id, status, by]
      properties:
        revision: {$ref: "#/components/schemas/Count"}
        time: {$ref: "#/components/schemas/Time"}
        kind: {$ref: "#/components/schemas/Kind"}
        app: {type: string}
        id: {type: string}
        status: {$ref: "#/components/schemas/Status"}
        detail: {type: string, example: after 1m30.1s of silence}
        by:
          type: object
          additionalProperties: false
          properties:
            user: {type: string}
            address: {type: string}
            agent: {type: string, description: The request's DiscoveryIdentity-Name}
            via: {type: string, description: "The member, or the bridge, that took the request"}

    Cluster:
      type: object
      additionalProperties: false
      required: [node, leader, term, index, members]
      properties:
        node: {type: string}
        leader: {type: string, description: Empty for none}
        term: {$ref: "#/components/schemas/Count"}
        index: {$ref: "#/components/schemas/Count"}
        members:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [id, address, voter, reachable, index, lag]
            properties:
              id: {type: string}
              address: {type: string}
              voter: {type: boolean}
              replica: {type: boolean, description: It is meant never to vote}
              reachable: {type: boolean}
              index: {type: integer, format: int64, description: The last entry that it had applied about a second ago}
              lag: {type: integer, format: int64, description: How many entries it was behind then}
    Expiry:
      type: object
      additionalProperties: false
      required: [leases, late, held, renewals, expectedRenewalsPerSecond, selfPreservation, holds]
      properties:
        leases: {type: integer}
        late: {type: integer, description: Over a second late by their own interval}
        held: {type: integer, description: Past their end}
        renewals: {type: integer, format: int64, description: Accepted since this leader was elected}
        expectedRenewalsPerSecond: {type: number}
        selfPreservation: {type: boolean, description: The option is on}
        holds:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [reason]
            properties:
              reason: {type: string, enum: [paused, self-preservation, unreachable, grace]}
              via: {type: string, description: What cannot be reached}
              seconds: {type: number, description: "What is left of a pause, or how long past its end self-preservation holds a lease"}
    Bridge:
      type: object
      additionalProperties: false
      required: [bridged, polled, direct, received, repaired, peers]
      properties:
        bridged: {type: integer, description: Instances that renew on Eureka}
        polled: {type: integer, description: Those of them that Eureka does not replicate here}
        direct: {type: integer, description: Instances that renew here}
        received: {type: integer, format: int64, description: Writes and heartbeats from Eureka}
        repaired: {type: integer, format: int64, description: Differences that were mended}
        peers:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [url, reachable, queued, sent, dropped]
            properties:
              url: {type: string}
              reachable: {type: boolean}
              queued: {$ref: "#/components/schemas/Count"}
              sent: {$ref: "#/components/schemas/Count"}
              dropped: {$ref: "#/components/schemas/Count"}
              contacted: {$ref: "#/components/schemas/Time"}
              reconciled: {$ref: "#/components/schemas/Time"}
              error: {type: string}
    BridgedInstance:
      type: object
      additionalProperties: false
      required: [app, id, hostName, status, renewed, polled, peer]
      properties:
        app: {type: string}
        id: {type: string}
        hostName: {type: string}
        status: {$ref: "#/components/schemas/Status"}
        renewed: {$ref: "#/components/schemas/Time"}
        polled: {type: boolean}
        peer: {type: boolean, description: It is one of the Eureka servers themselves}
    Regions:
      type: object
      additionalProperties: false
      required: [fallback, regions]
      properties:
        fallback: {type: boolean}
        regions:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [name, urls, reachable, source, instances]
            properties:
              name: {type: string}
              urls: *strings
              apps: *strings
              reachable: {type: boolean}
              source: {type: string, enum: [watch, poll, backup, ""]}
              synced: {$ref: "#/components/schemas/Time"}
              instances: {type: integer}
              error: {type: string}
    Health:
      type: object
      additionalProperties: false
      required: [status]
      properties: {status: {type: string, enum: [UP, OUT_OF_SERVICE]}, groups: *strings}

    Tally: {type: object, additionalProperties: {type: integer}, description: A count for each status or health}
    Node:
      type: object
      additionalProperties: false
      required: [time, cluster, consistency, hasState, counts, user]
      properties:
        time: {$ref: "#/components/schemas/Milliseconds"}
        cluster: {$ref: "#/components/schemas/Cluster"}
        consistency: *mode
        hasState: {type: boolean, description: It has had the cluster's state}
        counts: {$ref: "#/components/schemas/Tally"}
        user:
          type: object
          additionalProperties: false
          required: [name, role]
          properties: {name: {type: string}, role: {type: string, enum: [read, register, operate]}, apps: *strings}
    Sample:
      type: object
      additionalProperties: false
      required: [time, instances, up, expiries, renewals, expected]
      properties:
        time: {$ref: "#/components/schemas/Milliseconds"}
        instances: {type: integer}
        up: {type: integer}
        expiries: {type: integer, description: Since the sample before}
        renewals: {type: number, nullable: true, description: A second}
        expected: {type: number, nullable: true, description: A second}
    AppList:
      type: object
      additionalProperties: false
      required: [total, healths, apps]
      properties:
        total: {type: integer}
        healths: {$ref: "#/components/schemas/Tally"}
        apps:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [name, health, counts, zones, moreZones]
            properties:
              name: {type: string}
              health: *appHealth
              counts: {$ref: "#/components/schemas/Tally"}
              zones:
                type: array
                items:
                  type: object
                  additionalProperties: false
                  required: [name, up, total]
                  properties: {name: {type: string}, up: {type: integer}, total: {type: integer}}
              moreZones: {type: integer}
    InstanceList:
      type: object
      additionalProperties: false
      required: [total, counts, instances]
      properties:
        total: {type: integer}
        counts: {$ref: "#/components/schemas/Tally"}
        instances: {type: array, items: {$ref: "#/components/schemas/InstanceRow"}}
    InstanceRow:
      type: object
      additionalProperties: false
      description: A list leaves out reported, lease, via and document.
      required: [app, id, status, address, zone, registered, renewed, late]
      properties:
        app: {type: string}
        id: {type: string}
        status: {$ref: "#/components/schemas/Status"}
        override: {$ref: "#/components/schemas/Status"}
        address: {type: string}
        zone: {type: string}
        registered: {$ref: "#/components/schemas/Milliseconds"}
        renewed: {$ref: "#/components/schemas/Milliseconds"}
        late: {type: boolean, description: It has missed a heartbeat}
        reported: {$ref: "#/components/schemas/Status"}
        lease: {type: number, description: The seconds of silence that end it}
        via: {type: string, description: What its last heartbeat came through}
        document: {$ref: "#/components/schemas/Instance"}
