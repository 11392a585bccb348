apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - v1alpha1_bridge.yaml
  - v1alpha1_channelbinding.yaml
