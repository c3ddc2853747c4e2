# Driving against drawing a path, with and without a delay. docs/study.md explains it.
version: 1
name: Mode and delay
seed: 0
trials: 24  # Six in each of the four conditions. Four subjects complete the counterbalancing.
task_types: [navigation]
block_size: 6
training_blocks: 0
max_rate: 0  # No side tasks.
practice_trials: 1
baseline_s: 0
gap_s: 2
break_every_blocks: 0
instructions: >-
  A Mars rover will ask you for help, again and again. Accept each request, and bring the rover to its goal. Both your score and
  your time count. You may stop at any time, with the button Leave the study.
conditions:
  mode:
    drive: {help: {modes: [drive]}, instructions: In this part you drive the rover yourself.}
    path: {help: {modes: [path]}, instructions: "In this part you draw a path, which the rover follows."}
  delay:  # Named by the round trip, which is twice link_delay_s.
    0 s: {operators: {link_delay_s: 0}}
    1.3 s: {operators: {link_delay_s: 0.65}}
questionnaires: [{name: nasa_tlx}]
help: {recovery_limit_s: 240, drive_round_trip_s: 3}
record: {camera: false}
