# One Calve job, with Flink embedded. See docs/deploying.md.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: clicks
spec:
  # A second pod would read the same records, so scale with CPUs and --parallelism.
  replicas: 1
  # Two jobs at once are safe but waste work, and two cannot share Pub/Sub's state folder.
  strategy:
    type: Recreate
  selector:
    matchLabels:
      app.kubernetes.io/name: clicks
  template:
    metadata:
      labels:
        app.kubernetes.io/name: clicks
    spec:
      # For the last commit. A job that is killed before it reads those records again.
      terminationGracePeriodSeconds: 120
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: calve
          # From "CALVE_WITH=aws ./package image registry.example.com/calve".
          image: registry.example.com/calve:0.2.0
          args:
            - kafka-to-iceberg
            - --bootstrapServers=kafka.example.com:9092
            - --topics=clicks
            - --catalogUri=https://catalog.example.com
            # Calve reads the file, and again if the catalog refuses the token, so it can be rotated.
            - '--catalogProperties={"token":"${file:/secrets/catalog-token}"}'
            - --table=db.clicks
            - --parallelism=2
            - --metricsPort=9464
            - --metricsHost=0.0.0.0
          ports:
            - name: metrics
              containerPort: 9464
          resources:
            requests:
              cpu: 2
              memory: 2Gi
            limits:
              # The heap is 60% of this.
              memory: 2Gi
          # The port opens before the launch's checks, which may wait for a database.
          startupProbe:
            httpGet: {path: /livez, port: metrics}
            periodSeconds: 5
            failureThreshold: 60
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /livez, port: metrics}
            periodSeconds: 30
            timeoutSeconds: 10
            failureThreshold: 4
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: temporary, mountPath: /tmp}
            - {name: secrets, mountPath: /secrets, readOnly: true}
      volumes:
        # Spilled rows, lookup tables and the key index of upserts. None of it has to last.
        - name: temporary
          emptyDir: {}
        - name: secrets
          secret:
            secretName: calve
        # pubsub-to-iceberg needs a volume that outlasts the pod. Mount a persistentVolumeClaim at
        # /state, and add --stateDir=/state. On an emptyDir, acknowledged messages would be lost.
