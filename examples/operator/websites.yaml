apiVersion: example.com/v1
kind: Website
metadata:
  name: shop
spec:
  page: <h1>Shop</h1>
---
apiVersion: example.com/v1
kind: Website
metadata:
  name: sale
spec:
  page: <h1>Sale</h1>
