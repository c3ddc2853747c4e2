version: 1
study:
  version: 1
  name: Study
  seed: 0
  trials: 4
  task_types: [grasping]
  difficulties: [1, 2, 3]
  block_size: 1
  training_blocks: 1
  max_rate: 0.1
  levels: []
  instructions: 'A Mars rover will ask you for help, again and again. Accept each
    request, then drive to the goal, grasp the object, or drop the sample into the
    funnel. The keys are shown on the screen. Both your score and your time count,
    from the moment the request appears.


    After the first few requests you also have two side tasks: sort the messages by
    priority, and keep the tank within its bounds.


    You may stop at any time with the button Leave the study.'
  baseline_s: 1.0
  gap_s: 1.0
  break_every_blocks: 6
  break_s: 60.0
  site:
    path: null
    seed: null
    gravity_mps2: 3.71
    places: {}
  help:
    offer_timeout_s: 20.0
    recovery_limit_s: 150.0
    request_timeout_s: 900.0
    indicator_max_age_s: 15.0
    look_ahead: false
    modes: [drive]
    drive_round_trip_s: 1.5
    drive_bits_per_s: 150000.0
    wait_for_newcomers: false
  record: {bag: true, camera: true, episodes: true, raw_physiology: false, video: null,
    video_fps: 1.0, video_margin_s: 10.0, rotate_s: 3600.0, keep_days: 14.0, keep_physiology_days: 30.0,
    keep_journal_days: null, max_disk_gb: 10.0}
  order: random
  consent: ''
  practice_trials: 1
  practice_instructions: The next request is for practice, and does not count. Take
    your time.
  questionnaires: []
  team: null
  conditions:
    limit:
      short:
        help: {recovery_limit_s: 30}
        instructions: Be quick.
      long: {}
    delay:
      none: {}
      '0.5':
        operators: {link_delay_s: 0.25}
trials:
- task_type: grasping
  difficulty: 2
  seed: 3444295446
  start: [0.0, 0.0, 0.0]
  goal: []
  tolerance_m: 0.0
- task_type: grasping
  difficulty: 3
  seed: 50789641
  start: [0.0, 0.0, 0.0]
  goal: []
  tolerance_m: 0.0
- task_type: grasping
  difficulty: 2
  seed: 3624345139
  start: [0.0, 0.0, 0.0]
  goal: []
  tolerance_m: 0.0
- task_type: grasping
  difficulty: 1
  seed: 4203613665
  start: [0.0, 0.0, 0.0]
  goal: []
  tolerance_m: 0.0
practice:
- task_type: grasping
  difficulty: 1
  seed: 3865889147
  start: [0.0, 0.0, 0.0]
  goal: []
  tolerance_m: 0.0
notice: ''
