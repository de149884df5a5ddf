# SPDX-License-Identifier: GPL-2.0
.PHONY: bench bench-host figures

bench: python ## Benchmark stock and patched: [SAMPLE_TYPE=0x107] [SHAPES='mem*'] [PEER=none] [FORMAT=tsv]
	@python3 -m benchmarks.bench

bench-host: python ## Time a sample on this machine's running kernel, as root: [FORMAT=tsv]
	@python3 -m benchmarks.host

figures: python ## Run all benchmarks, and update the manual's results and chart
	@python3 -m benchmarks.figures

.PHONY: demo report bench-guest

demo: python ## Build, boot, and profile a program with the real perf; try PMU=skylake too
	@$(TOOLS)/demo/demo.sh

report: python ## Run the selftests and bench-host on this machine's running kernel, and print a report
	@python3 -m scripts.report $${ARGS:+"$$ARGS"}

bench-guest: python ## Count the instructions of complete sampling paths, on stock and patched
	@$(TOOLS)/benchmarks/instruction_count/run.sh

.PHONY: memory-report

memory-report: python ## Print the hottest memory of DATA=perf.data, and draw build/out/heatmap.svg
	@python3 -m memory_report

.PHONY: apply deb

apply: python ## Patch your own kernel tree, KSRC=DIR; on failure it is unchanged
	@python3 -m scripts.apply

deb: python ## Build Debian kernel packages in build/deb, from CONFIG=FILE
	@python3 -m scripts.deb

.PHONY: headers p4

headers: python ## Install the uapi headers in build/usr/include
	@python3 -m scripts.headers

p4: python ## Decode the Pentium 4 raw event CONFIG=r..., or encode one from CONFIG=EVENT:MASK
	@python3 -m scripts.headers p4-config
	@build/usr/bin/p4-config "$$CONFIG"

.PHONY: harness bench-model bench-timer

# xargs splits ARGS and removes its quotes, but expands nothing.
harness: python ## Run the user-space harness with ARGS='...', or print its command line
	@printf %s "$$ARGS" | xargs python3 -m harness.run

bench-model: python ## Measure perf's slowdown of programs on the PMU model: [PMU=skylake] [ARGS=ROUNDS]
	@$(TOOLS)/benchmarks/model_overhead.sh $${ARGS:+"$$ARGS"}

bench-timer: python ## Measure the data addresses that timer ticks get on this CPU, and their cost
	@python3 -m benchmarks.timer_address
