apiVersion: v1
kind: Config
current-context: e2e
contexts:
  - {name: e2e, context: {cluster: e2e, user: e2e}}
clusters:
  - {name: e2e, cluster: {server: "https://127.0.0.1:443", certificate-authority: /run/e2e/server.crt}}
users:
  - {name: e2e, user: {token: "TOKEN"}}
