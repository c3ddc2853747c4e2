"""The `assist` command, the launches, the service, the overseer of processes and the runtime."""
