apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - bases/parley.dev_bridges.yaml
  - bases/parley.dev_channelbindings.yaml
  - bases/parley.dev_conversations.yaml
  - bases/parley.dev_turns.yaml
