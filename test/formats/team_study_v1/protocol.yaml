version: 1
study:
  version: 1
  name: Study
  seed: 0
  trials: 4
  task_types: [grasping]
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
  record: {bag: true, camera: true, raw_physiology: true, video: null, video_fps: 1.0,
    video_margin_s: 10.0, rotate_s: 3600.0, keep_days: 14.0, max_disk_gb: 10.0}
  order: random
  consent: A script agrees.
  practice_trials: 0
  practice_instructions: The next request is for practice, and does not count. Take
    your time.
  questionnaires:
  - name: nasa_tlx
    every_blocks: 1
    questions:
    - text: 'Mental demand: How mentally demanding was the task?'
      low: Very low
      high: Very high
      first: 0
      last: 100
      step: 5
      reverse: false
      choices: []
    - text: 'Physical demand: How physically demanding was the task?'
      low: Very low
      high: Very high
      first: 0
      last: 100
      step: 5
      reverse: false
      choices: []
    - text: 'Temporal demand: How hurried or rushed was the pace of the task?'
      low: Very low
      high: Very high
      first: 0
      last: 100
      step: 5
      reverse: false
      choices: []
    - text: 'Performance: How successful were you in accomplishing what you were asked
        to do?'
      low: Perfect
      high: Failure
      first: 0
      last: 100
      step: 5
      reverse: false
      choices: []
    - text: 'Effort: How hard did you have to work to accomplish your level of performance?'
      low: Very low
      high: Very high
      first: 0
      last: 100
      step: 5
      reverse: false
      choices: []
    - text: 'Frustration: How insecure, discouraged, irritated, stressed, and annoyed
        were you?'
      low: Very low
      high: Very high
      first: 0
      last: 100
      step: 5
      reverse: false
      choices: []
  team:
    size: 2
    policies: [adaptive, random]
    rounds: 1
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
practice: []
