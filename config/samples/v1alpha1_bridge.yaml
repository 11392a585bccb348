# The smallest Bridge. It reads two Secrets in its namespace:
#
#   kubectl create secret generic chat --from-file=token=bot-token.txt
#   kubectl create secret generic model --from-file=apiKey=anthropic-key.txt
apiVersion: parley.dev/v1alpha1
kind: Bridge
metadata:
  name: team
spec:
  platforms:
    - name: telegram
      type: telegram
      secretRef:
        name: chat
      # Write to the bot directly and it tells you your id. An empty list admits nobody.
      allowedUsers: ["12345"]
  providers:
    - name: anthropic
      type: anthropic
      secretRef:
        name: model
  agent:
    engine: claude
