# A quota that web.yaml fills exactly. Where does a rollout's extra pod go?
apiVersion: v1
kind: ResourceQuota
metadata:
  name: team
spec:
  hard: { requests.cpu: 1500m }
