# What clients use: http://eurekad:8761/eureka/
apiVersion: v1
kind: Service
metadata:
  name: eurekad
  labels:
    app.kubernetes.io/name: eurekad
spec:
  selector:
    app.kubernetes.io/name: eurekad
  ports:
    - name: http
      port: 8761
      targetPort: http
---
# Gives each pod a name that outlasts its address, such as eurekad-0.eurekad-peers.
apiVersion: v1
kind: Service
metadata:
  name: eurekad-peers
  labels:
    app.kubernetes.io/name: eurekad
spec:
  clusterIP: None
  publishNotReadyAddresses: true # No pod is ready until it has found its peers.
  selector:
    app.kubernetes.io/name: eurekad
  ports:
    - name: cluster
      port: 8861
      targetPort: cluster
