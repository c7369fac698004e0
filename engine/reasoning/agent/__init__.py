"""What an agent leans on: think mode, which checks its proposals, and task memory, which keeps its plan."""
