version: 1
name: Mission
seed: 0
recoveries: 0
policy: adaptive
policy_settings: {}
start_from: null
site:
  path: null
  seed: null
  places: {}
help:
  offer_timeout_s: 20.0
  recovery_limit_s: 150.0
  request_timeout_s: 900.0
  indicator_max_age_s: 15.0
record:
  bag: true
  camera: true
  raw_physiology: true
  video: null
  video_fps: 1.0
  video_margin_s: 1.0
  rotate_s: 3600.0
  keep_days: 14.0
  max_disk_gb: 10.0
rovers:
- id: r1
  external: true
  priority: 1.0
  max_speed_mps: 0.8
  max_turn_rps: 0.8
  cmd_vel_stamped: false
  picture_slow_s: 1.0
  picture_stop_s: 2.0
  creep_speed_mps: 0.1
  max_side_mps: 0.0
  operator_speed_mps: null
  operator_turn_rps: null
  operator_acceleration_mps2: null
  operator_turn_acceleration_rps2: null
  on_expiry: resume
  autonomy_topic: null
  cmd_vel_topic: null
  odom_topic: null
  scan_topic: null
  map_topic: null
  pose_topic: null
  battery_topic: null
  cameras: null
operators:
- id: scripted_a
  name: ''
  location: habitat
  link_delay_s: 0.0
  qualifications: null
  interruption_cost_s: 0.0
  min_gap_s: 0.0
  max_per_hour: null
  lambda_a: 0.0
  lambda_w: 0.0
  simulated: null
  sources: []
- id: scripted_b
  name: ''
  location: habitat
  link_delay_s: 0.0
  qualifications: null
  interruption_cost_s: 0.0
  min_gap_s: 0.0
  max_per_hour: null
  lambda_a: 0.0
  lambda_w: 0.0
  simulated: null
  sources: []
goals: []
escalation: null
