# The ROS 2 driver's tests, on real rclpy and DDS. These wheels are a third party's, and restart every Python that
# they are installed beside, so they get an environment of their own.
ROS2_VENV ?= .venv-ros2
ROS2_MESSAGES := $(shell find tests/ros2/messages -type f ! -name README.md)

.PHONY: test-ros2 system-ros2

test-ros2: $(ROS2_VENV)/generated $(ROS2_VENV)/installed
	$(XVFB) env -u PYTHONPATH -u AMENT_PREFIX_PATH -u LD_LIBRARY_PATH $(ROS2_VENV)/bin/python -m pytest tests/ros2 \
		--override-ini addopts=--import-mode=importlib $(PYTEST)

system-ros2:
	@PYTHON=$(PYTHON) scripts/install-system-packages cmake g++ python3-dev

# Without their dependencies, which the list has but for lark-parser: that would overwrite lark.
$(ROS2_VENV)/wheels: constraints-ros2.txt | system-ros2
	$(PYTHON) -m venv --clear $(ROS2_VENV)
	$(ROS2_VENV)/bin/pip install --quiet --no-deps --requirement constraints-ros2.txt
	touch $@

$(ROS2_VENV)/installed: $(ROS2_VENV)/wheels pyproject.toml constraints.txt
	$(ROS2_VENV)/bin/pip install --quiet --no-warn-conflicts --constraint constraints.txt --editable . \
		pytest pytest-qt pytest-timeout onnx
	touch $@

$(ROS2_VENV)/generated: $(ROS2_VENV)/wheels scripts/ros2-messages $(ROS2_MESSAGES) | $(ROS2_VENV)/installed
	env -u PYTHONPATH scripts/ros2-messages $(ROS2_VENV)
	touch $@
