# A Bridge whose engine is echo.mjs. It needs no model, only the bot's token:
#
#   kubectl create secret generic chat --from-file=token=bot-token.txt
#   kubectl apply -k config/samples/sse-echo
apiVersion: parley.dev/v1alpha1
kind: Bridge
metadata:
  name: echo
spec:
  platforms:
    - name: telegram
      type: telegram
      secretRef:
        name: chat
      allowedUsers: ["12345"]
  engines:
    - name: echo
      protocol: sse
      command: [node, /opt/echo/echo.mjs]
      url: http://127.0.0.1:8787/chat
  agent:
    engine: echo
    pod:
      volumes:
        - name: echo
          configMap:
            name: sse-echo
      volumeMounts:
        - name: echo
          mountPath: /opt/echo
          readOnly: true
