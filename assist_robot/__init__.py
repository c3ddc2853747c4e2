"""What runs on any robot: the control router, the help action, the Nav2 adapter, the check-up."""
