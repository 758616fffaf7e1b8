"""The composite Action's door: from the runner's variables to a flow, and from its result back."""
