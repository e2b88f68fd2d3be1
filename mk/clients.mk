# make test-clients    the Python and Godot clients, VMC output and the ActiveMQ bridge, against the real server

.PHONY: test-clients
SUITES += test-clients

test-clients: $(UNDER_TEST)
	$(call node_tests,tests/clients)
