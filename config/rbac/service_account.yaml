apiVersion: v1
kind: ServiceAccount
metadata:
  name: parley-manager
  namespace: parley-system
