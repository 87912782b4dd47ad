"""Arms under ros2_control, through the user's own ROS 2. ROS is imported only when a driver is made."""

from drivers.ros2.driver import Ros2Driver

__all__ = ["Ros2Driver"]
