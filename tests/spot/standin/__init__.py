"""A stand-in for Spot: its gRPC services, over TLS on loopback, on top of the simulator's world.

It shares no code with the driver. Where the SDK's documents leave the robot's behaviour open, it takes the strict side.
"""

USER, PASSWORD = "operator", "correct-horse-7-battery"
TABLET = "bosdyn.android.spotapp"
