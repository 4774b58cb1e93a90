# Values with which the upgrade from shop-1 to shop-2 succeeds.
migrate:
  accountIsHook: true
