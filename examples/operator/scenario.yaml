apiVersion: kubeweave/v1
kind: Scenario
spec:
  steps:
    - do: scale site/shop --replicas=2
    - do: delete site sale
