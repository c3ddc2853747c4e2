"""What `ros2 run assist_bringup` calls each node, and where it is. CMakeLists.txt reads this."""

import sys
from importlib import import_module
from typing import Any

NODES = {
    "apprentice": "assist_learning.helping.apprentice_node:ApprenticeNode",
    "base": "assist_sim.rover.base_node:BaseNode",
    "bus_bridge": "assist_server.cluster.bridge_node:BridgeNode",
    "classic_bridge": "assist_sim.bridges.classic_node:ClassicBridge",
    "conductor": "assist_study.protocol.conductor_node:ConductorNode",
    "console": "teleop_ui.qt.console_node:main",
    "control_router": "assist_robot.router_node:RouterNode",
    "escalation": "assist_server.alerts.node:EscalationNode",
    "executive": "assist_sim.rover.executive_node:ExecutiveNode",
    "gz_bridge": "assist_sim.bridges.jetty_node:GzBridge",
    "help_action": "assist_robot.action_node:ActionNode",
    "lockstep": "assist_bringup.processes.lockstep_node:main",
    "markers": "assist_sim.rover.markers_node:MarkersNode",
    "mission_watch": "assist_bringup.processes.watch_node:WatchNode",
    "nav2_help": "assist_robot.nav2.node:Nav2Node",
    "physio_bridge": "physio_bridge.bridge_node:BridgeNode",
    "recorder": "assist_data.recorder_node:Recorder",
    "selector": "assist_selector.selector_node:SelectorNode",
    "sim_bridge": "assist_sim.bridges.ros_gz_node:RosGzBridge",
    "simulated_operators": "teleop_ui.simulated.operators_node:SimulatedNode",
    "site_memory": "assist_learning.memory.node:MemoryNode",
    "task_monitor": "task_monitor.monitor_node:MonitorNode",
    "transforms": "assist_sim.rover.transforms_node:TransformsNode",
    "web": "assist_server.web_node:WebNode",
}


def load_node(name: str) -> Any:
    """Its class, a `Part`; or else the function that runs its process."""
    module, _, member = NODES[name].partition(":")
    node = getattr(import_module(module), member)
    if tasks := sys.modules.get("assist_tasks.registry"):
        tasks.load_libraries()
    return node
