# Turns on each optional part of the chart, for helm lint.
image: {repository: registry.example.org/hpc, tag: "1"}
imagePullSecrets: [{name: registry}]
commonLabels: {team: hpc}
nvidia: {runtimeClassName: nvidia, driverRoot: /run/nvidia/driver, devRoot: /run/nvidia/driver, mig: true}
plugin:
  privileged: true
  maxUnavailable: 2
  nodeSelector: {pool: gpu}
  podLabels: {a: b}
  podAnnotations: {a: b}
operator:
  replicas: 2
  priorityClassName: system-cluster-critical
  podLabels: {a: b}
  podAnnotations: {a: b}
mps: {enabled: true, nodeSelector: {mps: "true"}}
hooks: {scripts: {check: "#!/bin/sh\nexit 0\n"}, configMap: more-hooks}
clocks: {enabled: true}
podPolicy: {action: Warn, exemptNamespaces: [], extraResources: [example.org/a100]}
monitoring: {podMonitor: true, alerts: true, dashboard: true, labels: {release: prometheus}}
