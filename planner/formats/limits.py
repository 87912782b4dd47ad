"""How much input is read. Each limit is far above real use, and input past one is refused at once."""

TEXT_BYTES = 1_000_000
"""A project file, or a map's description."""
TABLE_BYTES = 20_000_000
XML_BYTES = 20_000_000
XML_ELEMENTS = 300_000
MESH_BYTES = 50_000_000
"""A mesh, or a map's image."""
NESTING = 40
YAML_VALUES = 500_000
"""Counted with every alias written out."""
LINKS = 1_000
OBJECTS = 2_000
PARENTS = 100
"""The longest chain of objects that stand on each other."""
TRIANGLES = 3_000_000
"""In all the meshes of a project together."""
MAP_CELLS = 25_000_000
MAP_BOXES = 20_000
WAYPOINTS = 100_000
SPATIAL_FACTS = 1_000_000
INSTANCES = 1_000_000
"""Of the quantifiers in one action, one rule or the goal of a project."""
MAGNITUDE = 1e9
"""The largest number in a file, but for a joint's limit."""
MESSAGES = 200
XACRO_SECONDS = 20
XACRO_BYTES = 900_000_000
