version: 1
id: scripted
simulated: false
seed: 388890781
blocks:
- {lambda_a: 0.0, lambda_w: 0.0}
- {lambda_a: 0.09281, lambda_w: 0.00025}
- {lambda_a: 0.09583, lambda_w: 0.01375}
- {lambda_a: 0.09379, lambda_w: 0.08509}
order: 0
conditions:
- {limit: short, delay: none}
- {limit: short, delay: '0.5'}
- {limit: long, delay: '0.5'}
- {limit: long, delay: none}
