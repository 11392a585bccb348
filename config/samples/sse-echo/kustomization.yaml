apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - bridge.yaml
configMapGenerator:
  - name: sse-echo
    files: [echo.mjs]
generatorOptions:
  # Kustomize does not know that the Bridge refers to the name.
  disableNameSuffixHash: true
