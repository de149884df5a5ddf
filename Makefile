# SPDX-License-Identifier: GPL-2.0
# The repository's commands. This file is not part of the series.

TOOLS := tools/perf-sample

# Export these variables to the scripts verbatim, without make's expansion.
SETTINGS := ACCEL ARGS BASE CMD CONFIG DATA FLAVOUR FORCE FORMAT KERNEL KSRC MEM NUMA PEER \
	    PMU SAMPLE_TYPE SET SHAPES SMP SUITE TIMEOUT
# "make vm" keeps these out of the guest's environment.
export UNSET_SETTINGS := $(foreach name,$(SETTINGS),$(if $(value $(name)),,$(name)))
$(foreach name,$(SETTINGS),$(eval override $(name) := $$(value $(name))))
export $(SETTINGS)
export PYTHONPATH := $(CURDIR)/$(TOOLS)$(if $(value PYTHONPATH),:$(value PYTHONPATH))
export QUIET := $(findstring s,$(firstword -$(MAKEFLAGS)))
MAKEOVERRIDES :=

.DEFAULT_GOAL := help
.PHONY: help python test test-all vm layout series clean
.NOTPARALLEL:

python:
	@$(TOOLS)/scripts/install-packages.sh python3

test: python ## Run the tests, or only SUITE=NAME
	@python3 -m scripts.test_runner default

test-all: python ## Also run the slow tests: debug kernels, other architectures, Linux 7.3, stress
	@python3 -m scripts.test_runner default ci slow

vm: python ## Run CMD='...', or a shell, as root in the guest; it can write this directory
	@python3 -m scripts.vm

layout: python ## Show struct perf_sample_data as built
	@objects=$$(python3 -m scripts.kbuild kernel/events/core.o) && \
		pahole -C perf_sample_data "$$objects/kernel/events/core.o"

series: python ## Write build/series/*.patch for git am, or only SET=NAME
	@$(TOOLS)/series.py export

clean: ## Remove the build output, except the recordings in build/out
	@[ ! -d build ] || find build/ -mindepth 1 -maxdepth 1 ! -name out -exec rm -rf {} +

include $(TOOLS)/commands.mk

help: ## Show this list
	@sed -nE 's/^([a-z-]+):.*## (.*)/\1\t\2/p' $(MAKEFILE_LIST) | sort | \
		awk -F '\t' '{ printf "  make %-13s %s\n", $$1, $$2 }'
	@printf '%s\n' '' \
		'  BASE=6.12|7.3          the kernel version, from Debian' \
		'  KSRC=DIR               your own tree of either version instead' \
		'  KERNEL=patched|stock   stock has the PMU model, and nothing else of the series' \
		'  KERNEL=fixes           stock and the set of bug fixes' \
		'  PMU=none|penryn|ivybridge|haswell|skylake|icelake|sapphirerapids|graniterapids|p4' \
		'  SMP=2                  the CPUs of the guest, as for QEMU -smp' \
		'  MEM=2G, NUMA=1         the memory of the guest, and its number of nodes' \
		'  FLAVOUR=guest          a kernel configuration from $(TOOLS)/config' \
		'  ACCEL=tcg|mttcg|icount|kvm' \
		'                         the QEMU accelerator; mttcg runs each CPU in a host thread,' \
		'                         and with icount a timer can interrupt any instruction' \
		'  TIMEOUT=SECONDS        stop the guest after this time' '' \
		'In another directory, use $(TOOLS)/run_in_vm.py PROGRAM ARGUMENT... for make vm.'
