apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: eurekad
  labels:
    app.kubernetes.io/name: eurekad
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: eurekad
