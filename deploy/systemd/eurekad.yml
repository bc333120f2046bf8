# The keys are the flags of eurekad serve. Relative paths start at /etc/eurekad.

# Anyone who reaches this address can change the registry, unless there is a users-file.
http: 127.0.0.1:8761
# users-file: users.yml

# For a cluster, set these before the first start. Only node-id differs between the nodes.
# node-id: n1
# peers: n1=host1:8861,n2=host2:8861,n3=host3:8861
# cluster-key-file: cluster.key
