image: example.com/shop:1
replicas: 3
