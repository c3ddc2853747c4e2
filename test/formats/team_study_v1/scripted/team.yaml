version: 1
id: scripted
order: 0
policies: [adaptive, random]
members:
- version: 1
  id: scripted_1
  simulated: false
  seed: 160111743
  blocks:
  - {lambda_a: 0.0, lambda_w: 0.0}
  - {lambda_a: 0.0, lambda_w: 0.04}
  order: 0
- version: 1
  id: scripted_2
  simulated: false
  seed: 3925738015
  blocks:
  - {lambda_a: 0.0, lambda_w: 0.0}
  - {lambda_a: 0.0, lambda_w: 0.04}
  order: 1
