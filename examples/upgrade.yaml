# A Scenario: web.yaml is upgraded while one of its nodes is drained.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  files: [web.yaml]
  nodes: 5
  nodeSize: cpu=2,memory=8Gi
  steps:
    - then: web-v2.yaml
    - do: drain node-1 --ignore-daemonsets
    - do: settle
  faults: [watch-break, restart]
  runs: 30
