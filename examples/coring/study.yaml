version: 1
name: Coring study
task_types: [coring, grasping]
instructions: Accept each request, then take a core from the vein, or grasp the object.
trials: 10
block_size: 2
baseline_s: 0
gap_s: 1
record: {camera: false}
