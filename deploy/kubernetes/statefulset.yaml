apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: eurekad
  labels:
    app.kubernetes.io/name: eurekad
spec:
  replicas: 3 # as many as --peers names
  serviceName: eurekad-peers
  podManagementPolicy: Parallel # A first start needs every peer, and a later one a majority.
  minReadySeconds: 10
  selector:
    matchLabels:
      app.kubernetes.io/name: eurekad
  template:
    metadata:
      labels:
        app.kubernetes.io/name: eurekad
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false # They would be named EUREKAD_*, as eurekad's settings are.
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - topologyKey: topology.kubernetes.io/zone
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway # DoNotSchedule is firmer, if every node has this label.
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: eurekad
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: DoNotSchedule
          nodeTaintsPolicy: Honor
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: eurekad
      containers:
        - name: eurekad
          image: eurekad
          args:
            - serve
            - --node-id=$(POD_NAME)
            - --peers=eurekad-0=eurekad-0.eurekad-peers:8861,eurekad-1=eurekad-1.eurekad-peers:8861,eurekad-2=eurekad-2.eurekad-peers:8861
            - --http=0.0.0.0:8761
            - --cluster-addr=0.0.0.0:8861
            - --cluster-key-file=/etc/eurekad/cluster.key
            - --data-dir=/data/eurekad
            - --log-format=json
          env:
            - name: POD_NAME
              valueFrom:
                fieldRef:
                  fieldPath: metadata.name
          ports:
            - name: http
              containerPort: 8761
            - name: cluster
              containerPort: 8861
          # /healthz does not depend on a quorum, so no pod is restarted for its peers' faults.
          startupProbe:
            httpGet:
              path: /healthz
              port: http
            periodSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet:
              path: /healthz
              port: http
            periodSeconds: 10
            timeoutSeconds: 3
          readinessProbe:
            httpGet:
              path: /readyz
              port: http
            periodSeconds: 2
            timeoutSeconds: 3 # A node answers within 2.5 s, even during an election.
            failureThreshold: 2
          lifecycle:
            preStop:
              sleep:
                seconds: 5 # Serve on until the Service has stopped sending clients here.
          resources:
            requests:
              cpu: 250m
              memory: 256Mi
            limits:
              memory: 1Gi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: data
              mountPath: /data
            - name: secrets
              mountPath: /etc/eurekad
              readOnly: true
      volumes:
        - name: secrets
          secret:
            secretName: eurekad
            defaultMode: 288 # 0440
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests:
            storage: 5Gi
