# Lets an overlay's `images` reach the image named in PARLEY_AGENT_IMAGE.
images:
  - kind: Deployment
    path: spec/template/spec/containers[]/env[]/value
