# Set the image and the validator's URL, then: kubectl apply -f docker/kubernetes.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: checkgate
spec:
  replicas: 2
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels: {app: checkgate}
  template:
    metadata:
      labels: {app: checkgate}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "9001"}
    spec:
      # The drain, 3 s, and then the longest exchange, 10.3 s.
      terminationGracePeriodSeconds: 20
      automountServiceAccountToken: false
      containers:
        - name: checkgate
          image: checkgate:0.2.0
          env:
            - {name: CHECKGATE_VALIDATOR_URLS, value: "http://validator:8080/check"}
            # Without a CPU limit the JVM would start an event loop for each core of the node.
            - name: CPUS
              valueFrom: {resourceFieldRef: {resource: requests.cpu}}
            - {name: JDK_JAVA_OPTIONS, value: "-Xmx512m -XX:ActiveProcessorCount=$(CPUS)"}
          ports:
            - {name: http, containerPort: 9000}
            - {name: management, containerPort: 9001}
          # No CPU limit: throttling pauses the event loops for longer than the SLA can spare.
          resources:
            requests: {cpu: "2", memory: 1Gi}
            limits: {memory: 1Gi}
          # /healthz is 503 during the warm-up, up to 10 s, and during the drain.
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 1
            failureThreshold: 60
          readinessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 1
            failureThreshold: 2
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 3
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
          # Netty unpacks its native libraries there.
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: tmp, emptyDir: {}}
---
apiVersion: v1
kind: Service
metadata:
  name: checkgate
spec:
  selector: {app: checkgate}
  ports:
    - {name: http, port: 9000, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: checkgate
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: checkgate}
