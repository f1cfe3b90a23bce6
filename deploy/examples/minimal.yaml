# Offers every GPU that is found. With no nodeSelector and no nodeNames, the plugin runs on every node.
# Preview: kgres plan -f deploy/examples/minimal.yaml --hardware nvlink8
apiVersion: kgres.dev/v1alpha1
kind: GresConfig
metadata:
  name: minimal
spec: {}
