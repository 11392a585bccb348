apiVersion: apps/v1
kind: Deployment
metadata:
  name: parley-manager
  namespace: parley-system
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: parley
      app.kubernetes.io/component: manager
  template:
    metadata:
      labels:
        app.kubernetes.io/name: parley
        app.kubernetes.io/component: manager
    spec:
      serviceAccountName: parley-manager
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: parley
              app.kubernetes.io/component: manager
      containers:
        - name: manager
          image: parley:dev
          env:
            - name: PARLEY_NAMESPACE
              valueFrom:
                fieldRef:
                  fieldPath: metadata.namespace
            - name: PARLEY_POD_NAME
              valueFrom:
                fieldRef:
                  fieldPath: metadata.name
            - name: PARLEY_GATEWAY_ADDRESS
              value: parley-gateway.$(PARLEY_NAMESPACE).svc:8443
            - name: PARLEY_AGENT_IMAGE
              value: parley-agent:dev
          ports:
            - name: gateway
              containerPort: 8443
            - name: probes
              containerPort: 8081
          livenessProbe:
            httpGet:
              path: /healthz
              port: probes
            periodSeconds: 20
            timeoutSeconds: 5
          readinessProbe:
            httpGet:
              path: /readyz
              port: probes
            # A restarted leader is out of the gateway's Service until this passes.
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 5
          resources:
            requests:
              cpu: 100m
              memory: 128Mi
            limits:
              memory: 1Gi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          terminationMessagePolicy: FallbackToLogsOnError
