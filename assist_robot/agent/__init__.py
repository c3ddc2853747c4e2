"""The agent, which joins one robot to a service. docs/agent.md describes it and `Robot`."""

from assist_robot.agent.robot import Robot

__all__ = ["Robot"]
