# The Spot driver's tests: the maker's SDK against a stand-in on loopback. The SDK has a licence of its own, so only
# this target installs it.
.PHONY: test-spot system-spot

test-spot: $(VENV)/installed-spot
	$(XVFB) $(BIN)/python -m pytest tests/spot --override-ini addopts=--import-mode=importlib $(PYTEST)

system-spot:
	@PYTHON=$(PYTHON) scripts/install-system-packages openssl

$(VENV)/installed-spot: $(VENV)/installed | system-spot
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[spot]"
	touch $@
