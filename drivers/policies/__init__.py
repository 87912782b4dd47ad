"""Each kind of policy, written once against the driver interface."""
