# For eurekad serve --config, from testdata/production/application.properties, testdata/production/application-tls.yml
# Active profiles: prod, tls, limits
http: 0.0.0.0:8443
base-path: /registry
tls-cert-file: eurekad-cert.pem
tls-key-file: eurekad-key.pem
users-file: users.yml
self-preservation: true
delta-retention: 5m0s
fetch-rate: 500
full-fetch-rate: 20
fetch-burst: 10
privileged-client:
    - gateway
    - prometheus
log-level: warn
bridge: https://b.eu.example:8443/registry/eureka/,https://c.eu.example:8443/registry/eureka/
remote-region:
    - us-east-1=https://us.example/eureka/
remote-region-apps:
    - us-east-1=BILLING,LEDGER
remote-region-fallback: true

# To do:
# - eurekad reads PEM files. Make them from the key store:
#     keytool -importkeystore -srckeystore testdata/production/registry.p12 -destkeystore export.p12 -deststoretype PKCS12
#     openssl pkcs12 -in export.p12 -nokeys -out eurekad-cert.pem
#     openssl pkcs12 -in export.p12 -nocerts -nodes -out eurekad-key.pem && rm export.p12
# - Start eurekad with the user's password, as clients send it, in the variable REGISTRY_PASSWORD.
# - The credentials in eureka.client.service-url.b may come from the environment, and are left out. To use them, give the whole of bridge in EUREKAD_BRIDGE.
# - bridge must name every Eureka server that keeps running, and none that eurekad replaces. Add eurekad's URL to their service-url.
# - This is a lone node. For a cluster, run three, each with its own node-id and the same key from eurekad keygen:
#     node-id: n1
#     peers: n1=a.eu.example:8861,n2=b.eu.example:8861,n3=c.eu.example:8861
#     cluster-key-file: cluster.key

# Not carried over:
# - eureka.client.service-url.a: it names only this server; to run beside it for a while, set bridge to its URL
# - eureka.client.service-url.retired: no availability zone of this server's region has that name
# - eureka.instance.hostname: eurekad is not a Eureka client, and does not register itself
# - eureka.server.renewal-percent-threshold: self-preservation goes by each instance's own renewal interval, and starts when over 15% are late
# - server.ssl.client-auth: eurekad requires a client certificate or asks for none; tls-client-ca-file requires one
# - server.ssl.key-store-password: eurekad reads PEM files that are not encrypted
# - server.ssl.key-store-type: eurekad reads PEM files that are not encrypted
# - spring.application.name: it configures Spring itself
