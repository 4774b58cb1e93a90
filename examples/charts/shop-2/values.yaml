image: example.com/shop:2
replicas: 3
migrate:
  accountIsHook: false
