# Agent pods dial this. Only the leader listens; a pod that reaches the standby is refused and dials again.
apiVersion: v1
kind: Service
metadata:
  name: parley-gateway
  namespace: parley-system
spec:
  selector:
    app.kubernetes.io/name: parley
    app.kubernetes.io/component: manager
  ports:
    - name: gateway
      port: 8443
      targetPort: gateway
