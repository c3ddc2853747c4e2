# A lab's own robot on the Moon: assist run examples/two_wheels/mission.yaml --headless
name: Two wheels on the Moon
seed: 3
site: {gravity_mps2: 1.62}
rovers:
  - id: scout
    length_m: 0.8
    width_m: 0.68
    max_speed_mps: 0.5
    model:
      file: two_wheels.urdf
      left_wheels: [left_wheel_joint]
      right_wheels: [right_wheel_joint]
operators:
  - {id: sim_a, simulated: {}}
  - {id: sim_b, simulated: {}}
goals:
  - name: Survey
    tasks:
      - name: Fetch a sample
        subtasks:
          - {type: navigation, difficulty: 3}
          - {type: grasping}
          - {type: navigation, to: habitat}
