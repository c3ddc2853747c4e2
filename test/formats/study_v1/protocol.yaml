version: 1
study:
  version: 1
  name: Study
  seed: 0
  trials: 6
  task_types: [navigation, grasping, sample_handling]
  difficulties: [1, 2, 3]
  block_size: 2
  training_blocks: 1
  max_rate: 0.1
  levels: [0.0, 0.02, 0.04]
  instructions: 'A Mars rover will ask you for help, again and again. Accept each
    request, then drive to the goal, grasp the object, or drop the sample into the
    funnel. The keys are shown on the screen. Both your score and your time count,
    from the moment the request appears.


    After the first few requests you also have two side tasks: sort the messages by
    priority, and keep the tank within its bounds.


    You may stop at any time by closing the window.'
  baseline_s: 5.0
  gap_s: 2.0
  break_every_blocks: 2
  break_s: 3.0
  site:
    path: null
    seed: null
    places: {}
  help: {offer_timeout_s: 20.0, recovery_limit_s: 150.0, request_timeout_s: 900.0,
    indicator_max_age_s: 15.0}
  record: {bag: true, camera: true, raw_physiology: true}
trials:
- task_type: grasping
  difficulty: 3
  seed: 4177909519
  start: [0.0, 0.0, 0.0]
  goal: []
  tolerance_m: 0.0
- task_type: navigation
  difficulty: 2
  seed: 3624345139
  start: [22.13, 23.33, 2.08]
  goal: [14.03, 34.74]
  tolerance_m: 1.0
- task_type: navigation
  difficulty: 3
  seed: 2562316129
  start: [-12.39, 6.98, -2.62]
  goal: [-31.83, 2.3]
  tolerance_m: 1.0
- task_type: sample_handling
  difficulty: 1
  seed: 2387535936
  start: [0.0, 0.0, 0.0]
  goal: []
  tolerance_m: 0.0
- task_type: navigation
  difficulty: 1
  seed: 2646090864
  start: [-1.84, 2.13, -0.14]
  goal: [6.14, 1.63]
  tolerance_m: 1.0
- task_type: navigation
  difficulty: 2
  seed: 1654953857
  start: [35.14, 24.13, 2.15]
  goal: [22.05, 29.09]
  tolerance_m: 1.0
