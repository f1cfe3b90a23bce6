apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
clientConnection: {kubeconfig: /run/e2e/admin.kubeconfig}
leaderElection: {leaderElect: false}
podMaxBackoffSeconds: 1
