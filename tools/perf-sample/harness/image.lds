/* SPDX-License-Identifier: GPL-2.0 */
/* The subset of vmlinux.lds that an image needs. build.py writes missing.lds. */
ENTRY(harness_boot)

PHDRS {
	text PT_LOAD FLAGS(7);
	data PT_LOAD FLAGS(6);
}

SECTIONS {
	. = harness_address;
	.text : {
		_stext = .;
		*(.text .noinstr.text .text.* .*.text .altinstr_aux .altinstr_replacement)
		_etext = .;
	} :text

	. = ALIGN(4096);
	.data : {
		__per_cpu_start = .;
		*(.data..percpu*)
		__per_cpu_end = .;
		. = ALIGN(4096);
		*(.rodata* .data* .*.data .*.rodata)
		. = ALIGN(8);
		harness_benchmarks = .;
		*(.harness.benchmarks)
		harness_benchmarks_end = .;
		harness_tests = .;
		*(.harness.tests)
		harness_tests_end = .;
		__start___jump_table = .;
		*(__jump_table)
		__stop___jump_table = .;
		static_call_sites = .;
		*(.static_call_sites)
		static_call_sites_end = .;
		fentry_sites = .;
		*(__mcount_loc)
		fentry_sites_end = .;
		exception_table = .;
		*(__ex_table)
		exception_table_end = .;
		user_ptr_max_sites = .;
		*(runtime_ptr_USER_PTR_MAX)
		user_ptr_max_sites_end = .;
		__retpoline_sites = .;
		*(.retpoline_sites)
		__retpoline_sites_end = .;
		__return_sites = .;
		*(.return_sites)
		__return_sites_end = .;
		__alt_instructions = .;
		*(.altinstructions)
		__alt_instructions_end = .;
		. = ALIGN(4);
		__start_orc_unwind_ip = .;
		*(.orc_unwind_ip)
		__stop_orc_unwind_ip = .;
		__start_orc_unwind = .;
		*(.orc_unwind)
		__stop_orc_unwind = .;
		. = ALIGN(4);
		orc_lookup = .;
		. += ((_etext - _stext + 255) / 256 + 1) * 4;
		orc_lookup_end = .;
	} :data

	PROVIDE(const_pcpu_hot = pcpu_hot);
	PROVIDE(const_current_task = current_task);
	PROVIDE(const_cpu_current_top_of_stack = cpu_current_top_of_stack);
	/* Any per-CPU word that stays constant */
	PROVIDE(__ref_stack_chk_guard = undefined_symbols);

	/* The compiler calls this for __builtin_popcountll() in reader.h. */
	__popcountdi2 = __sw_hweight64;

	.bss ALIGN(4096) : {
		*(.bss* COMMON)
		. = ALIGN(4096);
		undefined_symbols = .;
		INCLUDE missing.lds
		undefined_symbols_end = .;
	}

	/DISCARD/ : { *(.discard*) *(.orc_header) *(.note*) *(.export_symbol) *(.modinfo) }
}
