# One Calve job for Flink's Kubernetes operator, 1.10 or later. See docs/deploying.md.
apiVersion: flink.apache.org/v1beta1
kind: FlinkDeployment
metadata:
  name: clicks
spec:
  # Built from the Dockerfile beside this file.
  image: registry.example.com/calve-flink:0.2.0
  flinkVersion: v1_20
  serviceAccount: flink
  flinkConfiguration:
    # Flink needs these on Java 17. The operator replaces the image's configuration, which has them,
    # and adds them itself only from 1.11, if its Helm chart's defaults are kept.
    env.java.opts.all: >-
      --add-exports=java.base/sun.net.util=ALL-UNNAMED
      --add-exports=java.rmi/sun.rmi.registry=ALL-UNNAMED
      --add-exports=java.security.jgss/sun.security.krb5=ALL-UNNAMED
      --add-opens=java.base/java.io=ALL-UNNAMED
      --add-opens=java.base/java.lang=ALL-UNNAMED
      --add-opens=java.base/java.lang.reflect=ALL-UNNAMED
      --add-opens=java.base/java.net=ALL-UNNAMED
      --add-opens=java.base/java.nio=ALL-UNNAMED
      --add-opens=java.base/java.text=ALL-UNNAMED
      --add-opens=java.base/java.time=ALL-UNNAMED
      --add-opens=java.base/java.util=ALL-UNNAMED
      --add-opens=java.base/java.util.concurrent=ALL-UNNAMED
      --add-opens=java.base/java.util.concurrent.atomic=ALL-UNNAMED
      --add-opens=java.base/java.util.concurrent.locks=ALL-UNNAMED
      --add-opens=java.base/sun.nio.ch=ALL-UNNAMED
    taskmanager.numberOfTaskSlots: "2"
    # Writers buffer rows on the heap, and nothing uses Flink's managed memory.
    taskmanager.memory.managed.size: "0"
    metrics.reporter.prometheus.factory.class: org.apache.flink.metrics.prometheus.PrometheusReporterFactory
    metrics.reporter.prometheus.port: "9249"
    kubernetes.operator.job.restart.failed: "true"
  jobManager:
    resource:
      memory: 2048m
      cpu: 1
  taskManager:
    resource:
      memory: 4096m
      cpu: 2
  podTemplate:
    spec:
      containers:
        - name: flink-main-container
          ports:
            - name: metrics
              containerPort: 9249
          env:
            - name: CATALOG_CREDENTIAL
              valueFrom:
                secretKeyRef:
                  name: calve
                  key: catalog-credential
  job:
    jarURI: local:///opt/flink/usrlib/calve-flink.jar
    entryClass: dev.calve.templates.KafkaToIceberg
    args:
      - --bootstrapServers=kafka.example.com:9092
      - --topics=clicks
      - --catalogUri=https://catalog.example.com
      - '--catalogProperties={"credential":"${env:CATALOG_CREDENTIAL}"}'
      - --partitionBy=hour(ts)
      # Flink drops all that follows a "#" or a line break in a flag. With this one last, such a job
      # is refused.
      - --table=db.clicks
    parallelism: 2
    # The table is the checkpoint, so no state has to outlive a pod. Not so for Pub/Sub.
    upgradeMode: stateless
