"""A stand-in for KUKA arms under lbr_fri_ros2_stack, with a lab's perception and skills, on the MuJoCo world.

It shares no code with the driver, and serves its actions with rclpy's own servers.
"""
