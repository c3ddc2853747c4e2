version: 1
name: Sample run
seed: 3  # Autonomy meets a rock early, and fails once at each task.
policy: adaptive
rovers:
  - id: rover_1
    scanner: true
operators:
  - id: sim_a
    location: EVA
    simulated: {skill: {navigation: 0.8}, indicator_noise: 0.15, indicator_lag_s: 30}
  - id: sim_b
    location: habitat
    simulated: {skill: {sample_handling: 0.8}, indicator_noise: 0.15, indicator_lag_s: 30}
  - id: sim_c
    location: Earth
    link_delay_s: 1.0
    simulated: {skill: {grasping: 0.8}, indicator_noise: 0.15, indicator_lag_s: 30}
goals:
  - name: Study the site
    tasks:
      - name: Fetch a sample
        subtasks:
          - {name: Drive to the sample site, type: navigation}
          - {name: Pick up a sample, type: sample_pickup}
          - {name: Drill, type: drilling}
          - {name: Grasp the container, type: grasping}
          - {name: Deliver the sample, type: sample_handling}
          - {name: Drive home, type: navigation, to: habitat}
