"""From a plan to a motor: sensing, offering, approving, and checking each step."""
