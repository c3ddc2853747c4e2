version: 1
name: Coring
operators:
  - {id: sim_a, simulated: {skill: {coring: 0.9}}}
  - {id: sim_b, simulated: {skill: {coring: 0.3}}}
goals:
  - tasks:
      - subtasks:
          - {type: coring, difficulty: 3}
          - {type: coring}
