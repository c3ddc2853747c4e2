"""What `ros2 run assist_bringup` calls each node, and its module. CMakeLists.txt reads this."""

NODES = {
    "base": "assist_sim.rover.base_node",
    "classic_bridge": "assist_sim.bridges.classic_node",
    "conductor": "assist_study.protocol.conductor_node",
    "console": "teleop_ui.qt.console_node",
    "control_router": "assist_rover.router_node",
    "escalation": "assist_bringup.escalation.node",
    "executive": "assist_sim.rover.executive_node",
    "gz_bridge": "assist_sim.bridges.jetty_node",
    "help_action": "assist_rover.action_node",
    "lockstep": "assist_bringup.processes.lockstep_node",
    "markers": "assist_sim.rover.markers_node",
    "mission_watch": "assist_bringup.processes.watch_node",
    "nav2_help": "assist_rover.nav2.node",
    "physio_bridge": "physio_bridge.bridge_node",
    "recorder": "assist_data.recorder_node",
    "selector": "assist_selector.selector_node",
    "simulated_operators": "teleop_ui.simulated.operators_node",
    "task_monitor": "task_monitor.monitor_node",
    "transforms": "assist_sim.rover.transforms_node",
    "web": "teleop_ui.web.web_node",
}
