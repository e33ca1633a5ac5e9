# `make test-fleet` runs docs/fleet.md on a small Spark cluster, and on DuckDB.

FLEET_ENV ?= $(BUILD)/fleet-env
CONDA ?= $(shell command -v micromamba || command -v mamba || command -v conda)
FLEET_PROGRAMS = $(if $(shell command -v spark-sql),,$(FLEET_ENV)/bin/spark-sql)

.PHONY: test-fleet

test-fleet: $(BUILD)/pconv $(BUILD)/tests/tools/synth $(FLEET_PROGRAMS)
	PATH="$(abspath $(FLEET_ENV))/bin:$$PATH" $(PYTEST) tests/fleet

$(FLEET_ENV)/bin/spark-sql:
	$(if $(CONDA),,$(error Put spark-sql on PATH, or install micromamba so that make can fetch it))
	$(CONDA) create -y -q -p $(abspath $(FLEET_ENV)) --override-channels -c conda-forge \
		'pyspark=4' 'openjdk=17' duckdb-cli
