"""The disk: settings, where manifests are, which files are ours, and the plan for a run."""
