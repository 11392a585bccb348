# A listed user's first message binds a chat by itself. Declare a binding to give a chat its own settings.
apiVersion: parley.dev/v1alpha1
kind: ChannelBinding
metadata:
  name: backend
spec:
  bridge: team
  platform: telegram
  chat: "-1001234567890"
  systemPrompt: You work with the backend team. Keep answers short.
