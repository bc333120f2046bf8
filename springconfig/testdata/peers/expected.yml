# For eurekad serve --config, from testdata/peers/application.yml
# Active profiles: peer1
http: 0.0.0.0:8761
users-file: users.yml
self-preservation: true
bridge: http://eureka:in-the-file@peer2.example:8761/eureka/,http://eureka:in-the-file@peer3.example:8761/eureka/

# To do:
# - bridge must name every Eureka server that keeps running, and none that eurekad replaces. Add eurekad's URL to their service-url.
# - This is a lone node. For a cluster, run three, each with its own node-id and the same key from eurekad keygen:
#     node-id: n1
#     peers: n1=peer1.example:8861,n2=peer2.example:8861,n3=peer3.example:8861
#     cluster-key-file: cluster.key

# Not carried over:
# - eureka.instance.hostname: eurekad is not a Eureka client, and does not register itself
# - login: it is not a setting of Eureka's server, though a placeholder may refer to it
# - spring.security.user.roles: the user gets the role operate, which may do all that Eureka's API allows

# Documents that are not active (see --profile):
# - spring.config.activate.on-profile: peer2
