# A robot with stock Nav2, on Humble or Jazzy. Nav2 stays as it is. Remap the base's driver alone:
#     --ros-args -r cmd_vel:=cmd_vel_base
version: 1
name: Nav2
rovers:
  - id: cart
    external: true
    max_speed_mps: 0.5
    max_turn_rps: 2.0
    autonomy_topic: /cmd_vel       # All that Nav2 sends ends up here.
    cmd_vel_topic: /cmd_vel_base   # Only the router publishes this.
    odom_topic: /odom
    scan_topic: /scan              # Placed by tf. With ./assist serve, add its scan_pose.
    map_topic: /map
    pose_topic: /amcl_pose
    cameras: []                    # It is driven by the map. With a camera: [{topic: /image_raw}]
operators:
  - id: day_shift
