version: 1
name: Coring
operators:
  - {id: sim_a, simulated: {skill: {coring: 0.9}, indicator_noise: 0.15, indicator_lag_s: 30}}
  - {id: sim_b, simulated: {skill: {coring: 0.3}, indicator_noise: 0.15, indicator_lag_s: 30}}
goals:
  - tasks:
      - subtasks:
          - {type: coring, difficulty: 3}
          - {type: coring}
