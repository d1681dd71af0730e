currency: EUR
tax:
  rate: 0.2 # Standard rate.
