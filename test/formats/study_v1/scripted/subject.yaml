version: 1
id: scripted
simulated: false
seed: 903594694
blocks:
- {lambda_a: 0.0, lambda_w: 0.0}
- {lambda_a: 0.04, lambda_w: 0.02}
- {lambda_a: 0.02, lambda_w: 0.04}
